"""The functions that `clikae.__all__` offers. Each returns what its command prints with `--json`."""

from __future__ import annotations

from typing import Any

from clikae.fleet import gauge
from clikae.fleet.logins import account_of
from clikae.fleet.store import Store
from clikae.fleet.tanks import Fleet
from clikae.model import shapes
from clikae.model.errors import ClikaeError
from clikae.sessions import listing
from clikae.sessions.index import Index, conversation_of
from clikae.sessions.query import terms_of

__all__ = ["ClikaeError", "find_sessions", "list_tanks", "read_fuel", "read_session"]


def _fleet() -> Fleet:
    if (store := Store()).journal.exists():
        from clikae.fleet.operation import recover

        recover(store)
    return Fleet()


def list_tanks() -> list[dict[str, Any]]:
    """Every tank, as in `clikae tanks --json`."""
    return [shapes.tank_json(tank, account_of(tank)) for tank in _fleet().by_name]


def read_fuel() -> list[dict[str, Any]]:
    """A reading for every AI tank, in burn order, as in `clikae fuel --json`."""
    return [shapes.reading_json(reading) for reading in gauge.read_fuel(_fleet())]


def find_sessions(
    query: str = "",
    *,
    cwd: str | None = None,
    engine: str | None = None,
    tank: str | None = None,
    since: str | None = None,
    limit: int = 50,
) -> list[dict[str, Any]]:
    """The newest sessions that match, as in `clikae sessions --all --json`. `cwd` keeps to one directory."""
    fleet = _fleet()
    return listing.as_json(
        Index(fleet).sessions(listing.wanted(fleet, terms_of(query), cwd, engine, tank, since), limit)
    )


def read_session(session_id: str) -> dict[str, Any]:
    """One session's steps, as in `clikae show ID --json`."""
    session = Index(_fleet()).by_id(session_id)
    return shapes.conversation_json(session, conversation_of(session))
