"""Which sessions are open right now, whoever started them."""

from __future__ import annotations

from collections.abc import Iterable

from clikae.adapters.abilities import PRESENCE
from clikae.model.live import Presence
from clikae.model.tank import Tank


def open_sessions(tanks: Iterable[Tank]) -> list[Presence]:
    return [
        found
        for tank in tanks
        if (adapter := PRESENCE.of(tank.engine))
        for found in adapter.open_sessions(tank)
    ]


def find_open(tanks: Iterable[Tank], session_id: str) -> Presence | None:
    return next((found for found in open_sessions(tanks) if found.session_id == session_id), None)


def whereabouts(presence: Presence) -> str:
    return presence.tank.key + (f" (process {presence.pid})" if presence.pid else "")
