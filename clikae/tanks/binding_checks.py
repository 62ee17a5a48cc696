"""`doctor`'s check of the bindings, and of the sessions that are on the wrong side of one."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from functools import cache

from clikae.model.formatting import count, place
from clikae.model.session import Session
from clikae.sessions.filters import Filter
from clikae.sessions.index import Index
from clikae.store import bindings, boundaries
from clikae.store.fleet import Fleet
from clikae.tanks.finding import Finding
from clikae.text.message import Message

_SESSIONS_NAMED = 5


def check(fleet: Fleet) -> Iterator[Finding]:
    for folder in fleet.settings.bindings:
        tanks = bindings.labels(fleet, folder)
        if os.path.isdir(os.path.expanduser(folder)):
            yield Finding(place(folder), Message("is_bound_to", tanks=tanks))
        else:
            yield Finding(
                place(folder),
                Message("bound_but_gone", tanks=tanks),
                Message("unbind_it", folder=shlex.quote(os.path.expanduser(folder))),
            )
    for tank in fleet.ai_tanks:
        for twin in boundaries.unbound_twins(fleet, tank):
            yield Finding(
                twin.key, Message("twin_of_bound", tank=tank.key), Message("bind_the_twin")
            )
    if fleet.settings.bindings:
        yield from _sessions_in_other_tanks(fleet)


def _sessions_in_other_tanks(fleet: Fleet) -> Iterator[Finding]:
    keys_at = cache(lambda cwd: bindings.keys_at(fleet, cwd))
    strays: dict[str, list[Session]] = {}
    for session in Index(fleet).sessions(Filter()):
        bound = keys_at(session.cwd)
        for key in session.copies:
            if bound and key not in bound:
                strays.setdefault(key, []).append(session)
    for key, sessions in strays.items():
        named = [f"{session.id} ({place(session.cwd)})" for session in sessions[:_SESSIONS_NAMED]]
        if len(sessions) > _SESSIONS_NAMED:
            named.append("…")
        yield Finding(
            key,
            Message(
                "holds_bound_sessions",
                sessions=count(len(sessions), "session"),
                named=", ".join(named),
            ),
            Message("carry_strays", key=key),
        )
