"""The API's functions for finding, reading and carrying sessions."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from clikae.api.common import PathLike, consents_from, open_fleet, raises_clikae_errors
from clikae.ops import sessions
from clikae.ops.results import CarryResult, LiveSessionResult, MarkResult
from clikae.sessions import listing
from clikae.sessions.index import conversation_of
from clikae.sessions.progress import open_index
from clikae.sessions.query import parse


@raises_clikae_errors
def find_sessions(
    query: str = "",
    *,
    cwd: PathLike | None = None,
    engine: str | None = None,
    tank: str | None = None,
    since: str | None = None,
    limit: int = 50,
    project: bool = False,
) -> list[dict[str, Any]]:
    """The newest sessions that match, as in `clikae sessions --all --json`.

    The query may have fields, such as `file:tax.py`. `cwd` keeps to one directory, or with
    `project`, to the repository that it is in.
    """
    fleet = open_fleet()
    if project and cwd is None:
        cwd = fleet.context.require_cwd()
    wanted = listing.wanted(
        fleet,
        parse(query),
        None if cwd is None else os.fspath(cwd),
        engine,
        tank,
        since,
        is_project=project,
    )
    return listing.as_json(fleet, open_index(fleet).sessions(wanted, limit))


@raises_clikae_errors
def list_live_sessions() -> list[LiveSessionResult]:
    """The sessions that are open now, as in `clikae ps --json`."""
    from clikae.ops import ps

    return [row.as_json() for row in ps.live_sessions(open_fleet())]


@raises_clikae_errors
def read_session(session_id: str) -> dict[str, Any]:
    """One session's steps, as in `clikae show ID --json`. It takes an id, or a row's `ref`."""
    fleet = open_fleet()
    session = open_index(fleet).by_id(session_id)
    return sessions.conversation_json(fleet, session, conversation_of(session))


@raises_clikae_errors
def mark_session(
    session_id: str, *, name: str | None = None, pinned: bool | None = None
) -> MarkResult:
    """Give a session a title or a pin, as `clikae mark` does. An empty name removes the title."""
    return sessions.mark(open_fleet(), session_id, name, pinned)


@raises_clikae_errors
def carry(
    session_id: str, to: str | None = None, *, full: bool = False, allow: Iterable[str] = ()
) -> CarryResult:
    """Carry a session to the tank `to`, or to the reserve, as `clikae to --no-launch --json`
    does.
    """
    from clikae.ops import carry as carry_op
    from clikae.relay.carry import CarryOptions

    consents = consents_from(allow)
    fleet = open_fleet()
    source, target = carry_op.find_route(fleet, session_id, [] if to is None else [to])
    proposal = carry_op.propose(fleet, source, target, "import" if full else None)
    carried = carry_op.apply(fleet, proposal, consents, CarryOptions("python"))
    for warning in proposal.warnings:
        fleet.context.reporter.warn(warning)
    return carried.as_json()
