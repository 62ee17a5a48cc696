"""Telling which sessions a limit has stopped."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from clikae.failover.limit_watcher import LimitWatcher
from clikae.fuel import inherited_records
from clikae.model.fuel import Observation
from clikae.model.open_session import OpenSession
from clikae.model.tank import Tank
from clikae.sessions import supervisors
from clikae.sessions.finder import locate
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.system import log
from clikae.text.errors import ClikaeError


def limit_of(fleet: Fleet, watcher: LimitWatcher) -> Observation | None:
    """The limit that a session ends on, unless it was met on another tank and came with a carry."""
    limit = watcher.poll()
    if limit is None:
        return None
    tank = watcher.tank
    points = inherited_records.load(fleet.store, tank, account_of(tank).identity, [])
    return None if limit.at in points.inherited else limit


class StoppedSessions:
    """Marks the open sessions that a limit has stopped.

    It remembers how far it has read each, so a caller that asks often should keep one.
    """

    def __init__(self) -> None:
        self._watchers: dict[tuple[Tank, str], LimitWatcher] = {}

    def marked(self, fleet: Fleet, found: Sequence[OpenSession]) -> list[OpenSession]:
        """The same sessions, and those whose supervisor waits at a limit with no engine."""
        sessions = [*found, *_held_by_supervisors(fleet, found)]
        still_open = {(session.tank, session.session_id) for session in sessions}
        self._watchers = {key: one for key, one in self._watchers.items() if key in still_open}
        return [self._marked(fleet, session) for session in sessions]

    def _marked(self, fleet: Fleet, session: OpenSession) -> OpenSession:
        if session.session_id is None or session.activity == "busy":
            return session
        limit = None
        with log.ignoring(ClikaeError, OSError):  # a listing goes on without that mark
            limit = limit_of(fleet, self._watcher_of(session.tank, session.session_id))
        return session._replace(limit=limit, since=limit.at) if limit else session

    def _watcher_of(self, tank: Tank, session_id: str) -> LimitWatcher:
        key = (tank, session_id)
        if key not in self._watchers or self._watchers[key].location is None:
            location = locate(tank, [session_id])  # None until something has been said
            self._watchers[key] = LimitWatcher(tank, lambda: location, since=0)
        return self._watchers[key]


def _held_by_supervisors(fleet: Fleet, found: Sequence[OpenSession]) -> Iterator[OpenSession]:
    tanks = {tank.key: tank for tank in fleet.ai_tanks}
    listed = {session.session_id for session in found}
    for supervisor in supervisors.running(fleet.store):
        is_held = supervisor.engine_pid is None and supervisor.session not in (None, *listed)
        if is_held and supervisor.tank in tanks:
            yield OpenSession(tanks[supervisor.tank], supervisor.session, None, supervisor.pid)
