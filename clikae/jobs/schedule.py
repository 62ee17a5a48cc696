"""Deciding, for each queued job in turn, whether it starts now."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence

from clikae.failover.queued import QueueChooser
from clikae.model import formatting
from clikae.model.queued_job import Job, Wait
from clikae.model.tank import Tank
from clikae.sessions import live
from clikae.store.fleet import Fleet
from clikae.system import paths
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message


class Schedule:
    """One round of decisions.

    `jobs` are those that have not ended, and all that they follow. `running` has the tanks of each
    job that runs, by its id: none if only its commit is left to do.
    """

    def __init__(
        self, fleet: Fleet, jobs: Sequence[Job], running: Mapping[int, Sequence[Tank]]
    ) -> None:
        self._fleet = fleet
        self._jobs = {job.id: job for job in jobs}
        self._running = [self._jobs[job_id] for job_id in running if job_id in self._jobs]
        tanks_in_use = [tank for tanks in running.values() for tank in tanks]
        self._used_slots = sum(1 for tanks in running.values() if tanks)
        self.chooser = QueueChooser(fleet, tanks_in_use)

    def decide(self, job: Job) -> Tank | Wait | ClikaeError:
        """The tank that the job is given, what it waits for, or why it can never run."""
        if job.waiting_for and job.needs_the_user:
            return Wait(job.waiting_for, job.reason or "")
        obstacle = self._why_never(job) or self._why_not_yet(job) or self._why_no_room(job)
        if obstacle:
            return obstacle
        choice = self.chooser.choose(job, self._tank_with_its_work(job))
        if isinstance(choice, Tank):
            self._running.append(job)
            self._used_slots += 1
        return choice

    def _earlier(self, job: Job) -> list[Job]:
        """The jobs that it follows. `clear` keeps those for as long as it may run."""
        return [self._jobs[job_id] for job_id in job.request.after if job_id in self._jobs]

    def _why_never(self, job: Job) -> ClikaeError | None:
        for earlier in self._earlier(job):
            if earlier.has_ended and earlier.state != "done":
                return CodedError("earlier_job_failed", job=earlier.label, id=earlier.id)
        return missing_tank(self._fleet, job)

    def _why_not_yet(self, job: Job) -> Wait | None:
        unfinished = [earlier for earlier in self._earlier(job) if not earlier.has_ended]
        if unfinished:
            return wait_for_jobs(unfinished)
        now = time.time()
        at = job.request.at
        if at and at > now:
            return Wait("time", Message("waits_until", time=formatting.clock(at, now)), at)
        return None

    def _why_no_room(self, job: Job) -> Wait | None:
        for other in self._running:
            if _overlap(job.writes_in, other.writes_in):
                place = formatting.place(other.writes_in)
                return Wait(
                    "directory", Message("waits_for_directory", job=other.label, path=place)
                )
        most = self._fleet.settings.jobs().parallel
        if self._used_slots >= most:
            return Wait("slot", Message("waits_for_slot", most=most))
        source = self._tank_with_its_work(job)
        if source and job.session:
            open_now = live.visible_sessions([source])
            if any(one.session_id == job.session[1] for one in open_now):
                return Wait("session", Message("waits_for_session"))
        return None

    def _tank_with_its_work(self, job: Job) -> Tank | None:
        key = job.work[0] if job.work else None
        return next((tank for tank in self._fleet.ai_tanks if tank.key == key), None)


def missing_tank(fleet: Fleet, job: Job) -> ClikaeError | None:
    """The error for a job that was for a tank, or asked for by one, that has been removed."""
    keys = {tank.key for tank in fleet.ai_tanks}
    for key in (job.request.tank, job.request.asked_by):
        if key and key not in keys:
            return CodedError("jobs_tank_is_gone", tank=key)
    experiment = job.request.experiment
    if experiment and keys.isdisjoint(experiment.tanks):
        return CodedError("jobs_tank_is_gone", tank=experiment.tanks[0])
    return None


def _overlap(one: str | None, other: str | None) -> bool:
    if one is None or other is None:
        return False
    return paths.is_inside(one, other) or paths.is_inside(other, one)


def wait_for_jobs(unfinished: Sequence[Job]) -> Wait:
    labels = ", ".join(job.label for job in unfinished)
    return Wait("job", Message("waits_for_jobs", jobs=labels))
