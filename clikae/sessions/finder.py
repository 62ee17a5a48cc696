"""Finding the session that a running engine has open."""

from __future__ import annotations

import time
from collections.abc import Collection

from clikae.adapters.registry import ENGINES
from clikae.model.open_session import OpenSession
from clikae.model.tank import Tank
from clikae.sessions import live
from clikae.system import files, log, processes
from clikae.text.errors import UnreadableError

_RELOCATE_SECONDS = 30  # an engine may go on with a session in a new place, under the same id


def locate(tank: Tank, ids: Collection[str]) -> str | None:
    """The location of the newest session with one of these ids, for following a running engine."""
    try:
        found = ENGINES[tank.engine].sessions.find(tank, ids)
    except UnreadableError as error:  # the engine cannot be writing where nothing can be read
        log.swallowed(error)
        return None
    return found.location if found else None


class SessionFinder:
    """Finds the session that one process has open. Call it for that session's location."""

    def __init__(self, tank: Tank, pid: int, started: float, resumed: str | None) -> None:
        self._tank = tank
        self._pid = pid
        self._started = started
        self._sessions = ENGINES[tank.engine].sessions
        self._location = resumed
        self._ids: set[str] = set()  # the sessions that it was last seen to have open
        self._relocate_at = 0.0

    def __call__(self) -> str | None:
        ids = self._open_ids()
        is_known = self._location and ids == {self._sessions.id_of(self._location)}
        if ids and not (is_known and time.monotonic() < self._relocate_at):
            self._ids = ids
            self._location = locate(self._tank, ids) or self._location
            self._relocate_at = time.monotonic() + _RELOCATE_SECONDS
        return self._location

    def after_exit(self) -> None:
        """Look once more.

        If the engine was never seen, take the newest session it could have written.
        """
        if self._ids:
            self._location = locate(self._tank, self._ids) or self._location
        elif self._location is None:
            self._location = self._newest_unclaimed()

    def _open_ids(self) -> set[str]:
        by_depth: dict[int, set[str]] = {}
        for session in live.visible_sessions([self._tank]):
            depth = self._depth(session)
            if session.session_id and depth is not None:
                by_depth.setdefault(depth, set()).add(session.session_id)
        # A tool call can start another session, further down, and that one is not the user's.
        return by_depth[min(by_depth)] if by_depth else set()

    def _depth(self, session: OpenSession) -> int | None:
        """How far below our process it runs, if it does.

        One whose process is unknown is not ours.
        """
        lineage = [self._pid] if session.pid == self._pid else processes.lineage(session.pid)
        return lineage.index(self._pid) if self._pid in lineage else None

    def _newest_unclaimed(self) -> str | None:
        still_open = {session.session_id for session in live.visible_sessions([self._tank])}
        since_ns = (self._started - 1) * 1e9
        recent = [
            ref
            for ref in files.readable_only(self._sessions.list_sessions(self._tank))
            if ref.changed_ns >= since_ns and self._sessions.id_of(ref.location) not in still_open
        ]
        return max(recent, key=lambda ref: ref.changed_ns).location if recent else None
