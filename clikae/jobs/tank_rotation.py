"""Which tank a burn goes to next."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.failover import policy
from clikae.fuel import next_tank
from clikae.fuel.read import read_fuel
from clikae.jobs.run import Verdict
from clikae.model.fuel import Reading
from clikae.model.tank import Tank
from clikae.sessions import tank_processes
from clikae.store import bindings, global_login
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of


class TankRotation:
    def __init__(self, first: Tank, to: Tank | None, allow_active: bool, folders: Sequence[Path]) -> None:
        self._folders = folders
        self._current, self._to, self._allow_active = first, to, allow_active
        self.in_use: set[str] = set()
        self._struck: dict[Tank, Verdict] = {}

    def mark_unusable(self, tank: Tank, verdict: Verdict) -> None:
        self._current, self._struck[tank] = tank, verdict

    def restore(self, tank: Tank) -> None:
        self._struck = {one: verdict for one, verdict in self._struck.items() if not _one_account(one, tank)}

    def next(self, fleet: Fleet) -> Tank | None:
        if self._to:
            named, self._to = self._to, None
            return named
        for reading in self._ring(fleet):
            tried = reading.tank in self._struck or self._limit_on(reading.tank)
            if not tried and next_tank.may_have_fuel(reading) and self._is_free(reading.tank):
                return reading.tank
        return None

    def first_back(self, fleet: Fleet, reroutes: bool) -> tuple[Tank, float] | None:
        """The dry tank whose limit ends first, and when to try it."""
        now, times = time.time(), []
        for reading in self._ring(fleet):
            limit = self._limit_on(reading.tank)
            resets_at = (limit and limit.resets_at) or ((limit or reading.state == "dry") and reading.resets_at)
            is_current = reading.tank.key == self._current.key
            if (
                resets_at
                and reading.state != "signed_out"
                and (is_current or (reroutes and self._is_free(reading.tank)))
            ):
                # A reset that has passed is a clock out of step, so do not hammer.
                wake = resets_at + policy.WAKE_GRACE_SECONDS if resets_at > now else now + policy.RETRY_SECONDS
                times.append((wake, not is_current, reading.tank))
        return (first[2], first[0]) if (first := min(times, key=lambda one: one[:2], default=None)) else None

    def _ring(self, fleet: Fleet) -> list[Reading]:
        """The engine's tanks in burn order, from the one after the present tank round to that tank itself."""
        tanks = fleet.of(self._current.engine)
        after = tanks.index(self._current) + 1
        offered = [one for one in [*tanks[after:], *tanks[: after - 1]] if not (one.solo or one.standby)]
        readings = read_fuel(fleet, [*([] if self._current.solo else offered), self._current])
        for folder in self._folders:
            readings = bindings.within(fleet, str(folder), readings, self._current)
        return readings

    def _limit_on(self, tank: Tank) -> Verdict | None:
        """The gauge calls one model's limit low, but it has stopped this job on that account."""
        dry = (verdict for one, verdict in self._struck.items() if verdict.outcome == "dry" and _one_account(one, tank))
        return next(dry, None)

    def _is_free(self, tank: Tank) -> bool:
        if ENGINES[tank.engine].machine_wide:  # a switch would be refused
            is_busy = bool(global_login.running(ENGINES[tank.engine]))
        else:
            is_busy = not self._allow_active and tank_processes.in_use(tank)
        self.in_use |= {tank.key} if is_busy else set()
        return not is_busy


def _one_account(one: Tank, other: Tank) -> bool:
    identity = account_of(one).identity
    return one == other or (
        one.engine == other.engine and identity is not None and identity == account_of(other).identity
    )
