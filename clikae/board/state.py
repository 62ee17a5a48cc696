"""What the board knows, and which rows follow from it. No widgets here."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from clikae.board.cursor import Label
from clikae.fuel import next_tank
from clikae.fuel.next_tank import Chooser
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.open_session import OpenSession
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay.carry import possible_targets
from clikae.relay.route import Source
from clikae.sessions.query import Query, fold, parse
from clikae.store import bindings, boundaries
from clikae.store.fleet import Fleet
from clikae.text.message import Message


class Live(NamedTuple):
    """A row under Live: a session that is open now."""

    open_session: OpenSession
    session: Session | None  # None until something is said in it

    @property
    def title(self) -> str:
        title = self.session.title if self.session else "New session"
        return f"{self.open_session.agent}: {title}" if self.open_session.agent else title


Item = Reading | Live | Session
Row = Item | Label


def identity(item: Item) -> tuple[object, ...]:
    """What stays the same when a row's facts change."""
    if isinstance(item, Reading):
        return (item.tank.key,)
    if isinstance(item, Live):
        return (
            (None, item.open_session.agent)
            if item.open_session.agent
            else (item.open_session.tank.key, item.open_session.pid, item.open_session.session_id)
        )
    return (item.tank.engine, item.id, item.label)


def session_of(item: Item | None) -> Session | None:
    return item.session if isinstance(item, Live) else item if isinstance(item, Session) else None


class TitleFilter:
    """Every session, ready to be filtered within one keystroke."""

    def __init__(self, sessions: Sequence[Session] = ()) -> None:
        self.sessions = sessions
        self._entries = [(fold(session.title), session) for session in sessions]
        self._narrowed: tuple[str, list[tuple[str, Session]]] = ("", self._entries)

    def matching(self, search: Query) -> list[Session]:
        """Those whose title holds every term, or whose id starts with the first.

        A slash marks a tank. Only the index can test a field.
        """
        terms = search.terms
        if search.fields:
            return []
        if any("/" in term for term in terms):
            texts = (
                (f"{title}\0{session.tank.key.lower()}", session)
                for title, session in self._entries
            )
            return [session for text, session in texts if all(term in text for term in terms)]
        first = terms[0]
        before, narrowed = self._narrowed
        entries = narrowed if first.startswith(before) else self._entries  # typing on only narrows
        if first != before and re.fullmatch(r"[0-9a-f-]+", first):
            entries = [
                entry for entry in entries if first in entry[0] or entry[1].id.startswith(first)
            ]
        elif first != before:
            entries = [entry for entry in entries if first in entry[0]]
        self._narrowed = (first, entries)
        for term in terms[1:]:
            entries = [entry for entry in entries if term in entry[0]]
        return [entry[1] for entry in entries]


