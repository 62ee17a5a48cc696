"""The usage history as a table: which of it is wanted, and how it is grouped."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from functools import cache, cached_property
from typing import Any, NamedTuple

from clikae.store.fleet import Fleet
from clikae.system import projects
from clikae.usage import database, sums
from clikae.usage.database import QUARTER_MS
from clikae.usage.prices import Prices
from clikae.usage.sums import Part, Sum
from clikae.usage.tank_names import Payer, TankChanges

PERIODS = ("day", "week", "month")
GROUPINGS = (*PERIODS, "tank", "engine", "project", "session", "model")
_LOCAL_DAY = f"date(quarter * {QUARTER_MS // 1000}, 'unixepoch', 'localtime')"


class Scope(NamedTuple):
    """Which usage is wanted."""

    since: float | None = None
    until: float | None = None
    tanks: Sequence[Payer] | None = None
    engine: str | None = None
    project: str | None = None  # any directory of it


class SessionName(NamedTuple):
    """A session that tokens were spent in, itself or through its subagents."""

    engine: str
    id: str


class Table(NamedTuple):
    """A sum for each group. A group has a value for each grouping, or None if that is not known."""

    rows: dict[tuple[Any, ...], Sum]
    total: Sum


class History:
    """One reading of the usage history."""

    def __init__(self, fleet: Fleet, history: sqlite3.Connection, prices: Prices) -> None:
        self._history = history
        self._prices = prices
        changes = TankChanges(fleet.store)
        present = {tank.key for tank in fleet.ai_tanks}
        self._payers: dict[int, Payer] = {}
        for key, name, changes_before in history.execute("SELECT * FROM tanks"):
            payer = changes.payer(name, changes_before)
            # Something other than clikae may have removed it.
            self._payers[key] = payer if payer.key in present else payer._replace(is_removed=True)

    def removed_tanks(self) -> list[Payer]:
        return sorted({payer for payer in self._payers.values() if payer.is_removed})

    def table(self, by: Sequence[str], scope: Scope) -> Table:
        needs_day = any(grouping in PERIODS for grouping in by)
        needs_tank = "tank" in by or scope.tanks is not None
        needs_session = bool(
            {"engine", "project", "session"} & set(by) or scope.engine or scope.project
        )
        # Each column that is left out makes the rows fewer, and so the answer quicker.
        columns = [
            _LOCAL_DAY if needs_day else "NULL",
            "tank" if needs_tank else "NULL",
            "session" if needs_session else "NULL",
        ]
        is_wanted = self._test_for(scope)
        labellers = [self._labeller(grouping) for grouping in by]
        rows: dict[tuple[Any, ...], Sum] = defaultdict(Sum)
        total = Sum()
        for part in sums.parts_between(
            self._history, self._prices, columns, scope.since, scope.until
        ):
            if is_wanted(*part.values[1:]):
                rows[tuple([label(part) for label in labellers])].add(part)
                total.add(part)
        return Table(dict(rows), total)

    @cached_property
    def _sessions(self) -> dict[int, tuple[SessionName, str | None]]:
        """For each session, the one that it is counted under, and that one's project."""
        query = """SELECT own.key, own.engine, own.top, ifnull(top.project, own.project)
            FROM sessions AS own
            LEFT JOIN sessions AS top ON top.id = own.top AND top.engine = own.engine"""
        return {
            key: (SessionName(engine, top), project)
            for key, engine, top, project in self._history.execute(query)
        }

    def _test_for(self, scope: Scope) -> Callable[[int, int], bool]:
        @cache
        def is_of_project(project: str | None) -> bool:
            return project is not None and projects.is_of_project(project, scope.project or "")

        def is_wanted(tank: int, session: int) -> bool:
            if scope.tanks is not None and self._payers.get(tank) not in scope.tanks:
                return False
            if scope.engine and self._sessions[session][0].engine != scope.engine:
                return False
            return not scope.project or is_of_project(self._sessions[session][1])

        return is_wanted

    def _labeller(self, grouping: str) -> Callable[[Part], object]:
        labellers: dict[str, Callable[[Part], object]] = {
            "day": lambda part: part.values[0],
            "week": lambda part: _monday_of(part.values[0]),
            "month": lambda part: part.values[0][:7],
            "tank": lambda part: self._payers.get(part.values[1]),
            "engine": lambda part: self._sessions[part.values[2]][0].engine,
            "session": lambda part: self._sessions[part.values[2]][0],
            "project": lambda part: self._sessions[part.values[2]][1],
            "model": lambda part: part.model,
        }
        return labellers[grouping]


def _monday_of(day: str) -> str:
    parsed = date.fromisoformat(day)
    return str(parsed - timedelta(parsed.weekday()))


@contextmanager
def open_history(fleet: Fleet) -> Iterator[History]:
    prices = Prices(fleet)
    with database.viewed(fleet.store) as connection:
        yield History(fleet, connection, prices)
    prices.save()
