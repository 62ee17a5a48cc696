"""Writing a branch of a codex rollout.

Each message is in it twice, for the model and for the screen, and both are patched.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from clikae.adapters import drafts
from clikae.adapters.codex import rollouts
from clikae.adapters.codex.words import new_words, plan_in, words_of
from clikae.model.branch_point import BranchPoint, NotNativeError
from clikae.model.json_access import Record, record_at, records_at, text_at
from clikae.model.tank import Tank
from clikae.system import jsonl

_CLOSING = ("token_count", "task_complete")


def write(source: Path, tank: Tank, cut: BranchPoint) -> Path:
    thread = rollouts.new_id()
    header = next(jsonl.records_in(source), {})
    if header.get("type") != "session_meta":
        raise NotNativeError
    record_at(header, "payload").pop("history_base", None)
    record_at(header, "payload").update(id=thread, session_id=thread)

    def renumbered() -> Iterator[Record]:
        for ordinal, record in enumerate(chain([header], _kept(source, cut))):
            payload = record_at(record, "payload")
            payload |= {key: thread for key in ("thread_id", "session_id") if key in payload}
            yield _in_directory(cut.moved(record), cut.cwd) | (
                {"ordinal": ordinal} if "ordinal" in record else {}
            )

    path = rollouts.new_path(tank.path, thread)
    with drafts.new_file(tank.path / "sessions", path) as draft:
        jsonl.write(draft, renumbered())
    rollouts.set_title(tank.path, thread, cut.title)
    return path


def _in_directory(record: Record, cwd: str) -> Record:
    """The records, with the branch's directory as the last one recorded.

    codex goes on in that one, and the source may have changed it since the cut.
    """
    payload = record_at(record, "payload")
    is_setting = record.get("type") in ("session_meta", "turn_context")
    settings = payload if is_setting else record_at(payload, "thread_settings")
    if "cwd" in settings:
        settings["cwd"] = cwd
    return record


def _kept(source: Path, cut: BranchPoint) -> Iterator[Record]:  # noqa: C901
    awaited = set(cut.calls)
    thoughts = list[Record]()
    memo = Record()
    message = 0
    call = None
    is_changed = False
    live_calls = {step.tool.id for step in cut.steps if step.tool}
    # The patched prompts whose copy for the model has not been found. Left as it was, it would undo
    # the patch.
    unpatched = (
        {step.origin for step in cut.steps if step.kind == "prompt"} & set(cut.texts)
        if cut.texts
        else set()
    )
    for number, record in enumerate(
        jsonl.records(chain(rollouts.inherited_lines(source), jsonl.Lines(source))), 1
    ):
        if number >= cut.following and not awaited:
            break
        if number in cut.repeated:
            continue
        payload = record_at(record, "payload")
        kind = text_at(payload, "type") or ""
        item = record_at(payload, "item")
        own_call = text_at(payload, "call_id")
        words = words_of(record)
        if words:
            is_new = new_words(record, words, memo) is not None
            if plan_in(words[1]) and (message in cut.texts or number in cut.texts):
                raise NotNativeError  # the model has the reply and its plan as one text
            message = number if is_new else message
            is_changed |= message in cut.texts
            if record.get("type") == "response_item":
                unpatched.discard(message)
            keep = message <= cut.last and (
                message not in cut.texts or _reword(item or payload, cut.texts[message])
            )
        elif kind.endswith("_call"):
            call = own_call
            keep = own_call in cut.calls and number <= cut.last
            was_rolled_back = number <= cut.last and call not in live_calls
            is_changed |= not was_rolled_back and (not keep or cut.calls[call] is not None)
        elif kind.endswith("_call_output"):
            keep = own_call in awaited
            awaited.discard(own_call)
            result = cut.calls.get(own_call)
            if result is not None:
                payload["output"] = result
        elif item.get("type") == "CommandExecution":
            owner = text_at(item, "id") if text_at(item, "id") in cut.calls else call
            keep = owner in cut.calls and (number < cut.following or owner != call)
            result = cut.calls.get(owner)
            if result is not None:
                item |= {"aggregated_output": result, "status": "completed", "exit_code": 0}
        elif kind == "reasoning":
            thoughts.append(record)  # the service refuses one that nothing follows
            continue
        else:
            keep = number <= cut.last or (number < cut.following and kind in _CLOSING)
            keep &= record.get("type") != "session_meta"
            if keep and is_changed and record.get("type") == "compacted":
                # It would hide the patches from the model.
                raise NotNativeError
            payload |= (
                {"last_agent_message": None} if is_changed and kind == "task_complete" else {}
            )
        if record.get("type") == "response_item":
            yield from thoughts if keep and not kind.endswith("_output") else ()
            thoughts.clear()
        if keep:
            yield record
    if unpatched:
        raise NotNativeError


def _reword(message: Record, text: str | None) -> bool:
    """Returns whether the message stays."""
    parts = records_at(message, "content")
    if parts:
        worded = next(part for part in parts if "text" in part)
        message["content"] = [
            *(part for part in parts if "text" not in part),
            worded | {"text": text},
        ]
    else:
        message["message" if "message" in message else "content"] = text
    return text is not None
