"""What one record of a claude transcript says."""

from __future__ import annotations

import re

from clikae.model.conversation import Kind
from clikae.model.fields import Record, joined_text, records_at, text_at, value_at

_INJECTED = re.compile(
    r"\s*(?:<(?:system-reminder|command-(?:name|message)|local-command-\w+|bash-(?:input|stdout|stderr)"
    r"|ide_\w+|task-notification|user-prompt-submit-hook)>"
    r"|Caveat: The messages below were generated|\[Request interrupted by user)"
)


def is_banner(record: Record) -> bool:
    """Whether claude wrote this reply itself: an error, or a filler."""
    return record.get("isApiErrorMessage") is True or text_at(record, "message", "model") == "<synthetic>"


def words_of(record: Record) -> tuple[Kind, str] | None:
    """The prompt, reply or summary in a record. Injected context and banners are none of these."""
    kind, content = record.get("type"), value_at(record, "message", "content")
    if record.get("isSidechain") is True:
        return None
    if kind == "assistant":
        return None if is_banner(record) else _unless_blank("reply", joined_text(content))
    if kind == "attachment" and text_at(record, "attachment", "commandMode") == "prompt":
        # A prompt typed while claude was working.
        record, content = record["attachment"], record["attachment"].get("prompt")
    elif kind != "user":
        return None
    if record.get("isCompactSummary"):
        return _unless_blank("summary", joined_text(content))
    if record.get("isMeta") or text_at(record, "origin", "kind") not in (None, "human"):
        return None
    parts = [content] if isinstance(content, str) else [text_at(part, "text") for part in records_at(content)]
    # A command that prompts the model starts this way. A local one, such as /exit, starts with its name.
    if parts and (parts[0] or "").startswith("<command-message>"):
        return _unless_blank(
            "prompt", " ".join(re.findall(r"<command-(?:name|args)>(.*?)</command-", parts[0] or "", re.S)).strip()
        )
    return _unless_blank("prompt", "\n".join(part for part in parts if part and not _INJECTED.match(part)))


def _unless_blank(kind: Kind, text: str) -> tuple[Kind, str] | None:
    return (kind, text) if text and not text.isspace() else None
