"""Failover for a headless job, which goes through its engine's tanks."""

from __future__ import annotations

import time
from collections.abc import Sequence

from clikae.adapters.registry import ENGINES
from clikae.failover import notifications, policy
from clikae.failover.failover import Failover
from clikae.failover.policy import Outlook
from clikae.fuel import next_tank
from clikae.model import formatting
from clikae.model.fuel import Observation, Reading
from clikae.model.tank import Tank
from clikae.sessions import tank_processes
from clikae.store import global_login
from clikae.store.fleet import Fleet
from clikae.store.logins import on_one_account
from clikae.text.message import Message

_BUSY_POLL_SECONDS = 1


class JobFailover(Failover):
    """Picks a job's next tank. It remembers which have stopped the job, and which are busy."""

    def __init__(
        self,
        fleet: Fleet,
        tank: Tank,
        directories: Sequence[str],
        *,
        reroutes: bool,
        allow_active: bool,
    ) -> None:
        def can_take(other: Tank) -> bool:
            return reroutes and other.engine == self.tank.engine

        super().__init__(fleet, tank, directories, can_take=can_take)
        self._allow_active = allow_active
        self._signed_out: set[str] = set()
        self._limits: dict[Tank, float | None] = {}  # each tank that ran dry, and its reset
        self._retry_times: dict[Tank, float] = {}
        self.busy: list[str] = []  # as of the last look: tanks with fuel that were in use

    def reload(self) -> None:
        """What it remembers of a tank follows that tank through a rename."""
        super().reload()
        find = self.fleet.find_again
        self._limits = {find(tank) or tank: reset for tank, reset in self._limits.items()}
        self._retry_times = {find(tank) or tank: at for tank, at in self._retry_times.items()}

    def mark_dry(self, resets_at: float | None) -> None:
        """One model's limit only makes a tank low, but it has stopped this job on that account."""
        limit = Observation("limit", time.time(), "run", resets_at=resets_at)
        notifications.limit_hit(self.fleet, self.tank, limit, self.session and self.session.id)
        self._limits[self.tank] = resets_at
        self._retry_times.pop(self.tank, None)

    def mark_signed_out(self) -> None:
        self._signed_out.add(self.tank.key)

    def next_free(self) -> Tank | None:
        """The next tank that has fuel and is not in use."""
        outlook = self.look()
        self.busy = []
        for reading in self._in_turn(outlook):
            tank = reading.tank
            if tank.key in self._signed_out or self._limit_of(tank):
                outlook.passed_over[tank.key] = "stopped_this_job"
            elif self._is_busy(tank):
                outlook.passed_over[tank.key] = "in_use"
                self.busy.append(tank.key)
            else:
                self.record("move", outlook, target=tank.key)
                return tank
        self.record("no tank can take over", outlook)
        return None

    def _in_turn(self, outlook: Outlook) -> list[Reading]:
        """The tanks that may have fuel. A burn order is followed even through the low ones."""
        chooser = self.chooser()
        others = next_tank.following(outlook.readings, self.tank)
        if not chooser.by_order:
            return chooser.best_first(others)
        usable = [reading for reading in others if not chooser.obstacle(reading)]
        return sorted(usable, key=lambda reading: reading.is_billed)

    def first_back(self) -> tuple[float, Tank] | None:
        """The dry tank whose limit ends first, and when to try it."""
        readings = self.look().readings
        own = [reading for reading in readings if reading.tank.key == self.tank.key]
        times = []
        for reading in [*own, *next_tank.following(readings, self.tank)]:
            retry_at = self._retry_time(reading)
            if retry_at and (reading in own or not self._is_busy(reading.tank)):
                times.append((retry_at, reading.tank))
        return min(times, key=lambda pair: pair[0], default=None)

    def wait_for_any(self) -> Tank | None:
        """Wait for the first tank that comes back or comes free. None if none is expected to."""
        announced: set[str] = set()
        while True:
            free = self.next_free()
            if free:
                return free
            back = self.first_back()
            if back and time.time() >= back[0]:
                self._forget_limit(back[1])
                return back[1]
            if self.busy:
                notice = Message("waiting_for_busy", tanks=", ".join(self.busy))
                key = "busy"
            elif back:
                notice = Message(
                    "job_waiting_until",
                    tank=back[1].key,
                    time=formatting.when(back[0], time.time()),
                )
                key = back[1].key
            else:
                return None
            if key not in announced:
                announced.add(key)
                self.fleet.context.reporter.warn(notice)
            if self.busy:
                time.sleep(_BUSY_POLL_SECONDS)
            elif back:
                self.count_down(back[1], back[0])

    def _retry_time(self, reading: Reading) -> float | None:
        """It is worked out once, since a reading forgets a reset that has passed."""
        tank = reading.tank
        if reading.state == "signed_out":
            return None
        if tank not in self._retry_times:
            stopped = self._limit_of(tank)
            resets_at = self._limits[stopped] if stopped else None
            if resets_at is None and (stopped or reading.state == "dry"):
                resets_at = reading.resets_at
            if resets_at is None:
                return None
            self._retry_times[tank] = policy.wake_time(resets_at, time.time())
        return self._retry_times[tank]

    def _limit_of(self, tank: Tank) -> Tank | None:
        """The tank on which this one's account ran dry during the job, if it did."""
        return next((dry for dry in self._limits if on_one_account(dry, tank)), None)

    def _forget_limit(self, tank: Tank) -> None:
        self._limits = {
            dry: reset for dry, reset in self._limits.items() if not on_one_account(dry, tank)
        }
        self._retry_times.clear()

    def _is_busy(self, tank: Tank) -> bool:
        engine = ENGINES[tank.engine]
        if engine.machine_wide:  # a switch would be refused
            return bool(global_login.running(engine))
        return not self._allow_active and tank_processes.in_use(tank)
