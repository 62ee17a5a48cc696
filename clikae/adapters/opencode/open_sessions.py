"""Finding the sessions that opencode has open.

Its log says which session each run works in, but names no process. So a process is matched with
the first run that began in its directory after it started.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from clikae.adapters import opencode, running
from clikae.adapters.opencode import database, layout, log_lines
from clikae.adapters.opencode.launch import OpencodeLaunch
from clikae.adapters.opencode.log_lines import Run
from clikae.adapters.running import EngineProcess
from clikae.model.intent import LATEST
from clikae.model.json_access import instant_at
from clikae.model.open_session import Activity, OpenSession
from clikae.model.tank import Tank
from clikae.system import log, paths, processes

_STARTING_SECONDS = 60


def open_sessions(tank: Tank) -> Iterator[OpenSession]:
    found = running.on_folder(opencode.ENGINE, layout.data_folder(tank), _data_folder_in)
    runs = list(log_lines.recent_runs(layout.log_of(tank))) if found else []
    rules = OpencodeLaunch()
    for process in found:
        intent = rules.intent_of(process.argv[1:])
        is_a_client = process.argv[1:2] == ["attach"]  # its server has the session
        if intent.purpose != "work" or is_a_client:
            continue
        given = _latest(tank, process) if intent.session == LATEST else intent.session
        run = _run_of(process, given, runs)
        if run:
            runs.remove(run)
        if run and run.session_id:
            session = run.session_id
            location = layout.location_of(layout.database_of(tank), session)
            state, reason, since = _activity(location, run, process)
            yield OpenSession(tank, session, state, process.pid, process.cwd, reason, since=since)
        else:
            idle: Activity | None = "idle" if given else None
            yield OpenSession(tank, given, idle, process.pid, process.cwd, since=process.started)


def _data_folder_in(environment: Mapping[str, str]) -> Path:
    usual = Path(environment.get("HOME", "/"), ".local/share")
    return Path(environment.get("XDG_DATA_HOME") or usual, "opencode")


def _latest(tank: Tank, process: EngineProcess) -> str | None:
    """The session that --continue has opened."""
    with log.ignoring(OSError):  # the process is then listed with no session
        return database.latest_in(layout.database_of(tank), process.cwd, process.started + 1)
    return None


def _run_of(process: EngineProcess, given: str | None, runs: list[Run]) -> Run | None:
    """The process's run in the log. `given` is the session that its arguments name."""
    later = [run for run in runs if run.began_at >= process.started]
    by_session = (run for run in later if given and run.session_id == given)
    by_place = (
        run
        for run in later
        if run.began_at < process.started + _STARTING_SECONDS
        and paths.is_same(run.directory or "", process.cwd)
    )
    return next(by_session, None) or next(by_place, None)


def _activity(
    location: str, run: Run, process: EngineProcess
) -> tuple[Activity, str | None, float | None]:
    """What it is doing, what it waits for, and since when."""
    line = log_lines.fields_of(run.last_line)
    at = instant_at(line, "timestamp")
    failure = log_lines.failure_in(line, "log")
    if failure and failure.kind == "limit":  # it sleeps, with its message unfinished
        return "idle", None, at
    with log.ignoring(OSError):  # then it is taken for busy, so that nothing cuts it off
        completed_at = instant_at(database.last_message(location), "time", "completed")
        if completed_at:
            return "idle", None, completed_at
    # The answer to a permission is not logged, but a command that was allowed has a shell.
    if line.get("message") == "asking" and not processes.runs_shell(process.pid, (at or 0) + 2):
        return "waiting", "permission" if "permission" in line else "an answer", at
    return "busy", None, at
