"""Following one session's own record, to see a limit as soon as the engine writes it down."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from clikae.adapters.abilities import FUEL, HANDS_FREE, SESSIONS
from clikae.fuel import collect
from clikae.model.fuel import Observation
from clikae.model.json_access import Record
from clikae.model.open_session import OpenSession
from clikae.model.session import Session, SessionRef
from clikae.model.tank import Tank
from clikae.sessions import live
from clikae.sessions.index import Index
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import files, processes
from clikae.system.jsonl import Lines
from clikae.text.errors import ClikaeError

_LOOK_BACK_BYTES = 2**21
_LONGEST_REST_SECONDS = 3
_RELOCATE_SECONDS = 30  # a codex revert starts a new file under the same id
_REST_PER_SEARCH = 300  # so that an idle supervisor stays far below 1% of a core


class LimitWatcher:
    """`find` names the session's file. It is asked again now and then, since a user can switch sessions."""

    def __init__(
        self, tank: Tank, find: Callable[[], Path | None], since: float, pattern: re.Pattern[str] | None = None
    ) -> None:
        self.tank, self._find, self._since, self._pattern = tank, find, since, pattern
        self.path: Path | None = None
        self.limit: Observation | None = None  # until a good reply follows it
        self.refusal: Observation | None = None  # likewise
        self.saw_anything = False  # a reply, a limit or a refusal, since the start
        self._search_at = 0.0
        self._follow(None)

    @classmethod
    def of(cls, session: Session) -> LimitWatcher:
        return cls(session.tank, lambda: session.path, since=0)

    def _follow(self, path: Path | None) -> None:
        self.path, self.limit, self.refusal = path, None, None
        self._version: object = None
        self._bookmark: str | None = None
        self._memo: Record = {}

    def poll(self, *, search: bool = False) -> Observation | None:
        if search or time.monotonic() >= self._search_at:
            started = time.process_time()
            if (found := self._find()) not in (None, self.path):
                self._follow(found)
            rest = (time.process_time() - started) * _REST_PER_SEARCH
            self._search_at = time.monotonic() + min(_LONGEST_REST_SECONDS, max(1, rest))
        if self.path:
            with suppress(OSError):  # it may be between two names, and is read at the next poll
                log = HANDS_FREE.require(self.tank.engine).record_of(self.tank, self.path)
                self._read(*((self.path, b"") if self._pattern else log))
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
            found = FUEL.require(self.tank.engine).observe(SessionRef(str(path), *version), own, self._memo)
        elif is_new and any(self._pattern.search(line.decode("utf-8", "replace")) for line in own):
            found = iter([Observation("limit", time.time(), "pattern")])
        else:
            found = iter(())
        for seen in found:
            if seen.kind != "usage" and seen.at >= self._since:
                self.saw_anything = True
                self.refusal = seen if seen.kind == "refused" else None
                self.limit = seen if seen.kind == "limit" and seen.model is None else None
        self._version, self._bookmark = version, lines.bookmark()

    def reason_to_move(self, *, chosen_by_clikae: bool) -> Observation | None:
        """The limit, or a refusal that another tank could get past, as of the last poll.

        An expired login on the tank that the user named is theirs to renew. A lapsed account is not.
        """
        if self.refusal and (self.refusal.whole_account or chosen_by_clikae):
            return self.refusal
        return self.limit

    def note_as_witnessed(self, store: Store) -> None:
        """Tell the gauge that this tank met the failure. In a folder that tanks share, the record may not say so."""
        if self.path and (failure := self.limit or self.refusal):
            with suppress(ClikaeError, OSError):  # without the note, the work only stays where it is
                log, _ = HANDS_FREE.require(self.tank.engine).record_of(self.tank, self.path)
                collect.note_witnessed(store, self.tank, log, failure)

    def session(self, fleet: Fleet) -> Session | None:
        return Index(fleet).of_file(self.tank, str(self.path)) if self.path else None

    def continues_by_itself(self) -> bool:
        return self.path is not None and HANDS_FREE.require(self.tank.engine).continues_by_itself(self.path)


class ProcessFinder:
    """Finds the session that a process has open."""

    def __init__(self, tank: Tank, pid: int, started: float, resumed: str | None) -> None:
        self._tank, self._pid, self._started = tank, pid, started
        self._sessions = SESSIONS.require(tank.engine)
        self._path = Path(resumed) if resumed else None
        self._ids: set[str] = set()  # the sessions that it was last seen to have open
        self._relocate_at = 0.0

    def __call__(self) -> Path | None:
        depths = {one.session_id: self._depth(one) for one in live.visible_sessions([self._tank]) if one.session_id}
        # A tool call can start another session, further down, and that one is not the user's.
        nearest = min((depth for depth in depths.values() if depth is not None), default=-1)
        ids = {session for session, depth in depths.items() if depth == nearest}
        is_known = self._path and ids == {self._sessions.id_of(str(self._path))}
        if ids and not (is_known and time.monotonic() < self._relocate_at):
            self._ids = ids
            self._path = self._newest(self._is_own) or self._path
            self._relocate_at = time.monotonic() + _RELOCATE_SECONDS
        return self._path

    def _depth(self, open_session: OpenSession) -> int | None:
        """How far below our process it runs, if it does. One whose process is unknown is never ours."""
        lineage = [self._pid] if open_session.pid == self._pid else processes.lineage(open_session.pid)
        return lineage.index(self._pid) if self._pid in lineage else None

    def _is_own(self, file: SessionRef) -> bool:
        return self._sessions.id_of(file.path) in self._ids

    def _newest(self, wanted: Callable[[SessionRef], bool]) -> Path | None:
        found, _ = files.readable(self._sessions.session_files(self._tank))  # ours is not in an unreadable folder
        newest = max(filter(wanted, found), key=lambda file: file.changed_ns, default=None)
        return Path(newest.path) if newest else None

    def after_exit(self) -> None:
        """Look once more. If the engine was never seen, take the newest session that it could have written."""
        if self._ids:
            self._path = self._newest(self._is_own) or self._path
        elif self._path is None:
            others = {one.session_id for one in live.visible_sessions([self._tank])}
            since_ns = (self._started - 1) * 1e9
            self._path = self._newest(
                lambda file: file.changed_ns >= since_ns and self._sessions.id_of(file.path) not in others
            )
