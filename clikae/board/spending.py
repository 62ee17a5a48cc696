"""The usage history, in the shapes that the board shows. All of this runs in threads."""

from __future__ import annotations

from collections import defaultdict
from datetime import date, datetime, timedelta
from typing import NamedTuple

from clikae.model import formatting
from clikae.model.session import Session, short_id
from clikae.ops import usage
from clikae.sessions.index import Filter, Index
from clikae.store.fleet import Fleet
from clikae.text.message import Message
from clikae.usage.report import Scope, open_history
from clikae.usage.sums import Sum
from clikae.usage.tank_names import Payer


class DaySpending(NamedTuple):
    """One local day, and its parts: its tanks, its projects or its models."""

    day: date
    spent: Sum
    parts: dict[str, Sum]

    @property
    def identity(self) -> object:
        return self.day

    @property
    def scope(self) -> Scope:
        return Scope(_start_of(self.day), _start_of(self.day + timedelta(1)))


class ProjectSpending(NamedTuple):
    """One project, over some time."""

    project: str | None
    spent: Sum

    @property
    def identity(self) -> object:
        return self.project


class SessionSpending(NamedTuple):
    """One session with its subagents, over some time."""

    identity: tuple[str, str]  # its engine and id
    project: str | None
    spent: Sum
    session: Session | None  # None if it is gone

    @property
    def title(self) -> str:
        if self.session:
            return self.session.title
        return Message("session_that_is_gone", session_id=short_id(self.identity[1]))


def _start_of(day: date) -> float:
    return datetime.combine(day, datetime.min.time()).timestamp()


def by_day(fleet: Fleet, days: int, grouping: str) -> list[DaySpending]:
    """So many days, from today backwards, with those on which nothing was spent."""
    wanted = [date.today() - timedelta(back) for back in range(days)]
    with open_history(fleet) as history:
        table = history.table(["day", grouping], Scope(since=_start_of(wanted[-1])))
    found = {str(day): DaySpending(day, Sum(), defaultdict(Sum)) for day in wanted}
    for (day, part), spent in table.rows.items():
        if day in found:  # a fast clock may have recorded a later one
            found[day].spent.include(spent)
            found[day].parts[_name_of(grouping, part)].include(spent)
    return list(found.values())


def _name_of(grouping: str, part: Payer | str | None) -> str:
    if part is None:
        return "unknown"
    if isinstance(part, Payer):
        return part.key
    return formatting.model_name(part) if grouping == "model" else part.rpartition("/")[2]


def by_project(fleet: Fleet, scope: Scope) -> list[ProjectSpending]:
    with open_history(fleet) as history:
        rows = usage.in_order(["project"], history.table(["project"], scope))
    return [ProjectSpending(project, spent) for (project,), spent in rows]


def by_session(fleet: Fleet, scope: Scope) -> list[SessionSpending]:
    by = ["session", "project"]
    with open_history(fleet) as history:
        rows = usage.in_order(by, history.table(by, scope))
    recent = Index(fleet).so_far(Filter(since=scope.since)) if rows else []
    sessions = {(session.tank.engine, session.id): session for session in reversed(recent)}
    return [
        SessionSpending(name, project, spent, sessions.get(name)) for (name, project), spent in rows
    ]
