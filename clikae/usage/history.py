"""Adding responses to the usage history, each once.

A *round* lasts until every tank has been read. Within a round, the claim with the highest rank
wins, and equal claims for different tanks leave the payer unknown. Once its round is over, a
response keeps its payer: no other tank had it then, so any that has it later holds a copy. The
exceptions are an unknown payer, and a claim below zero, which says that it may be a copy itself.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from clikae.model.plain_text import encodable
from clikae.model.usage import Response
from clikae.store import origins
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import log, projects
from clikae.text.errors import UnreadableError
from clikae.usage import database
from clikae.usage.batch import Batch, Figures, Kind, packed, unpacked
from clikae.usage.payers import Payers
from clikae.usage.tank_names import Payer, TankChanges

_UNKNOWN_TANK = 0
_HIGHEST_RANK = 10**6
_ROWS_AT_ONCE = 40  # in one statement, which is a third quicker than one for each


class _Row(NamedTuple):
    """A row of the table of responses."""

    session: int
    tank: int
    rank: int
    round: int
    model: int
    at: int
    key: int
    requests: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int


_FIRST_FIGURE = _Row._fields.index("at")


def add(fleet: Fleet, batches: Iterable[Batch], *, ends_round: bool) -> int:
    """Add the responses that are new, in one transaction. Returns how many rounds are over."""
    with database.opened(fleet.store) as history:
        # Read the tanks again: one may have been renamed since the sessions were listed.
        writer = _Writer(fleet.reloaded(), history)
        for batch in batches:
            writer.add(batch)
        writer.update_totals()
        history.execute("UPDATE rounds SET finished = finished + ?", [ends_round])
        return database.finished_rounds(history)


def note_paid_elsewhere(fleet: Fleet, responses: Iterable[Response]) -> None:
    """Keep responses that were carried in from another machine from ever counting on this one.

    Any that the history has already stay as they are: they were made here, and have come back.
    """
    source = (0, database.ELSEWHERE, _HIGHEST_RANK, 0, 0)
    found = unpacked(packed(responses)).values()
    rows = [source + figures for figures in chain.from_iterable(found)]
    with database.opened(fleet.store) as history:
        insert = f"INSERT OR IGNORE INTO responses VALUES ({_places(len(_Row._fields))})"
        history.executemany(insert, rows)


class _Writer:
    """One transaction's additions to the history."""

    def __init__(self, fleet: Fleet, history: sqlite3.Connection) -> None:
        self._store = fleet.store
        self._history = history
        self._payers = Payers(fleet)
        self._tank_changes = TankChanges(fleet.store)
        self._tank_keys = {
            self._tank_changes.payer(name, changes_before): key
            for key, name, changes_before in history.execute("SELECT * FROM tanks")
        }
        self._round = database.finished_rounds(history) + 1
        self._changed_quarters: set[int] = set()
        self._model_keys = {
            (name, variant): key for key, name, variant in history.execute("SELECT * FROM models")
        }
        self._project_of = cache(projects.project_of)

    def add(self, batch: Batch) -> None:
        session = self._session_key(batch)
        for kind in batch.responses:
            model = self._model_key(kind)
            for claim, claimed in self._payers.claims(batch, kind):
                source = (session, self._tank_key(claim.tank), claim.rank, self._round, model)
                responses = list(claimed)
                for start in range(0, len(responses), _ROWS_AT_ONCE):
                    self._insert(source, responses[start : start + _ROWS_AT_ONCE], kind)

    def update_totals(self) -> None:
        for quarter in self._changed_quarters:
            self._history.execute("DELETE FROM totals WHERE quarter = ?", [quarter])
            times = [quarter * database.QUARTER_MS, (quarter + 1) * database.QUARTER_MS]
            self._history.execute(f"INSERT INTO totals {database.TOTALS_BETWEEN}", times)

    def _insert(self, source: tuple[int, ...], responses: Sequence[Figures], kind: Kind) -> None:
        """`source` has the columns that they share, which come first in a row."""
        values = ", ".join(["(?, ?, ?, ?, ?, ?, ?, ?)"] * len(responses))
        insert = f"INSERT OR IGNORE INTO responses SELECT ?, ?, ?, ?, ?, * FROM (VALUES {values})"
        added = self._history.execute(insert, [*source, *chain.from_iterable(responses)]).rowcount
        if added:
            self._changed_quarters.update(
                [figures[0] // database.QUARTER_MS for figures in responses]
            )
        if added < len(responses):
            self._merge_with_known(
                [_Row._make(source + figures) for figures in responses], bool(kind.variant)
            )

    def _merge_with_known(self, rows: Sequence[_Row], has_variant: bool) -> None:
        found = {row.key: row for row in rows}
        query = f"SELECT * FROM responses WHERE key IN ({_places(len(found))})"
        for known in map(_Row._make, self._history.execute(query, list(found)).fetchall()):
            again = found[known.key]
            merged = _merged(known, again)
            if has_variant:  # a response's first records may not show it
                merged = merged._replace(model=again.model)
            if merged != known:
                self._history.execute(
                    f"REPLACE INTO responses VALUES ({_places(len(merged))})", merged
                )
                self._changed_quarters.update(
                    at // database.QUARTER_MS for at in (known.at, merged.at)
                )

    def _tank_key(self, name: str | None) -> int:
        """A tank keeps its key through a rename."""
        if name is None:
            return _UNKNOWN_TANK
        payer = Payer(name)
        if payer not in self._tank_keys:
            self._tank_keys[payer] = self._new_row("tanks", name, len(self._tank_changes))
        return int(self._tank_keys[payer])

    def _model_key(self, kind: Kind) -> int:
        model = (kind.model, kind.variant)
        if model not in self._model_keys:
            self._model_keys[model] = self._new_row("models", *model)
        return int(self._model_keys[model])

    def _new_row(self, table: str, *values: object) -> int:
        """Returns its key."""
        insert = f"INSERT INTO {table} VALUES (NULL, {_places(len(values))})"
        return self._history.execute(insert, values).lastrowid or 0

    def _session_key(self, batch: Batch) -> int:
        history = self._history
        engine = batch.tank.partition("/")[0]
        query = "SELECT key, top FROM sessions WHERE id = ? AND engine = ?"
        known = history.execute(query, [batch.session, engine]).fetchone()
        if known:
            return int(known[0])
        top = batch.session
        if batch.parent:
            # Subagents are read in any order, so this one's parent, or its own, may come later.
            parent = history.execute(query, [batch.parent, engine]).fetchone()
            top = parent[1] if parent else batch.parent
            update = "UPDATE sessions SET top = ? WHERE top = ? AND engine = ?"
            history.execute(update, [top, batch.session, engine])
        directory = batch.cwd
        if self._payers.has_branches:
            directory = _project_copied_for(self._store, batch.session) or directory
        project = directory and encodable(self._project_of(directory))
        return self._new_row("sessions", engine, batch.session, top, project)


def _places(count: int) -> str:
    return ", ".join("?" * count)


def _project_copied_for(store: Store, session: str) -> str | None:
    """A replay works in a copy of a project, and its tokens are that project's."""
    with log.ignoring(UnreadableError):
        copied = origins.way_back(store, session)
        return copied.new if copied else None
    return None


def _merged(known: _Row, again: _Row) -> _Row:
    """A response that was found twice: the better claim, with the largest of each figure."""
    is_open = known.round == again.round or known.tank == _UNKNOWN_TANK or known.rank < 0
    better = known
    if is_open and again.rank > known.rank:
        better = again
    elif known.round == again.round and again.rank == known.rank and again.tank != known.tank:
        better = known._replace(tank=_UNKNOWN_TANK)
    if known[_FIRST_FIGURE:] == again[_FIRST_FIGURE:]:  # as nearly always
        return better
    written = max(row.cache_write + row.cache_write_1h for row in (known, again))
    for_an_hour = max(known.cache_write_1h, again.cache_write_1h)
    return better._replace(
        at=min(known.at, again.at),
        requests=max(known.requests, again.requests),
        input=max(known.input, again.input),
        output=max(known.output, again.output),
        cache_read=max(known.cache_read, again.cache_read),
        cache_write=written - for_an_hour,
        cache_write_1h=for_an_hour,
    )
