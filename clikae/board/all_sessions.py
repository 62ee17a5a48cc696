"""Every session, made ready in the background to be grouped or filtered within one keystroke."""

from __future__ import annotations

import re
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache

from clikae.board.state import identity
from clikae.board.widgets.cursor import Label
from clikae.model import dates, formatting
from clikae.model.session import Session, believable
from clikae.sessions.query import Query, fold
from clikae.text.phrase import Phrase

_QUARTER_SECONDS = 900  # every time zone's days begin on a quarter of an hour


class AllSessions:
    """The sessions of every tank and directory, newest first."""

    def __init__(self, sessions: Sequence[Session], projects: Mapping[str | None, str]) -> None:
        self.sessions = sessions
        self.by_time = by_time(sessions, time.time())
        self.by_project = by_project(sessions, projects)
        self._entries = [(fold(session.title), session) for session in sessions]
        self._narrowed: tuple[str, list[tuple[str, Session]]] = ("", self._entries)

    def with_title(self, search: Query) -> list[Session]:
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


def by_project(
    sessions: Sequence[Session], projects: Mapping[str | None, str]
) -> list[Session | Label]:
    place = cache(lambda cwd: formatting.place(projects.get(cwd, cwd)))
    return _grouped(sessions, lambda session: place(session.cwd))


def by_time(sessions: Sequence[Session], now: float) -> list[Session | Label]:
    """The pinned ones come first."""
    today = date.fromtimestamp(now)

    @cache
    def period_of(quarter: float) -> str:
        day = date.fromtimestamp(quarter * _QUARTER_SECONDS)
        days_ago = (today - day).days
        if days_ago < 2:
            return Phrase("Yesterday") if days_ago == 1 else Phrase("Today")
        if days_ago < 7:
            return dates.whole_day(day.timetuple())
        return Phrase("{month} {year}", month=Phrase(dates.MONTHS[day.month - 1]), year=day.year)

    def heading(session: Session) -> str:
        if session.pinned:
            return Phrase("Pinned")
        at = believable(session.updated_at, now)
        return period_of(at // _QUARTER_SECONDS) if at else Phrase("Dated in the future")

    return _grouped(sorted(sessions, key=lambda session: not session.pinned), heading)


def without(rows: Sequence[Session | Label], hidden: set[object]) -> list[Session | Label]:
    """The rows but for the sessions with those identities, and with their headings put right."""
    groups: dict[str, list[Session]] = {}
    heading = ""
    for row in rows:
        if isinstance(row, Label):
            heading = row.heading
        elif identity(row) not in hidden:
            groups.setdefault(heading, []).append(row)
    return _with_headings(groups)


def _grouped(
    sessions: Sequence[Session], heading: Callable[[Session], str]
) -> list[Session | Label]:
    groups = defaultdict(list)
    for session in sessions:
        groups[heading(session)].append(session)
    return _with_headings(groups)


def _with_headings(groups: Mapping[str, list[Session]]) -> list[Session | Label]:
    rows: list[Session | Label] = []
    for name, members in groups.items():
        rows += [Label(name, str(len(members))), *members] if name else members
    return rows
