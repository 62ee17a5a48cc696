"""The functions that `clikae.__all__` offers. Each returns what its command prints with `--json`."""

from __future__ import annotations

import warnings
from typing import Any

from clikae.agents import client
from clikae.agents.client import Agent as Agent
from clikae.fuel import read
from clikae.lab.origins import origin_of
from clikae.mail import file_transport
from clikae.model import json_output
from clikae.model.agent import Reply as Reply
from clikae.model.agent import Request as Request
from clikae.sessions import listing
from clikae.sessions.index import Index, conversation_of
from clikae.sessions.query import terms_of
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.store.store import Store
from clikae.store.this_process import context_of_this_process
from clikae.text.errors import ClikaeError as ClikaeError


def _fleet() -> Fleet:
    if (store := Store(context_of_this_process())).journal.exists():
        from clikae.store.transaction import recover

        recover(store)
    return Fleet(context_of_this_process())


def _index(fleet: Fleet) -> Index:
    return Index(fleet, warn=lambda message: warnings.warn(message, RuntimeWarning, stacklevel=1))


def list_tanks() -> list[dict[str, Any]]:
    """Every tank, as in `clikae tanks --json`."""
    return [json_output.tank_json(tank, account_of(tank)) for tank in _fleet().by_name]


def read_fuel() -> list[dict[str, Any]]:
    """A reading for every AI tank, in burn order, as in `clikae fuel --json`."""
    return [json_output.reading_json(reading) for reading in read.read_fuel(_fleet())]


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
        _index(fleet).sessions(listing.wanted(fleet, terms_of(query), cwd, engine, tank, since), limit)
    )


def read_session(session_id: str) -> dict[str, Any]:
    """One session's steps, as in `clikae show ID --json`. It takes an id, or a row's `ref`."""
    session = _index(fleet := _fleet()).by_id(session_id)
    origin = origin_of(fleet.store, session.id)
    return json_output.conversation_json(session, conversation_of(session).steps) | {"origin": origin}


def list_agents() -> list[dict[str, Any]]:
    """Every agent that has not been stopped, as in `clikae agent ps --json`."""
    return [agent.status() for agent in client.listed()]


def send_mail(to: str, text: str, *, quiet: bool = False, sender: str | None = None) -> dict[str, Any]:
    """As in `clikae mail send --json`. `sender` is its `--as`."""
    return dict(file_transport.act(context_of_this_process(), "send", sender, to=to, text=text, quiet=quiet))


def read_mail(name: str | None = None, *, peek: bool = False) -> list[dict[str, Any]]:
    """Unread mail, as in `clikae mail read --json`. `name` is its `--as`."""
    return list(file_transport.act(context_of_this_process(), "read", name, peek=peek))
