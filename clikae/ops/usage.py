"""Reporting where the tokens went."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES, engine_named
from clikae.model import formatting, times
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.sessions.index import Index
from clikae.sessions.progress import open_index
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message
from clikae.usage import database
from clikae.usage.report import GROUPINGS, PERIODS, History, Scope, Table, open_history
from clikae.usage.sums import Sum
from clikae.usage.tank_names import Payer

if TYPE_CHECKING:
    from clikae.ops.results import UsageResult


class UsageRequest(NamedTuple):
    """The user's choices, as they were typed."""

    by: Sequence[str] = ()
    since: str | None = None
    until: str | None = None
    tank: str | None = None
    engine: str | None = None
    project: str | None = None


class Report(NamedTuple):
    """Usage in groups. Periods come oldest first, and all else dearest first."""

    by: Sequence[str]
    rows: list[tuple[tuple[Any, ...], Sum]]
    total: Sum
    titles: dict[tuple[str, str], str]  # by engine and id
    skipped: int = 0  # records whose counts could not be believed
    scope: Scope = Scope()

    def rows_as_json(self) -> list[Record]:
        return [
            self._labels(group) | sum_json(found) | {"unpriced": sorted(found.unpriced)}
            for group, found in self.rows
        ]

    def as_json(self) -> UsageResult:
        return {
            "rows": self.rows_as_json(),
            "total": sum_json(self.total),
            "unpriced": sorted(self.total.unpriced),
            "skipped": self.skipped,
        }

    def _labels(self, group: tuple[Any, ...]) -> Record:
        labels: Record = {}
        for grouping, value in zip(self.by, group, strict=True):
            if grouping == "tank":
                labels["tank"] = value and value.key
                labels["removed"] = value is not None and value.is_removed
            elif grouping == "session":
                labels["session"] = value.id
                labels["title"] = self.titles.get(value)
            else:
                labels[grouping] = value
        return labels


def groupings_of(request: UsageRequest) -> list[str]:
    by = list(dict.fromkeys(word.strip().lower() for word in request.by)) or ["day"]
    for grouping in by:
        if grouping not in GROUPINGS:
            raise CodedError("unknown_grouping", grouping=grouping, groupings=", ".join(GROUPINGS))
    return by


def report(fleet: Fleet, request: UsageRequest) -> Report:
    by = groupings_of(request)
    scope = scope_of(fleet, request)
    index = counted_index(fleet)
    with open_history(fleet) as history:
        if request.tank is not None:
            scope = scope._replace(tanks=_payers_named(fleet, history, request.tank, scope.engine))
        table = history.table(by, scope)
    titles = titles_of(index) if "session" in by else {}
    return Report(by, in_order(by, table), table.total, titles, report_skipped(index, scope), scope)


def titles_of(index: Index) -> dict[tuple[str, str], str]:
    """The title of each session that is still there, or that the user gave a name."""
    names = {session: mark.name for session, mark in index.marks.items() if mark.name}
    return names | index.titles_by_id()


def count_before_deleting(fleet: Fleet) -> None:
    """Bring the history up to date. If it cannot be, say so: the trash still has the sessions."""
    index = open_index(fleet)
    index.update()
    if index.counting_problem:
        fleet.context.reporter.warn(
            Message("not_counted_before_deleting", counting_problem=index.counting_problem)
        )


def scope_of(fleet: Fleet, request: UsageRequest) -> Scope:
    engine = None
    if request.engine is not None:
        named = engine_named(request.engine)
        _require_counted(named)
        engine = named.name
    since = None if request.since is None else times.start_of(request.since)
    until = None if request.until is None else times.end_of(request.until)
    if since is not None and until is not None and until <= since:
        raise CodedError("until_before_since", until=request.until, since=request.since)
    project = None if request.project is None else fleet.context.project_directory(request.project)
    return Scope(since, until, None, engine, project)


def _require_counted(engine: Engine) -> None:
    engine.require_ai()
    if not engine.sessions.records_tokens:
        raise CodedError("records_no_tokens", name=engine.name)


def tanks_named(fleet: Fleet, word: str, engine: str | None) -> list[Tank]:
    """The tanks with that name whose engines record their tokens."""
    named = fleet.ai_tanks_named(word, engine)
    counted = [
        tank
        for tank in named
        if ENGINES[tank.engine].is_ai and ENGINES[tank.engine].sessions.records_tokens
    ]
    if not counted:
        _require_counted(ENGINES[named[0].engine])
    return counted


def _payers_named(fleet: Fleet, history: History, word: str, engine: str | None) -> list[Payer]:
    """The tanks with that name, or if there is none now, those that had it and were removed."""
    try:
        return [Payer(tank.key) for tank in tanks_named(fleet, word, engine)]
    except ClikaeError:
        removed = [
            payer
            for payer in history.removed_tanks()
            if word in (payer.key, payer.key.partition("/")[2])
        ]
        if not removed:
            raise
        return removed


def counted_index(fleet: Fleet) -> Index:
    index = open_index(fleet)
    index.update()
    problem = index.counting_problem
    if problem:
        with database.viewed(fleet.store):  # if it cannot even be read, that is the error
            index.warn(Message("latest_not_counted", problem=problem))
    return index


def report_skipped(index: Index, scope: Scope) -> int:
    found = [
        (count, path)
        for tank, path, count in index.bad_counts()
        if scope.engine in (None, tank.partition("/")[0])
        and (scope.tanks is None or Payer(tank) in scope.tanks)
    ]
    skipped = sum(count for count, _ in found)
    if skipped:
        records = formatting.count(skipped, "record")
        path = formatting.place(max(found)[1])
        index.warn(
            Message(
                "bad_counts_skipped",
                records=records,
                files=formatting.count(len(found), "file"),
                path=path,
            )
        )
    return skipped


def in_order(by: Sequence[str], table: Table) -> list[tuple[tuple[Any, ...], Sum]]:
    """By each grouping in turn: a period by its date, and any other by what it has cost in all."""
    weights: dict[tuple[Any, ...], tuple[float, int]] = {}
    for group, found in table.rows.items():
        for depth in range(1, len(by) + 1):
            cost, tokens = weights.get(group[:depth], (0, 0))
            weights[group[:depth]] = (cost - (found.cost or 0), tokens - found.tokens)

    def place(row: tuple[tuple[Any, ...], Sum]) -> list[object]:
        group = row[0]
        return [
            value if grouping in PERIODS else (weights[group[:depth]], str(value))
            for depth, (grouping, value) in enumerate(zip(by, group, strict=True), 1)
        ]

    return sorted(table.rows.items(), key=place)


def sum_json(found: Sum) -> Record:
    return {
        "requests": found.requests,
        "input": found.input,
        "output": found.output,
        "cache_read": found.cache_read,
        "cache_write": found.cache_write,
        "cost": found.cost,
    }
