"""Choosing a tank for a queued job, at its start and after each limit."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from clikae.adapters.registry import ENGINES
from clikae.fuel import next_tank, spare
from clikae.fuel.next_tank import Chooser
from clikae.fuel.read import read_fuel
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.queued_job import Job, JobRequest, Wait
from clikae.model.tank import Tank
from clikae.relay import tos_notice
from clikae.relay.crossing import Crossing
from clikae.sessions import live
from clikae.store import bindings, boundaries
from clikae.store.fleet import Fleet
from clikae.store.settings import JobSettings
from clikae.system import processes
from clikae.text.message import Message


def allowed_tanks(fleet: Fleet, request: JobRequest) -> list[Tank]:
    """The tanks that a job may run on, whatever their fuel."""
    directories = [request.cwd]
    asker = next((tank for tank in fleet.ai_tanks if tank.key == request.asked_by), None)
    bound = bindings.keys_at(fleet, request.cwd)

    def is_allowed(tank: Tank) -> bool:
        if request.asked_by and (not asker or boundaries.between(fleet, asker, tank, directories)):
            return False
        if request.tank or request.experiment:
            named = request.experiment.tanks if request.experiment else [request.tank]
            is_agreed = "leave_boundary" in request.consents
            is_inside = not boundaries.binding_against(fleet, tank, directories)
            return tank.key in named and (is_inside or is_agreed)
        if boundaries.against_choosing(fleet, tank, directories):
            return False
        engine = ENGINES[tank.engine]
        if engine.machine_wide:  # a switch would change the login in every shell
            return fleet.pinned(engine) == tank and not tank.solo
        return tank.key in bound or tank == asker or next_tank.in_rotation(tank)

    return [tank for tank in fleet.ai_tanks if tank.engine in request.engines and is_allowed(tank)]


class QueueChooser:
    """Hands out tanks to queued jobs, going by one look at the fuel. `running` are those in use."""

    def __init__(self, fleet: Fleet, running: Iterable[Tank]) -> None:
        self._fleet = fleet
        self._now = time.time()
        self._taken = [tank.key for tank in running]
        self._chooser = Chooser(
            by_order=fleet.follows_burn_order,
            is_in_use=self._is_a_persons,
            now=self._now,
            may_bill=False,
        )
        self._allowed: dict[str, list[Tank]] = {}  # many jobs are alike in this
        self.needs_figures: set[Tank] = set()  # for a spare job, as far as `choose` has seen

    @cached_property
    def _settings(self) -> JobSettings:
        """They are read late, since a mistake in them must not keep a job from being stopped."""
        return self._fleet.settings.jobs()

    @cached_property
    def _readings(self) -> dict[str, Reading]:
        return {reading.tank.key: reading for reading in read_fuel(self._fleet)}

    def choose(self, job: Job, source: Tank | None) -> Tank | Wait:
        """Take a tank for a job, whose work so far is on `source`."""
        readings = [self._readings[tank.key] for tank in self._allowed_for(job.request)]
        waits = {one.tank: self._why_wait(job, source, one) for one in readings}
        free = self._chooser.best_first(one for one in readings if waits[one.tank] is None)
        if not free:
            return _summary({tank: wait for tank, wait in waits.items() if wait})

        def rank(reading: Reading) -> tuple[bool, ...]:
            tank = reading.tank
            is_other_engine = source is not None and tank.engine != source.engine
            is_a_persons = len(free) > 1 and self._chooser.is_in_use(tank)
            return reading.is_billed, tank != source, is_other_engine, is_a_persons

        chosen = min(free, key=rank).tank
        self._taken.append(chosen.key)
        return chosen

    def take_others(self, job: Job, first: Tank) -> list[Tank]:
        """Take every other tank that is free for a job, for one that can use several at once."""
        taken = []
        for tank in self._allowed_for(job.request):
            if tank != first and self._why_wait(job, None, self._readings[tank.key]) is None:
                self._taken.append(tank.key)
                taken.append(tank)
        return taken

    def why_stop(self, tank: Tank) -> Message | None:
        """Why a job that is running on a tank must leave it."""
        reading = self._readings.get(tank.key)
        if reading and self._chooser.obstacle(reading) in ("billed", "kept_back"):
            return Message("tank_and_state", tank=tank.key, state=self._state_of(reading))
        return None

    def weekly_reset(self, tank: Tank) -> float | None:
        return spare.weekly_reset(self._readings[tank.key])

    def _allowed_for(self, request: JobRequest) -> list[Tank]:
        key = repr((request.cwd, request.engines, request.tank, request.asked_by, request.consents))
        key += repr(request.experiment)
        if key not in self._allowed:
            self._allowed[key] = allowed_tanks(self._fleet, request)
        return self._allowed[key]

    def _why_wait(self, job: Job, source: Tank | None, reading: Reading) -> Wait | None:
        tank = reading.tank
        if source and tank != source and (reason := self._why_no_carry(job, source, tank)):
            return Wait("tank", reason)
        if source is None and self._needs_the_terms(job, tank):
            return Wait("tank", Message("needs_the_terms"))
        obstacle = self._chooser.obstacle(reading)
        if obstacle:
            is_fuel = obstacle not in ("signed_out", "unreadable")
            resets = [reading.resets_at, *(window.resets_at for window in reading.windows)]
            until = min(filter(None, resets), default=None)
            return Wait("fuel" if is_fuel else "tank", self._state_of(reading), until)
        retry_at = max(job.avoids.get(key, 0) for key in (tank.key, *reading.twins))
        if retry_at > self._now:
            when = formatting.clock(retry_at, self._now)
            return Wait("fuel", Message("stopped_it_until", time=when), retry_at)
        if job.request.spare and (wait := self._why_no_spare(reading)):
            return wait
        if self._is_full(reading):
            return Wait("tank", Message("has_another_job"), is_for_busy_tank=True)
        return None

    def _why_no_carry(self, job: Job, source: Tank, target: Tank) -> str | None:
        directories = [job.request.cwd]
        if boundaries.between(self._fleet, source, target, directories):
            return Message("is_across_a_boundary")
        for consent in Crossing(source, target, directories).consents(self._fleet):
            if consent.kind not in job.request.consents:
                is_terms = consent.kind == "terms"
                return Message("needs_the_terms") if is_terms else Message("is_another_engines")
        return None

    def _needs_the_terms(self, job: Job, target: Tank) -> bool:
        """Whether it would change account unannounced, though it has no session to carry."""
        last = next((tank for tank in self._fleet.ai_tanks if tank.key == job.tank), None)
        if last is None or last == target or "terms" in job.request.consents:
            return False
        return tos_notice.is_due(self._fleet.store, last, target)

    def _why_no_spare(self, reading: Reading) -> Wait | None:
        settings = self._settings
        why = spare.why_no_spare(reading, self._now, settings.spare_hours, settings.spare_percent)
        if why and why.needs_figures:
            self.needs_figures.add(reading.tank)
        return Wait("spare", why.reason, why.until) if why else None

    def _is_full(self, reading: Reading) -> bool:
        """Whether the tank's account runs as many jobs as it may."""
        tank = reading.tank
        jobs_on = Counter(self._taken)
        if ENGINES[tank.engine].machine_wide:
            return any(jobs_on[other.key] for other in self._fleet.of(tank.engine))
        running = sum(jobs_on[key] for key in (tank.key, *reading.twins))
        return running >= self._settings.per_account

    def _is_a_persons(self, tank: Tank) -> bool:
        """Whether the tank's account has a session open that is no job of this runner's."""
        keys = (tank.key, *self._readings[tank.key].twins)
        sessions = live.visible_sessions([self._readings[key].tank for key in keys])
        return any(os.getpid() not in processes.lineage(one.pid)[1:] for one in sessions)

    def _state_of(self, reading: Reading) -> str:
        match self._chooser.obstacle(reading):
            case "dry" if reading.resets_at:
                return Message("is_dry_until", time=formatting.clock(reading.resets_at, self._now))
            case "dry":
                return Message("is_dry")
            case "signed_out":
                return Message("has_no_login")
            case "kept_back":
                return Message("has_only_what_is_kept_back")
            case "billed":
                return Message("is_billed", billing=next_tank.billing_of(reading))
        return Message("cannot_be_read")


def _summary(waits: dict[Tank, Wait]) -> Wait:
    """What a job waits for, given what stands in the way of each of its tanks."""
    if not waits:
        return Wait("tank", Message("no_tank_may_take_it"))
    until = min((wait.until for wait in waits.values() if wait.until), default=None)
    busy = [tank.key for tank, wait in waits.items() if wait.is_for_busy_tank]
    if busy:  # that is over soonest
        return Wait("tank", Message("waits_for_busy_tanks", tanks=", ".join(busy)), until)
    kinds = {wait.what for wait in waits.values()}
    what = next(kind for kind in ("spare", "fuel", "tank") if kind in kinds)
    states = (
        Message("tank_and_state", tank=tank.key, state=one.reason) for tank, one in waits.items()
    )
    return Wait(what, "; ".join(states), until)
