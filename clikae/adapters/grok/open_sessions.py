"""Finding the sessions that grok has open.

grok lists its open interfaces. A session's events say what it is doing.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from clikae.model.json_access import Record, instant_at, records_at, text_at
from clikae.model.open_session import Activity, OpenSession
from clikae.model.tank import Tank
from clikae.system import files, log, processes
from clikae.system.jsonl import last_records

_RECENT_LOG_BYTES = 2**16


def open_sessions(tank: Tank) -> Iterator[OpenSession]:
    listed = set()
    for entry in interfaces(tank):
        if processes.is_still_running(entry.get("pid"), "grok", instant_at(entry, "opened_at")):
            session = text_at(entry, "session_id")
            listed.add(session)
            activity, since = _activity(tank, session)
            since = since or instant_at(entry, "opened_at")
            reason = "permission" if activity == "waiting" else None
            yield OpenSession(
                tank, session, activity, entry["pid"], text_at(entry, "cwd"), reason, since=since
            )
    # A headless run is not listed, but it logs its process and its session.
    for line in last_records(tank.path / "logs/unified.jsonl", _RECENT_LOG_BYTES):
        session = text_at(line, "sid")
        if session and session not in listed:
            listed.add(session)
            is_running = processes.is_still_running(line.get("pid"), "grok", instant_at(line, "ts"))
            activity, since = _activity(tank, session) if is_running else ("idle", None)
            if activity != "idle":
                yield OpenSession(tank, session, "busy", line["pid"], since=since)


def interfaces(tank: Tank) -> list[Record]:
    text = files.read_text(tank.path / "active_sessions.json")
    try:
        return records_at(json.loads(text or "[]"))
    except (ValueError, RecursionError) as error:  # grok is writing it, or will start it afresh
        log.swallowed(error)
        return []


def _activity(tank: Tank, session: str | None) -> tuple[Activity, float | None]:
    """What it is doing, and since when."""
    is_busy = False
    for group in files.entries_or_empty(tank.path / "sessions"):
        for event in last_records(Path(group.path, session or "", "events.jsonl")):
            at = instant_at(event, "ts")
            match event.get("type"):
                case "turn_ended":
                    return "busy" if is_busy else "idle", at
                case "permission_requested":
                    return "busy" if is_busy else "waiting", at
                case "turn_started" | "permission_resolved":
                    return "busy", at
                case "loop_started" | "phase_changed":  # look on, for when the turn began
                    is_busy = True
    return "busy" if is_busy else "idle", None
