"""What one record of a claude transcript says."""

from __future__ import annotations

from typing import Literal

from clikae.adapters.user_text import own_text
from clikae.model.agent import mail_in
from clikae.model.conversation import StepKind
from clikae.model.json_access import Record, joined_text, records_at, text_at, value_at

# Older versions wrote these with no element around them, and no mark to say who wrote them.
_CLAUDES_OPENINGS = (
    "Another Claude session sent a message",
    "Base directory for this skill:",
    "Caveat: The messages below were generated",
    "Stop hook feedback:",
    "[SYSTEM NOTIFICATION",
)
_INTERRUPTION = "[Request interrupted by user"


def is_banner(record: Record) -> bool:
    """Whether claude wrote this reply itself: an error, or a filler."""
    return (
        record.get("isApiErrorMessage") is True
        or text_at(record, "message", "model") == "<synthetic>"
    )


def words_of(record: Record) -> tuple[StepKind, str] | None:
    """The prompt, reply or summary in a record. Injected context and banners are none of these."""
    kind = record.get("type")
    content = value_at(record, "message", "content")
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
    if not _may_be_the_users(record):
        return None
    parts = (
        [content]
        if isinstance(content, str)
        else [text_at(part, "text") or "" for part in records_at(content)]
    )
    # A command that prompts the model starts this way. One that starts with its name is for
    # `commands` to judge.
    if parts and parts[0].startswith("<command-message>"):
        return _unless_blank("prompt", typed_command(parts[0]))
    is_marked = kind == "attachment" or "promptSource" in record or "origin" in record
    openings = _INTERRUPTION if is_marked else (_INTERRUPTION, *_CLAUDES_OPENINGS)
    parts = [part for part in parts if not part.lstrip().startswith(openings)]
    return _unless_blank("prompt", own_text(parts, sent_by_user=is_marked))


def _may_be_the_users(record: Record) -> bool:
    """False if the record says that claude, a tool, a hook or another agent wrote it."""
    return not (
        record.get("isMeta")
        or record.get("sourceToolUseID")
        or record.get("promptSource") == "system"
        or record.get("rowSource") == "harness"
        or text_at(record, "origin", "kind") not in (None, "human")
    )


def typed_command(text: str) -> str:
    """A slash command as it was typed, from the elements that it is recorded in."""
    name = text.partition("<command-name>")[2].partition("</command-name>")[0]
    arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
    return f"{name} {arguments}".strip()


def _unless_blank(kind: StepKind, text: str) -> tuple[StepKind, str] | None:
    return (kind, text) if text and not text.isspace() else None


def mail_of(record: Record) -> list[tuple[Literal["mail"], str]]:
    """The mail that a hook handed over in this record, between turns or during one."""
    if record.get("type") == "attachment":
        return mail_in(joined_text(value_at(record, "attachment", "prompt")))
    if record.get("type") == "user" and not record.get("isCompactSummary"):
        return mail_in(joined_text(value_at(record, "message", "content")))
    return []
