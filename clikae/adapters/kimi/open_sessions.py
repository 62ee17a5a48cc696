"""Finding the sessions that kimi has open.

Nothing on disk says so. A process's directory and start narrow it down, and where two processes
could have the same session, neither is given it.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from clikae.adapters import kimi, running
from clikae.adapters.kimi.layout import MAIN_WIRE, SESSION_VARIABLE, STATE, group_of
from clikae.adapters.running import EngineProcess
from clikae.model.json_access import Record, instant_at, text_at
from clikae.model.open_session import Activity, OpenSession
from clikae.model.tank import Tank
from clikae.system import files, paths
from clikae.system.jsonl import last_records

_WAITS_FOR = {"approval": "permission", "question": "an answer"}


def open_sessions(tank: Tank) -> Iterator[OpenSession]:
    found = running.on_folder(kimi.ENGINE, tank.path, _home_in)
    for process in found:
        others = [other for other in found if other.cwd == process.cwd and other != process]
        group = group_of(tank, process.cwd)
        session = _session_of(process, others, group)
        if session:
            state, reason, since = activity(group / session / MAIN_WIRE, process.started)
            yield OpenSession(tank, session, state, process.pid, process.cwd, reason, since=since)
        else:
            yield OpenSession(tank, None, None, process.pid, process.cwd, since=process.started)


def was_typed_in(state: Record) -> bool:
    """Whether a session has had a prompt through the interface, which alone records the last."""
    return "lastPrompt" in state


def activity(wire: Path, started: float) -> tuple[Activity, str | None, float]:
    """What a process that started then is doing in a session, what it waits for, and since when."""
    resolved = []
    for record in last_records(wire):
        at = instant_at(record, "time") or 0
        if at < started:
            break
        match record.get("type"):
            case "turn.ended":
                return "idle", None, at
            case "turn.prompt":
                return "busy", None, at
            case "interaction.resolved":
                resolved.append(record.get("id"))
            case "interaction.request" if record.get("id") not in resolved:
                return "waiting", _WAITS_FOR.get(str(record.get("kind"))), at
    else:
        # A long turn's prompt is too far back to be seen.
        is_in_a_turn = any(one.get("type") == "llm.request" for one in last_records(wire))
        return "busy" if is_in_a_turn else "idle", None, started
    return "idle", None, started


def _home_in(environment: Mapping[str, str]) -> Path:
    usual = Path(environment.get("HOME", "/"), kimi.ENGINE.default_home or "")
    return Path(environment.get(kimi.ENGINE.variable or "") or usual)


def _session_of(process: EngineProcess, others: Sequence[EngineProcess], group: Path) -> str | None:
    """The session last typed in since the process started, or else the one it was given."""
    given = _given_to(process)
    taken = {_given_to(other) for other in others}
    if others and (given or None in taken):
        return given
    written = {
        entry.name: files.modified_at(Path(entry.path, MAIN_WIRE)) or 0
        for entry in files.entries_or_empty(group)
        if entry.name not in taken
    }
    for name in sorted(written, key=written.__getitem__, reverse=True):
        if written[name] < process.started or name == given:
            break
        if _was_typed_in_since(group / name, process.started):
            return name
    return given


def _was_typed_in_since(folder: Path, moment: float) -> bool:
    """One that was only carried here has new files, but its state still names the old tank."""
    state = files.read_json_or_empty(folder / STATE)
    home = text_at(state, "agents", "main", "homedir")
    is_recent = (instant_at(state, "updatedAt") or 0) >= moment
    return was_typed_in(state) and is_recent and paths.is_inside(home or folder, folder)


def _given_to(process: EngineProcess) -> str | None:
    return os.path.basename(process.environment.get(SESSION_VARIABLE, "")) or None
