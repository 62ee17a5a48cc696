"""From a user's options to a filter, and from the sessions found to their JSON."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.adapters.registry import ENGINES, engine_named
from clikae.model import json_output, times
from clikae.model.json_access import Record
from clikae.model.open_session import OpenSession
from clikae.model.session import Session
from clikae.sessions import live
from clikae.sessions.index import Filter
from clikae.sessions.query import Query
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, explained


def wanted(
    fleet: Fleet,
    query: Query,
    cwd: str | None,
    engine: str | None,
    tank: str | None,
    since: str | None,
    *,
    is_project: bool = False,
    is_lab: bool = False,
) -> Filter:
    if engine is not None:
        engine = engine_named(engine).name
        ENGINES[engine].require_ai()
    keys = [] if tank is None else [one.key for one in fleet.ai_tanks_named(tank, engine)]
    start = None if since is None else times.start_of(since)
    return Filter(query, cwd, engine, keys, start, lab=is_lab, project=is_project)


def where_open(found: Sequence[Session]) -> list[OpenSession | None]:
    """For each session, where it is open."""
    by_id: dict[str | None, list[OpenSession]] = {}
    for open_session in live.visible_sessions(list({session.tank for session in found})):
        by_id.setdefault(open_session.session_id, []).append(open_session)
    return [
        next(
            (
                open_session
                for open_session in by_id.get(session.id, ())
                if session.is_open_as(open_session)
            ),
            None,
        )
        for session in found
    ]


def costs_of(fleet: Fleet, found: Sequence[Session]) -> list[float | None]:
    """Each session's estimated price, with its subagents. None if none is on record."""
    from clikae.usage import sums

    try:
        costs = sums.costs_of(fleet, {(session.tank.engine, session.id) for session in found})
    except (ClikaeError, OSError) as error:  # the sessions are still worth listing
        fleet.context.reporter.warn(str(explained(error)))
        costs = {}
    return [costs.get((session.tank.engine, session.id)) for session in found]


def as_json(fleet: Fleet, found: Sequence[Session]) -> list[Record]:
    rows = zip(found, where_open(found), costs_of(fleet, found), strict=True)
    return [json_output.session_json(*row) for row in rows]
