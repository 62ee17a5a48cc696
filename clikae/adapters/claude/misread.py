"""Whether clikae 0.30.0 read the start of a claude session differently."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from clikae.adapters.claude.chain import parent_of
from clikae.adapters.claude.transcript import is_chained
from clikae.model.conversation import Conversation, Step
from clikae.model.json_access import Record, records_at, text_at, value_at
from clikae.system.jsonl import Lines, records

# What that version took for a program's text, and so for no prompt.
_SKIPPED = re.compile(
    r"\s*(?:<(?:system-reminder|command-(?:name|message)|local-command-\w+|bash-(?:input|stdout|stderr)"
    r"|ide_\w+|task-notification|user-prompt-submit-hook)>"
    r"|Caveat: The messages below were generated|\[Request interrupted by user)"
)


def was_misread(path: Path, facts: Conversation, steps: Sequence[Step]) -> bool:
    """That version followed the parent links back from the last turn, whatever they were."""
    last = max(step.origin for step in steps)
    parents: dict[int, int] = {}  # by the number of the record
    numbers: dict[str | None, int] = {}
    prompts = {}
    previous = 0
    leaf = 0
    for number, record in enumerate(records(Lines(path)), 1):
        if is_chained(record):
            parents[number] = numbers.get(parent_of(record) or "", previous)
            numbers[text_at(record, "uuid")] = previous = number
            leaf = number if record.get("type") in ("user", "assistant") else leaf
            if (
                number <= last
                and number not in facts.rewound
                and (text := "\n".join(_prompt_parts(record))).strip()
            ):
                prompts[number] = text
    linked = set()
    while leaf:
        linked.add(leaf)
        leaf = parents[leaf]
    now = {step.origin: step.text for step in steps if step.kind == "prompt"}
    if now.keys() != prompts.keys() or not linked >= now.keys():
        return True
    return any(
        text != now[number]
        for number, text in prompts.items()
        if not text.startswith("<command-message>")
    )


def _prompt_parts(record: Record) -> Iterator[str]:
    content = value_at(record, "message", "content")
    if text_at(record, "attachment", "commandMode") == "prompt":
        record, content = record["attachment"], record["attachment"].get("prompt")
    elif record.get("type") != "user":
        return
    if (
        record.get("isMeta")
        or record.get("isCompactSummary")
        or text_at(record, "origin", "kind") not in (None, "human")
    ):
        return
    for part in (
        [content]
        if isinstance(content, str)
        else [text_at(part, "text") for part in records_at(content)]
    ):
        if part and (part.startswith("<command-message>") or not _SKIPPED.match(part)):
            yield part
