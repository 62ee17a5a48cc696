"""How much fuel each tank has."""

from __future__ import annotations

import time
from collections.abc import Sequence

from clikae.fleet import evidence
from clikae.fleet.logins import read_login
from clikae.fleet.tanks import Fleet
from clikae.fleet.verdict import judge
from clikae.model.fuel import Reading
from clikae.model.tank import Tank


def read_fuel(fleet: Fleet, tanks: Sequence[Tank] | None = None) -> list[Reading]:
    """A reading for each of these tanks; by default, for every AI tank in burn order."""
    now = time.time()
    tanks = fleet.ai_tanks if tanks is None else tanks
    engines = {tank.engine for tank in tanks}
    problems: dict[Tank, list[str]] = {tank: [] for tank in fleet.tanks if tank.engine in engines}
    logins = {tank: read_login(tank, found) for tank, found in problems.items()}

    # An unknown account matches no other.
    accounts = {tank: (tank.engine, login.account.identity or tank) for tank, login in logins.items()}
    twins = {tank: [t for t in accounts if t != tank and accounts[t] == accounts[tank]] for tank in tanks}
    seen = {
        tank: evidence.gather(fleet.store, tank, logins[tank], now, problems[tank])
        for tank in {*tanks, *(twin for group in twins.values() for twin in group)}
    }

    def reading(tank: Tank) -> Reading:
        shared = [one._replace(source=f"{one.source} of {twin.key}") for twin in twins[tank] for one in seen[twin]]
        verdict = judge(tank, logins[tank], seen[tank], shared, now)
        return verdict._replace(twins=tuple(twin.key for twin in twins[tank]), problems=tuple(problems[tank]))

    return [reading(tank) for tank in tanks]
