"""agy's conversations, read from the transcripts under `brain/`. The resumable form is opaque."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable
from pathlib import Path

from clikae.adapters import repeats
from clikae.adapters.agy.fuel import failure_in
from clikae.adapters.reading import unpacked, whole_records
from clikae.adapters.tool_calls import actions_of
from clikae.adapters.user_text import inside, own_text
from clikae.model.conversation import Conversation, StepKind
from clikae.model.index_entry import IndexEntry
from clikae.model.json_access import Record, instant_at, record_at, records_at, text_at
from clikae.system.jsonl import Lines, records

_CHECKPOINT_NUMBER = re.compile(r"\s*\{\{ CHECKPOINT (\d+) \}\}")
_SUMMARY_HEADING = re.compile(
    r"^# (?:(?:\w+ )?(?:Session|Conversation) Summary|Resuming from a compaction)", re.M | re.I
)
_FAILED_COMMAND = re.compile(r"^\s*The command failed with exit code", re.M)


def is_bookkeeping(record: Record) -> bool:
    return False


def _words(step: Record) -> tuple[StepKind, str] | None:
    text = text_at(step, "content") or ""
    source = step.get("source")
    if step.get("type") == "USER_INPUT" and source in (None, "USER", "USER_EXPLICIT"):
        request = inside("USER_REQUEST", text)
        text = own_text([text if request is None else request], sent_by_user=request is not None)
        return ("prompt", text) if text else None
    is_reply = step.get("type") == "PLANNER_RESPONSE" and source != "SYSTEM"
    return ("reply", text) if is_reply and text.strip() else None


def is_summary(checkpoint: str) -> bool:
    """Whether a checkpoint sums up the work before it.

    agy writes checkpoint 0 early in every conversation. That one only names the objective and
    repeats the requests, though it claims to be a summary. An import drops what comes before a
    summary, so when in doubt it is not one.
    """
    if _SUMMARY_HEADING.search(checkpoint):
        return True
    number = _CHECKPOINT_NUMBER.match(checkpoint)
    return number is not None and number[1] != "0" and "\n# User Requests" not in checkpoint


def _is_repeat(step: Record, memo: Record) -> bool:
    identity = [
        step.get(key)
        for key in ("step_index", "created_at", "type", "status", "content", "tool_calls")
    ]
    return "step_index" in step and repeats.is_repeat(memo, identity)


def extend(entry: IndexEntry, path: str, lines: Iterable[bytes]) -> None:
    memo = entry.memo
    for step in records(lines):
        if _is_repeat(step, memo):
            continue
        entry.updated_at = instant_at(step, "created_at") or entry.updated_at
        entry.messages += filter(None, [_words(step)])
        kind = text_at(step, "type")
        content = text_at(step, "content") or ""
        # The calls are matched with their results as in `read`, since a result with no call is a
        # step too.
        unanswered = memo.get("unanswered", 0)
        if kind in ("USER_INPUT", "PLANNER_RESPONSE"):
            calls = records_at(step, "tool_calls")
            memo["unanswered"] = len(calls)
            for call in calls:
                done = actions_of(text_at(call, "name"), _arguments_of(call))
                entry.messages.append(("tool", done))
        elif kind == "CHECKPOINT":
            entry.messages += [("summary", "")] if is_summary(content) else []
        elif kind == "ERROR_MESSAGE":
            if not (text_at(step, "error") or content).startswith("API error"):
                memo["unanswered"] = max(0, unanswered - 1)
        elif step.get("source") == "MODEL":
            entry.messages += [] if unanswered else [("tool", "")]
            memo["unanswered"] = max(0, unanswered - 1)


def _arguments_of(call: Record) -> Record:
    return {name: unpacked(value) for name, value in record_at(call, "args").items()}


def read(path: Path, conversation: Conversation) -> None:
    unanswered: deque[str] = deque()  # results name no call: they come in order
    memo: Record = {}
    for number, step in enumerate(whole_records(Lines(path), conversation)):
        if _is_repeat(step, memo):
            conversation.repeated.add(conversation.record)
            continue
        kind = text_at(step, "type") or ""
        content = text_at(step, "content") or ""
        words = _words(step)
        if words:
            conversation.say(*words)
        if kind in ("USER_INPUT", "PLANNER_RESPONSE"):
            unanswered.clear()
            conversation.left_out["reasoning block"] += "thinking" in step
            for position, call in enumerate(records_at(step, "tool_calls")):
                unanswered.append(f"{number}.{position}")
                conversation.call(unanswered[-1], text_at(call, "name"), _arguments_of(call))
        elif kind == "CHECKPOINT":
            if is_summary(content):
                conversation.say("summary", content)
        elif kind == "ERROR_MESSAGE":
            error = text_at(step, "error") or content
            if unanswered and not error.startswith("API error"):
                conversation.answer(unanswered.popleft(), error, failed=True)
            else:
                failure = failure_in(error, 0, "transcript")
                is_limit = failure is not None and failure.kind == "limit"
                conversation.cut_off(error, by_a_limit=is_limit)
        elif step.get("source") == "MODEL":
            if not unanswered:
                unanswered.append(str(number))
                conversation.call(str(number), kind.lower(), None)
            exited_badly = (
                kind == "RUN_COMMAND" and _FAILED_COMMAND.search(content, 0, 200) is not None
            )
            conversation.answer(
                unanswered.popleft(), content, failed=exited_badly or step.get("status") == "ERROR"
            )
