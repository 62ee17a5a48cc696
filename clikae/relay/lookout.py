"""Following one session's own record, to see a limit as soon as the engine writes it down."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from clikae.adapters.abilities import FUEL, HANDS_FREE, SESSIONS
from clikae.fleet.tanks import Fleet
from clikae.model.fields import Record
from clikae.model.fuel import Observation
from clikae.model.session import Session, SessionFile
from clikae.model.tank import Tank
from clikae.sessions import live
from clikae.sessions.index import Index
from clikae.system import processes
from clikae.system.jsonl import Lines

_LOOK_BACK_BYTES = 2**21
_SEARCH_SECONDS = (1.0, 3.0)
_REST_PER_SEARCH = 300  # so that an idle supervisor stays far below 1% of a core


class Lookout:
    """`find` names the session's file. It is asked again now and then, since a user can switch sessions."""

    def __init__(
        self,
        tank: Tank,
        find: Callable[[], Path | None],
        since: float,
        pattern: re.Pattern[str] | None = None,
    ) -> None:
        self.tank, self._find, self._since, self._pattern = tank, find, since, pattern
        self.path: Path | None = None
        self.limit: Observation | None = None  # until a good reply follows it
        self.saw_anything = False  # a reply, a limit or a refusal, since the start
        self._search_at = 0.0
        self._follow(None)

    @classmethod
    def of(cls, session: Session) -> Lookout:
        return cls(session.tank, lambda: session.path, since=0)

    def _follow(self, path: Path | None) -> None:
        self.path, self.limit = path, None
        self._version: object = None
        self._bookmark: str | None = None
        self._memo: Record = {}

    def poll(self, *, search: bool = False) -> Observation | None:
        if search or time.monotonic() >= self._search_at:
            started = time.process_time()
            if (found := self._find()) not in (None, self.path):
                self._follow(found)
            shortest, longest = _SEARCH_SECONDS
            self._search_at = time.monotonic() + min(
                longest, max(shortest, (time.process_time() - started) * _REST_PER_SEARCH)
            )
        if self.path:
            with suppress(OSError):
                self._read(*HANDS_FREE.require(self.tank.engine).record_of(self.tank, self.path))
        return self.limit

    def _read(self, path: Path, mark: bytes) -> None:
        status = path.stat()
        if (version := (status.st_size, status.st_mtime_ns)) == self._version:
            return
        lines, is_new = Lines(path, self._bookmark), self._bookmark is not None
        if not lines.start and path.suffix != ".zst":
            lines.offset = max(0, status.st_size - _LOOK_BACK_BYTES)
        own = [line for line in lines if mark in line]
        if self._pattern is None:
            found = FUEL.require(self.tank.engine).observe(SessionFile(str(path), *version), own, self._memo)
        elif is_new and any(self._pattern.search(line.decode("utf-8", "replace")) for line in own):
            found = iter([Observation("limit", time.time(), "pattern")])
        else:
            found = iter(())
        for seen in found:
            if seen.kind != "usage" and seen.at >= self._since:
                self.saw_anything = True
                self.limit = seen if seen.kind == "limit" and seen.model is None else None
        self._version, self._bookmark = version, lines.bookmark()

    def session(self, fleet: Fleet) -> Session | None:
        return Index(fleet).of_file(self.tank, str(self.path)) if self.path else None

    def continues_by_itself(self) -> bool:
        return self.path is not None and HANDS_FREE.require(self.tank.engine).continues_by_itself(self.path)


class ProcessFinder:
    """Finds the session that a process has open."""

    def __init__(self, tank: Tank, pid: int, started: float, resumed: str | None) -> None:
        self._tank, self._pid, self._started = tank, pid, started
        self._id: str | None = None
        self._path = Path(resumed) if resumed else None
        self._found_at = 0.0

    def __call__(self) -> Path | None:
        found = [
            one
            for one in live.open_sessions([self._tank])
            if one.session_id and self._is_ours(one.pid, one.cwd)
        ]
        ids = [one.session_id for one in found]
        # A file is looked up again after a while, because a codex revert starts a new one.
        if ids and (ids != [self._id] or time.monotonic() > self._found_at + 30):
            adapter = SESSIONS.require(self._tank.engine)
            files = [file for file in adapter.session_files(self._tank) if adapter.id_of(file.path) in ids]
            if newest := max(files, key=lambda file: file.changed_ns, default=None):
                self._id, self._path, self._found_at = (
                    adapter.id_of(newest.path),
                    Path(newest.path),
                    time.monotonic(),
                )
        return self._path

    def _is_ours(self, pid: int | None, cwd: str | None) -> bool:
        if pid is None:  # this system does not say who holds a lock
            return cwd == os.getcwd()
        return pid == self._pid or self._pid in processes.lineage(pid)

    def after_exit(self) -> None:
        """An engine that ended before it was seen: take the newest session that it could have written."""
        if self._path is None:
            files = (
                file
                for file in SESSIONS.require(self._tank.engine).session_files(self._tank)
                if file.changed_ns / 1e9 >= self._started - 1
            )
            others = {one.session_id for one in live.open_sessions([self._tank])}
            files = (
                file for file in files if SESSIONS.require(self._tank.engine).id_of(file.path) not in others
            )
            if newest := max(files, key=lambda file: file.changed_ns, default=None):
                self._path = Path(newest.path)
