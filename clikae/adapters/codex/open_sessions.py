"""Finding the sessions that codex has open.

A thread that codex has loaded holds a lock. The end of its rollout says what it is doing.
"""

from __future__ import annotations

from collections.abc import Iterator

from clikae.adapters.codex import rollouts
from clikae.model.json_access import Record, instant_at, record_at, text_at
from clikae.model.open_session import Activity, OpenSession
from clikae.model.tank import Tank
from clikae.system import locks, processes
from clikae.system.jsonl import last_records


def open_sessions(tank: Tank) -> Iterator[OpenSession]:
    held = locks.held_in(tank.path / "thread-writer-locks", "codex")
    # A thread whose file cannot be seen is still listed as open.
    current, _ = rollouts.readable_current_files(tank.path) if held else ({}, None)
    for lock, pid in held.items():
        if lock.stem not in current:  # nothing has been said yet
            yield OpenSession(tank, lock.stem, "idle", pid)
        elif not rollouts.is_subagent(header := rollouts.header(current[lock.stem].location)):
            activity, reason, since = _activity(current[lock.stem].location, pid)
            cwd = text_at(header, "cwd")
            yield OpenSession(tank, lock.stem, activity, pid, cwd, reason, since=since)


def _activity(path: str, pid: int | None) -> tuple[Activity, str | None, float | None]:
    """What it is doing, what it waits for, and since when."""
    answered = set()
    for record in last_records(path):
        item = record_at(record, "payload")
        kind = text_at(item, "type") or ""
        at = instant_at(record, "timestamp")
        if kind in ("task_complete", "turn_aborted") or record.get("type") == "session_meta":
            return "idle", None, at
        if kind == "task_started":
            return "busy", None, at
        if kind.endswith("_call_output"):
            answered.add(text_at(item, "call_id"))
        elif (
            kind.endswith("_call")
            and text_at(item, "call_id") not in answered
            and (reason := _asks(record, pid))
        ):
            return "waiting", reason, at
    return "busy", None, None


def _asks(call: Record, pid: int | None) -> str | None:
    """Whether codex is waiting at an approval dialog.

    codex does not record its dialogs. A call that needs approval, and has started no shell, is at
    one.
    """
    item = call["payload"]
    if item.get("name") == "request_user_input":
        return "an answer"
    escalates = "require_escalated" in (text_at(item, "input") or text_at(item, "arguments") or "")
    return (
        "permission"
        if escalates and pid and not processes.runs_shell(pid, instant_at(call, "timestamp") or 0)
        else None
    )
