"""agy's conversations, read from the transcripts under `brain/`. The resumable form is opaque."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from clikae.adapters import repeats
from clikae.adapters.reading import files_under, from_each, unpacked, whole_records
from clikae.adapters.user_text import inside, own_text
from clikae.model.conversation import Conversation, IndexEntry, StepKind
from clikae.model.json_access import Record, instant_at, record_at, records_at, text_at
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system.jsonl import Lines, records

_CHECKPOINT_NUMBER = re.compile(r"\s*\{\{ CHECKPOINT (\d+) \}\}")
_SUMMARY_HEADING = re.compile(
    r"^# (?:(?:\w+ )?(?:Session|Conversation) Summary|Resuming from a compaction)", re.M | re.I
)
_FAILED_COMMAND = re.compile(r"^\s*The command failed with exit code", re.M)


def transcripts(tank: Tank) -> Iterator[SessionRef]:
    return from_each(tank.path / "antigravity-cli/brain", _transcript_in)


def _transcript_in(folder: str) -> Iterator[SessionRef]:
    names = ("transcript.jsonl", "transcript_full.jsonl")
    found = [
        file for file in files_under(f"{folder}/.system_generated/logs", names, 0) if file.size
    ]
    if found:
        yield max(found, key=lambda file: file.location.endswith(names[1]))


def id_of(path: str) -> str:
    return Path(path).parents[2].name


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
    for step in records(lines):
        words = _words(step)
        if words:
            if _is_repeat(step, entry.memo):
                continue
            entry.messages.append(words)
        entry.updated_at = instant_at(step, "created_at") or entry.updated_at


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
                arguments = {
                    name: unpacked(value) for name, value in record_at(call, "args").items()
                }
                conversation.call(unanswered[-1], text_at(call, "name"), arguments)
        elif kind == "CHECKPOINT":
            if is_summary(content):
                conversation.say("summary", content)
        elif kind == "ERROR_MESSAGE":
            error = text_at(step, "error") or content
            if unanswered and not error.startswith("API error"):
                conversation.answer(unanswered.popleft(), error, failed=True)
            else:
                conversation.left_out["banner"] += 1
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
