"""Whether clikae 0.30.0 read the start of a codex session differently."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from clikae.adapters.codex import rollouts
from clikae.adapters.misread import any_record_differs, is_lost_prompt
from clikae.model.conversation import Conversation, Step
from clikae.model.json_access import Record, joined_text, record_at, records_at, text_at, value_at
from clikae.system.jsonl import Lines

_SKIPPED = re.compile(
    r"\s*(?:# AGENTS\.md "
    r"instructions|<(?:environment_context|user_instructions|hook_prompt|turn_aborted"
    r"|user_shell_command|subagent_notification|skill|image|/image)[ >])"
)


def was_misread(path: Path, facts: Conversation, steps: Sequence[Step]) -> bool:
    return any_record_differs(chain(rollouts.inherited_lines(path), Lines(path)), steps, _differs)


def _differs(record: Record, prompts: set[str]) -> bool:
    payload = record_at(record, "payload") or record
    if payload.get("role") == "assistant":
        return any(
            tag in joined_text(payload.get("content"))
            for tag in ("<oai-mem-citation>", "<proposed_plan>")
        )
    if payload.get("role") != "user":
        return payload.get("type") == "thread_goal_updated"
    origins = value_at(payload, "internal_chat_message_metadata_passthrough", "content_item_kinds")
    if isinstance(origins, list) and "user.text" not in origins:
        return False
    parts = (text_at(part, "text") for part in records_at(payload, "content"))
    return is_lost_prompt(
        "\n".join(part for part in parts if part and not _SKIPPED.match(part)), prompts
    )
