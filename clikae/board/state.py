"""What the board knows. No widgets here."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from clikae.model.agent import Request
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.text.phrase import Phrase

if TYPE_CHECKING:
    from clikae.board.all_sessions import AllSessions
    from clikae.model.open_session import OpenSession
    from clikae.ops.clean import Discard
    from clikae.sessions.query import Query


class Live(NamedTuple):
    """A session that is open now."""

    open_session: OpenSession
    session: Session | None  # None until something is said in it
    asks: str = ""  # what it waits for, in one line
    latest: str = ""  # its last step, likewise

    @property
    def title(self) -> str:
        title = self.session.title if self.session else Phrase("New session")
        return f"{self.open_session.agent}: {title}" if self.open_session.agent else title

    @property
    def cwd(self) -> str | None:
        return self.open_session.cwd or (self.session.cwd if self.session else None)

    @property
    def identity(self) -> object:
        return self.open_session.identity


def identity(row: object) -> object:
    """What stays the same when a row's facts change."""
    if isinstance(row, Reading):
        return row.tank.key
    if isinstance(row, Session):
        return (row.tank.engine, row.id, row.label)
    if isinstance(row, Request):
        return row.id
    return getattr(row, "identity", row)


def session_of(row: object) -> Session | None:
    """The recorded session that a row stands for, if there is one."""
    session = row if isinstance(row, Session) else getattr(row, "session", None)
    return session if isinstance(session, Session) else None


class TankFacts(NamedTuple):
    """The tanks, as they were at one moment."""

    readings: Sequence[Reading]
    autonomy: str
    pinned: Sequence[Tank]  # by the shell that started the board
    bound_here: Tank | None
    bindings: Mapping[str, list[str]]  # each bound directory, with the keys of its tanks
    has_readings: bool = False  # until then, `readings` holds only the tanks' names
    next: Mapping[str, str] = {}  # the next tank of each engine that has several, and why
    why: Mapping[str, str] = {}  # why each tank stands where it does in that choice, in full
    problems: tuple[str, ...] = ()  # settings and marks in the store that cannot be read

    @classmethod
    def without_readings(cls, fleet: Fleet) -> TankFacts:
        return cls(
            [Reading(tank) for tank in fleet.ai_tanks],
            fleet.store.autonomy,
            fleet.pinned_in_shell(),
            bindings.first_at(fleet, fleet.context.cwd),
            bindings.listed(fleet),
        )


class HostFacts(NamedTuple):
    """One of the user's other machines, as it last answered."""

    name: str
    readings: Sequence[Reading] = ()
    live: Sequence[Mapping[str, Any]] = ()  # as in `clikae ps --json`
    problem: str | None = None


class SessionFacts(NamedTuple):
    """The recorded sessions, as they were at one moment."""

    here: Sequence[Session] | None = None  # this project's. None until they have been read
    elsewhere: Sequence[Session] = ()  # the newest of the others
    every: AllSessions | None = None  # None until a screen needs them
    costs: Mapping[tuple[str, str], float | None] = {}  # by engine and id
    indexing: int | None = None  # percent done
    unreadable: tuple[str, ...] = ()  # why some sessions are not listed


@dataclass
class BoardState:
    """Everything that the screens share."""

    fleet: Fleet
    picker: bool = False  # the Sessions screen alone, which ends with the user's choice
    query: str = ""
    # For the demo, which starts no engine and looks for none.
    made_up_live: Sequence[OpenSession] | None = None
    sessions: SessionFacts = field(default_factory=SessionFacts)
    live: Sequence[Live] = ()
    hosts: dict[str, HostFacts] = field(default_factory=dict)
    jobs_for_the_user: int = 0  # those that wait for an approval or a retry
    projects: dict[str | None, str] = field(default_factory=dict)  # by a session's directory
    found: tuple[str, Sequence[Session]] | None = None  # a query, and its matches in the full text
    marked: dict[object, Session] = field(default_factory=dict)  # by identity
    discard: Discard | None = None  # on its way to the trash, unless that is undone
    hidden: set[object] = field(default_factory=set)  # the identities of what was discarded
    trouble: dict[str, str] = field(default_factory=dict)  # why a feed cannot read, by its name
    doing: list[str] = field(default_factory=list)  # what keys have started, while it takes time
    is_quitting: bool = False  # once that is over

    def __post_init__(self) -> None:
        self.tanks = TankFacts.without_readings(self.fleet)

    @property
    def is_demo(self) -> bool:
        return self.made_up_live is not None

    @property
    def cwd(self) -> str | None:
        return self.fleet.context.cwd

    @property
    def search(self) -> Query:
        from clikae.sessions.query import parse

        is_in_a_phrase = re.search(r'(?:^|\s)(?:\w+:)?"[^"]+$', self.query)
        return parse(self.query + ('"' if is_in_a_phrase else ""))

    @property
    def has_search(self) -> bool:
        return bool(self.query) and not self.search.is_empty

    @property
    def is_searching(self) -> bool:
        return self.has_search and (self.found is None or self.found[0] != self.query)

    @property
    def waiting(self) -> int:
        return sum(row.open_session.state_code == "waiting" for row in self.live)

    def live_of(self, row: object) -> Live | None:
        """A row's session as it is open now, if it is."""
        if isinstance(row, Live):
            return row
        session = session_of(row)
        running = (one for one in self.live if one.open_session.is_running)
        return next(
            (one for one in running if session and session.is_open_as(one.open_session)), None
        )

    def visible(self, sessions: Sequence[Session]) -> Sequence[Session]:
        if not self.hidden:
            return sessions
        return [session for session in sessions if identity(session) not in self.hidden]

    def project_name(self, cwd: str | None) -> str:
        return self.projects.get(cwd, cwd or "").rpartition("/")[2]

    def cost_of(self, session: Session) -> float | None:
        return self.sessions.costs.get((session.tank.engine, session.id))
