"""Whether clikae 0.30.0 read the start of an agy session differently."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clikae.adapters.agy.transcript import is_summary
from clikae.adapters.misread import any_record_differs
from clikae.model.conversation import Conversation, Step
from clikae.model.json_access import Record, text_at
from clikae.system.jsonl import Lines


def was_misread(path: Path, facts: Conversation, steps: Sequence[Step]) -> bool:
    return any_record_differs(Lines(path), steps, _differs)


def _differs(record: Record, prompts: set[str]) -> bool:
    if record.get("type") == "CHECKPOINT":
        return not is_summary(text_at(record, "content") or "")
    return record.get("type") == "ERROR_MESSAGE"
