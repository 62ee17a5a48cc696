"""Fuel from opencode's log and database. It records no percentage, and cannot be asked for one.

At a limit opencode sleeps, for hours if the service says so, and the log is the one trace. But the
log is written once a second, and loses its last lines at an exit. Then the database tells.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from clikae.adapters import failures
from clikae.adapters.abilities.fuel import FuelSource, SessionLog
from clikae.adapters.opencode import database, layout, log_lines
from clikae.adapters.reading import files_under, vendor_words
from clikae.adapters.storage import JsonLinesFiles, Records, WholeRecords
from clikae.model.fuel import Observation
from clikae.model.json_access import Record, instant_at, number_at, record_at, text_at
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system.jsonl import parse

# opencode goes round its loop again only after a step that the model has answered.
_ANSWERED = re.compile(rb"timestamp=(\S+) level=\w+ run=\w+ message=loop \S+ step=[1-9]")
_FAILED = b' message="stream error" '


class _LogOrDatabase(JsonLinesFiles):
    """Storage in which a location is the log's path, or the database's."""

    def describe(self, location: str) -> SessionRef:
        own = super().describe(location)
        if not os.path.exists(f"{location}-wal"):
            return own
        pending = super().describe(f"{location}-wal")  # changes go there first
        return SessionRef(
            location, own.size + pending.size, max(own.changed_ns, pending.changed_ns)
        )

    def read_since(self, location: str, cursor: str | None = None) -> Records:
        if location.endswith(".db"):
            return WholeRecords(database.latest_own_messages(Path(location)))
        return super().read_since(location, cursor)


class OpencodeFuel(FuelSource):
    """What opencode records about its quota."""

    storage = _LogOrDatabase()
    can_be_asked = False

    def logs(self, tank: Tank) -> Iterator[SessionRef]:
        for path in (layout.log_of(tank), layout.database_of(tank)):
            for found in files_under(path.parent, path.name, depth=0):
                with suppress(FileNotFoundError):
                    yield self.storage.describe(found.location)

    def observe(
        self, log: SessionRef, lines: Iterable[bytes], memo: Record
    ) -> Iterator[Observation]:
        read = _in_message if log.location.endswith(".db") else _in_line
        return filter(None, map(read, lines))

    def log_of(self, tank: Tank, session_location: str) -> SessionLog:
        """All the lines of the session's process count, since a subagent's limit stops it too."""
        log = layout.log_of(tank)
        _, session_id = layout.split(session_location)
        runs = [run for run in log_lines.recent_runs(log) if run.session_id == session_id]
        mark = f" run={runs[-1].id} " if runs else session_id
        return SessionLog(str(log), mark.encode())


def _in_line(line: bytes) -> Observation | None:
    answered = _ANSWERED.match(line)
    at = instant_at(answered[1].decode(errors="replace")) if answered else None
    if at:
        return Observation("reply", at, "log")
    return log_lines.failure_in(log_lines.fields_of(line), "log") if _FAILED in line else None


def _in_message(event: bytes) -> Observation | None:
    message = record_at(parse(event), "info")
    at = instant_at(message, "time", "completed")
    error = record_at(message, "error", "data")
    if at is None:
        return None
    if not error:
        return Observation("reply", at, "transcript") if message.get("finish") else None
    words = vendor_words(text_at(error, "message")) or ""
    # Its status is left out, since an empty balance has that of a bad login.
    model = f"{message.get('providerID')}/{message.get('modelID')}"
    seen = log_lines.failure(words, model, at, "transcript")
    if seen is None and number_at(error, "statusCode") == 401:
        return failures.observation("login", at, "transcript", words)
    if seen is None or seen.kind != "limit":
        return seen
    wait = text_at(error, "responseHeaders", "retry-after") or ""
    body = parse((text_at(error, "responseBody") or "").encode(errors="replace"))
    after_wait = instant_at(at + float(wait)) if wait.isdecimal() else None
    resets_at = instant_at(body, "error", "resets_at") or after_wait or seen.resets_at
    return seen._replace(resets_at=resets_at)
