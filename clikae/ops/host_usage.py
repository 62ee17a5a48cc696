"""Usage on this machine and the user's other ones.

The machines' figures can simply be added. A carry tells the machine that takes a session which
responses were paid for elsewhere, so each is in one history only.
"""

from __future__ import annotations

from itertools import starmap
from typing import Any

from clikae.hosts import arriving, link, places
from clikae.model.host_messages import UsageRow, UsageSearch
from clikae.ops import usage as usage_op
from clikae.ops.host_listings import own_and_theirs
from clikae.ops.usage import Report, UsageRequest
from clikae.store.fleet import Fleet
from clikae.text.message import Message
from clikae.usage.report import PERIODS, SessionName, Table
from clikae.usage.sums import Sum
from clikae.usage.tank_names import Payer


def report(fleet: Fleet, request: UsageRequest) -> Report:
    """Like `usage.report`, with the host as the last grouping."""
    by = usage_op.groupings_of(request)
    scope = usage_op.scope_of(fleet, request)
    place = places.describe(scope.project) if scope.project else None
    search = UsageSearch(by, request.since, request.until, request.tank, request.engine, place)
    asked = link.ask_each(fleet, link.listed(fleet), lambda remote: _ask(remote, search))
    own, others = own_and_theirs(fleet, lambda: usage_op.report(fleet, request), asked)
    own = own or Report(by, [], Sum(), {}, 0, scope)
    rows = {(*group, None): found for group, found in own.rows}
    titles = dict(own.titles)
    for host, theirs in others:
        for group, row in theirs:
            rows[(*group, host)] = Sum.of(row.figures, row.cost, row.unpriced)
            if row.title and "session" in by:
                titles.setdefault(group[by.index("session")], row.title)
    total = Sum()
    for found in rows.values():
        total.include(found)
    by = [*by, "host"]
    return Report(by, usage_op.in_order(by, Table(rows, total)), total, titles, own.skipped, scope)


def _ask(remote: link.Link, search: UsageSearch) -> list[tuple[tuple[Any, ...], UsageRow]]:
    rows = remote.ask("usage", search, list[UsageRow])
    try:
        groups = [tuple(starmap(_value, zip(search.by, row.group, strict=True))) for row in rows]
    except ValueError:
        raise link.nonsense_from(remote.host, Message("no_reply")) from None
    return list(zip(groups, rows, strict=True))


def _value(grouping: str, sent: object) -> object:
    """One of a row's values, in the form that a report has it. ValueError if it is in no form."""
    match grouping, sent:
        case "tank", (str(key), bool(is_removed)):
            return Payer(key, is_removed)
        case "session", (str(engine), str(session_id)):
            return SessionName(engine, session_id)
        case "tank" | "project", None:
            return None
        case _, str() if grouping in (*PERIODS, "engine", "project", "model"):
            return sent
    raise ValueError


def answer(fleet: Fleet, search: UsageSearch) -> list[UsageRow]:
    project = None
    if search.place:
        project = places.find_root(search.place, arriving.known_directories(fleet))
        if project is None:
            return []
    directory = str(project) if project else None
    request = UsageRequest(
        search.by, search.since, search.until, search.tank, search.engine, directory
    )
    found = usage_op.report(fleet, request)
    rows = []
    for group, spent in found.rows:
        figures = (spent.requests, spent.input, spent.output, spent.cache_read, spent.cache_write)
        title = next(filter(None, map(found.titles.get, group)), None)
        rows.append(UsageRow(list(group), figures, spent.cost, sorted(spent.unpriced), title))
    return rows
