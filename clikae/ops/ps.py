"""The live sessions, whoever started them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from clikae.agents.open_agents import open_sessions_and_agents
from clikae.model import json_output
from clikae.model.open_session import OpenSession
from clikae.model.session import Session
from clikae.ops.results import LiveSessionResult
from clikae.sessions.finder import locate
from clikae.sessions.index import Index
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import UnreadableError

_URGENT_FIRST = ("waiting", "dry", "busy", "idle", "open")


class LiveSession(NamedTuple):
    """A session that is open now, and its record, once something has been said in it."""

    open_session: OpenSession
    session: Session | None

    @property
    def cwd(self) -> str | None:
        return self.open_session.cwd or (self.session.cwd if self.session else None)

    def as_json(self) -> LiveSessionResult:
        found = self.open_session
        return {
            "session": found.session_id,
            "title": self.session.title if self.session else None,
            "engine": found.tank.engine,
            "tank": found.tank.name,
            "cwd": self.cwd,
            "pid": found.pid,
            "state": found.state_code,
            "since": json_output.iso(found.since),
            "agent": found.agent,
        }


def most_urgent_first(found: Iterable[OpenSession]) -> list[OpenSession]:
    """Those that need the user first, and the longest in each state first."""
    return sorted(
        found, key=lambda one: (_URGENT_FIRST.index(one.state_code), one.since or math.inf)
    )


def live_sessions(fleet: Fleet) -> list[LiveSession]:
    found = most_urgent_first(_running(fleet))
    index = Index(fleet)

    return [LiveSession(open_session, record_of(index, open_session)) for open_session in found]


def record_of(index: Index, open_session: OpenSession) -> Session | None:
    """An open session as it is on disk now. None until something has been said in it."""
    if not open_session.session_id:
        return None
    location = locate(open_session.tank, [open_session.session_id])
    with log.ignoring(UnreadableError):  # it is then listed without its title
        return index.at_location(open_session.tank, location) if location else None
    return None


def count_waiting(fleet: Fleet) -> int:
    return sum(found.state_code == "waiting" for found in _running(fleet))


def _running(fleet: Fleet) -> list[OpenSession]:
    return [one for one in open_sessions_and_agents(fleet) if one.is_running]
