"""Keeping a job with its tanks when they are renamed, and away from a later one of that name."""

from __future__ import annotations

from clikae.model.queued_job import Job
from clikae.store import job_queue
from clikae.store.store import Store
from clikae.text.message import Message
from clikae.usage.tank_names import TankChanges


def follow(job: Job, changes: TankChanges) -> None:
    """Bring the keys of the job's tanks up to date."""

    def now_called(key: str) -> str:
        tank = changes.payer(key, job.tank_changes)
        return Message("removed_tank_key", tank=tank.key) if tank.is_removed else tank.key

    request = job.request
    request.tank = request.tank and now_called(request.tank)
    request.asked_by = request.asked_by and now_called(request.asked_by)
    if request.experiment:
        request.experiment.tanks = list(map(now_called, request.experiment.tanks))
    job.tank = job.tank and now_called(job.tank)
    job.work = job.work and (now_called(job.work[0]), job.work[1])
    job.avoids = {now_called(key): until for key, until in job.avoids.items()}
    job.progress.sessions = [(now_called(key), one) for key, one in job.progress.sessions]
    job.tank_changes = len(changes)


def follow_all(store: Store) -> None:
    """Do so for each job that waits. A tank cannot be renamed while a job runs on it."""
    changes = TankChanges(store)

    def is_behind(job: Job) -> bool:
        return job.state == "queued" and job.tank_changes != len(changes)

    with job_queue.viewed(store) as queue:
        if not any(map(is_behind, queue.unfinished())):
            return
    with job_queue.opened(store) as queue:
        for job in filter(is_behind, queue.unfinished()):
            follow(job, changes)
            queue.save(job)