@dataclass
class BoardState:
    """Everything that the board shows, with no widgets in it."""

    fleet: Fleet
    picker: bool = False  # sessions alone, from every directory
    pretend: bool = False  # the demo, which starts no engine
    everywhere: bool = False
    query: str = ""
    autonomy: str = ""
    readings: list[Reading] = field(default_factory=list)
    has_readings: bool = False  # until then, `readings` holds only the tanks' names
    here: list[Session] | None = None
    title_filter: TitleFilter | None = None
    found: tuple[str, list[Session]] | None = None  # a query, and its matches in the full text too
    live: list[Live] = field(default_factory=list)
    indexing: int | None = None  # percent done
    trouble: str | None = None
    unreadable: tuple[str, ...] = ()  # why some sessions are not listed
    problems: tuple[str, ...] = ()  # settings and marks in the store that cannot be read
    news: tuple[str, ...] = ()  # to show when the board opens

    def __post_init__(self) -> None:
        self.set_fleet(self.fleet)

    def set_fleet(self, fleet: Fleet) -> None:
        known = {reading.tank.key: reading for reading in self.readings}
        self.fleet = fleet
        self.autonomy = fleet.store.autonomy
        self.readings = [
            known.get(tank.key, Reading(tank))._replace(tank=tank) for tank in fleet.ai_tanks
        ]
        self.pinned = fleet.pinned_in_shell()
        self.bound = bindings.first_at(fleet, self.cwd)

    @property
    def cwd(self) -> str | None:
        return self.fleet.context.cwd

    @property
    def search(self) -> Query:
        unclosed = re.search(
            r'(?:^|\s)(?:\w+:)?"[^"]+$', self.query
        )  # a phrase that is still being typed
        return parse(self.query + ('"' if unclosed else ""))

    @property
    def has_search(self) -> bool:
        return not self.search.is_empty

    @property
    def shows_every_directory(self) -> bool:
        return self.picker or self.everywhere or self.has_search

    @property
    def searching(self) -> bool:
        return self.has_search and (self.found is None or self.found[0] != self.query)

    def upper_rows(self) -> list[Row]:
        if self.picker or self.has_search:
            return []
        if not self.readings:
            return [
                Label(Message("no_tanks_yet")),
                Label("", Message("make_first_tank")),
                Label("", Message("or_set_up")),
            ]
        rows: list[Row] = []
        for heading, items in (
            ("Tanks", [reading for reading in self.readings if not reading.tank.solo]),
            ("Solo", [reading for reading in self.readings if reading.tank.solo]),
            ("Live", self.live),
        ):
            if items:
                rows += [Label(), Label(heading), *items]
        if all(reading.tank.is_default for reading in self.readings):
            rows.append(Label("", Message("add_second_account")))
        return rows[1:]

    def lower_rows(self) -> list[Row]:
        rows = self._session_rows()
        if not self.unreadable:
            return rows
        more = f" (and {len(self.unreadable) - 1} more)" if self.unreadable[1:] else ""
        return [*rows[:1], Label("", self.unreadable[0] + more), *rows[1:]]

    def _session_rows(self) -> list[Row]:
        status = "" if self.indexing is None else Message("indexing", percent=self.indexing)
        title_filter = self.title_filter or TitleFilter()
        if self.has_search:
            # While the full text is searched, titles are filtered. Failing that, the last results
            # stay.
            found = (self.searching and title_filter.matching(self.search)) or (
                self.found[1] if self.found else []
            )
            status = status or (
                "searching…" if self.searching else "" if found else Message("nothing_matches")
            )
            return [Label(f"Found {len(found):,}" if found else "Found", status), *found]
        if self.shows_every_directory:
            empty = (
                Message("none_recorded") if self.title_filter and not title_filter.sessions else ""
            )
            return [Label("All sessions", status or empty), *title_filter.sessions]
        if self.here or status:
            limit = self.fleet.context.environment.get("CLIKAE_HOME_RECENT_MAX", "")
            return [
                Label("Continue", status),
                *(self.here or [])[: int(limit) if limit.isdecimal() else None],
            ]
        if self.here is None or not self.readings:
            return []
        return [Label("", Message("no_sessions_here_hint"))]

    def source_for(self, item: Item | None) -> Source | None:
        """What `r` would carry: the selected session, or else the one that `clikae to` would."""
        session = session_of(item)
        if session:
            return Source(session.tank, session)
        if isinstance(item, Live):
            return None
        for session in self.here or ():
            holders = (session.tank.key,) if session.diverged else session.copies
            holder = next((tank for tank in self.pinned if tank.key in holders), None)
            if holder or not self.pinned:
                return Source(holder or session.tank, session)
        return None

    def chooser(self) -> Chooser:
        """One that goes by the Live rows, so that choosing reads no file."""
        in_use = {row.open_session.tank.key for row in self.live}
        return Chooser(
            by_order=self.fleet.follows_burn_order,
            is_in_use=lambda tank: tank.key in in_use,
            now=time.time(),
        )

    def target_for(self, source: Tank, item: Item | None) -> Tank | None:
        """The selected tank if it can take the work, or else the reserve."""
        chooser = self.chooser()
        allowed = possible_targets(chooser, self.readings, source)
        if isinstance(item, Reading) and item in allowed and not item.is_stuck:
            return item.tank
        session = session_of(item)
        bound = boundaries.within_reach(
            self.fleet, source, self.readings, session.cwd if session else self.cwd
        )
        return next(
            (reading.tank for reading in chooser.reserves(bound, source) if reading in allowed),
            None,
        )

    def advice(self, item: Item | None, now: float, *, is_typing: bool = False) -> tuple[str, bool]:
        """The line above the footer, and whether it is urgent."""
        if self.trouble:
            return self.trouble, True
        source = self.source_for(item)
        if source and any(
            reading.tank == source.tank and reading.state == "dry" for reading in self.readings
        ):
            target = self.target_for(source.tank, item)
            if target:
                name = target.name if target.engine == source.tank.engine else target.key
                if is_typing:
                    return Message(
                        "dry_advice_while_typing", tank=source.tank.name, target=name
                    ), True
                return Message("dry_advice", tank=source.tank.name, target=name), True
            return next_tank.no_reserve(self.readings, source.tank, now).cause, True
        if isinstance(item, Reading):
            pinned = next((tank for tank in self.pinned if tank.engine == item.tank.engine), None)
            aside = (
                Message("plain_engine_uses", engine=pinned.engine, name=pinned.name)
                if pinned
                else ""
            )
            return Message(
                "enter_launches", engine=item.tank.engine, name=item.tank.name, aside=aside
            ), False
        if isinstance(item, Live) and item.open_session.agent:
            if item.open_session.agent_state in ("suspended", "exited"):
                return Message("suspended_agent_keys"), False
            is_waiting = item.open_session.activity == "waiting"
            return Message("waiting_agent_keys") * is_waiting + Message("agent_keys"), is_waiting
        if isinstance(item, Live):
            return (
                Message("tmux_session_keys")
                if item.open_session.tmux
                else Message("runs_elsewhere")
            ), False
        session = session_of(item)
        if session:
            return Message(
                "enter_resumes", tank=session.tank.key, path=formatting.place(session.cwd)
            ), False
        return "", False
