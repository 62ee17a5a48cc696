"""Adding up the usage history, with its cost."""

from __future__ import annotations

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from clikae.model.fuel import DAY
from clikae.store.fleet import Fleet
from clikae.usage import database
from clikae.usage.database import QUARTER_MS
from clikae.usage.prices import Prices

UNNAMED_MODEL = "unknown"
_QUARTERS_IN_A_DAY = DAY * 1000 // QUARTER_MS
_LAST_QUARTER = 2**40
_FOR_PRICES = f"model, longer_than, quarter / {_QUARTERS_IN_A_DAY}"


class Sum:
    """Some requests, their tokens and their cost."""

    def __init__(self) -> None:
        self.requests = 0
        self.input = 0
        self.output = 0
        self.cache_read = 0
        self.cache_write = 0
        self.unpriced: set[str] = set()  # the models whose tokens the cost leaves out
        self._cost: float | None = None

    @property
    def cost(self) -> float | None:
        """In dollars. None if all of it is unpriced."""
        if self._cost is None and self.unpriced:
            return None
        return round(self._cost or 0.0, 8)

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    def include(self, other: Sum) -> None:
        figures = (
            other.requests,
            other.input,
            other.output,
            other.cache_read,
            other.cache_write,
            0,
        )
        self._add(figures, other._cost)
        self.unpriced |= other.unpriced

    @classmethod
    def of(cls, figures: Sequence[int], cost: float | None, unpriced: Collection[str]) -> Sum:
        """`figures` are the requests, the input, the output, and the cache's reads and writes."""
        found = cls()
        found._add([*figures, 0], cost)
        found.unpriced.update(unpriced)
        return found

    def add(self, part: Part) -> None:
        self._add(part.figures, part.cost)
        if part.cost is None:
            self.unpriced.add(part.model)

    def _add(self, figures: Sequence[int], cost: float | None) -> None:
        requests, sent, received, read, written, written_for_an_hour = figures
        self.requests += requests
        self.input += sent
        self.output += received
        self.cache_read += read
        self.cache_write += written + written_for_an_hour
        if cost is not None:
            self._cost = (self._cost or 0) + cost


class Part(NamedTuple):
    """Requests that all have one price, and the same values in the columns that were asked for."""

    values: Sequence[Any]
    model: str
    figures: Sequence[int]  # the requests, and then each kind of token
    cost: float | None


def parts_between(
    history: sqlite3.Connection,
    prices: Prices,
    columns: Sequence[str],
    since: float | None,
    until: float | None,
) -> Iterator[Part]:
    """The usage from one time until another. `columns` are SQL over the table of totals."""
    start = 0 if since is None else max(0, math.ceil(since * 1000))
    end = _LAST_QUARTER * QUARTER_MS if until is None else math.ceil(until * 1000)
    first = -(-start // QUARTER_MS)
    last = max(first, end // QUARTER_MS)
    rows = "SELECT * FROM totals WHERE quarter >= ? AND quarter < ?"
    values = [first, last]
    # A quarter of an hour that is only partly inside is added up from its responses.
    for edge in ((start, min(end, first * QUARTER_MS)), (last * QUARTER_MS, end)):
        if edge[0] < edge[1]:
            rows += f" UNION ALL {database.TOTALS_BETWEEN}"
            values += edge
    return _parts(history, prices, columns, f"({rows})", values)


def costs_of(fleet: Fleet, sessions: Collection[tuple[str, str]]) -> dict[Hashable, float | None]:
    """The cost of each of these sessions, with its subagents. Each is an engine and an id."""
    if not (sessions and database.exists(fleet.store)):
        return {}
    prices = Prices(fleet)
    rows = """sessions JOIN totals ON totals.session = sessions.key
        WHERE top IN (SELECT value FROM json_each(?))"""
    ids = json.dumps([session_id for _, session_id in sessions])
    sums: dict[Hashable, Sum] = defaultdict(Sum)
    with database.viewed(fleet.store) as history:
        for part in _parts(history, prices, ["engine", "top"], rows, [ids]):
            sums[part.values].add(part)
    prices.save()
    return {session: found.cost for session, found in sums.items()}


def _parts(
    history: sqlite3.Connection,
    prices: Prices,
    columns: Sequence[str],
    rows: str,
    values: Sequence[object],
) -> Iterator[Part]:
    models = {
        key: (name, variant) for key, name, variant in history.execute("SELECT * FROM models")
    }
    groups = ", ".join([*columns, _FOR_PRICES])
    count = len(columns)
    for row in history.execute(
        f"SELECT {groups}, {database.SUMS} FROM {rows} GROUP BY {groups}", values
    ):
        model, longer_than, day = row[count : count + 3]
        name, variant = models[model]
        figures = row[count + 3 :]
        cost = prices.cost(name, variant, longer_than, day, figures[1:])
        yield Part(row[:count], name or UNNAMED_MODEL, figures, cost)
