"""Whether clikae 0.30.0 read the start of a grok session differently."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clikae.adapters.misread import any_record_differs, is_lost_prompt
from clikae.model.conversation import Conversation, Step
from clikae.model.json_access import Record, record_at, text_at
from clikae.system.jsonl import Lines


def was_misread(path: Path, facts: Conversation, steps: Sequence[Step]) -> bool:
    return any_record_differs(Lines(path), steps, _differs)


def _differs(record: Record, prompts: set[str]) -> bool:
    update = record_at(record, "params", "update")
    text = text_at(update, "content", "text") or ""
    marks = record_at(update, "_meta")
    if update.get("sessionUpdate") != "user_message_chunk":
        return False
    if (
        marks.get("hideFromScrollback")
        or marks.get("hostTurn")
        or text.startswith("<system-reminder>")
    ):
        return any(text.strip().endswith(prompt) for prompt in prompts)
    return is_lost_prompt(text, prompts)
