"""The runner: the one process that starts queued jobs, each in a thread of its own.

`runner_process.py` starts it, with its lock already held. It ends when nothing is left to do.
"""

from __future__ import annotations

import os
import signal
import sys
import threading
import time

from clikae.jobs import outcome, renames, runner_process
from clikae.jobs.experiment_worker import ExperimentWorker
from clikae.jobs.schedule import Schedule
from clikae.jobs.worker import Stop, Worker
from clikae.launch.refresh import refresh
from clikae.model.fuel import MINUTE
from clikae.model.queued_job import Job, Wait
from clikae.model.tank import Tank
from clikae.store import job_queue
from clikae.store.fleet import Fleet
from clikae.store.this_process import context_of_this_process
from clikae.system import log, run_tree
from clikae.text.errors import ClikaeError, explained
from clikae.text.message import Message

_POLL_SECONDS = 0.1
_LOOK_AGAIN_SECONDS = 5  # for what gives no sign, such as a sign-in or a new binding
_REFRESH_SECONDS = 10 * MINUTE
_PATIENCE_SECONDS = 10 * MINUTE  # with a store that cannot be read


class Runner:
    """Starts jobs as they become ready, and stops those that must not go on."""

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._store = fleet.store
        self._workers: dict[int, tuple[Worker, threading.Thread]] = {}
        self._is_due = threading.Event()
        self._refreshed_at: dict[str, float] = {}

    def run(self) -> bool:
        """Returns True when nothing is left to do, and False if the store stays unreadable."""
        last_good_round = time.time()
        self._end_leftovers()
        while True:
            self._is_due.clear()
            stamp = job_queue.stamp(self._store)
            try:
                next_round = self._round()
                last_good_round = time.time()
            except (ClikaeError, OSError) as error:  # as when the settings are half edited
                log.swallowed(error)
                is_hopeless = time.time() > last_good_round + _PATIENCE_SECONDS
                if not self._workers and (is_hopeless or stamp is None):
                    return False
                next_round = time.time() + _LOOK_AGAIN_SECONDS
            if next_round is None:
                return True
            self._rest(next_round, stamp)

    def _end_leftovers(self) -> None:
        """A killed runner's engines are ended by their watchdogs, which may not have finished."""
        with job_queue.viewed(self._store) as queue:
            run_ids = [job.progress.run_id for job in queue.unfinished()]
        for run_id in filter(None, run_ids):
            run_tree.end_leftovers(run_id)

    def _rest(self, until: float, stamp: object) -> None:
        # By the wall clock, which goes on while a laptop sleeps.
        while time.time() < until and job_queue.stamp(self._store) == stamp:
            if self._is_due.wait(_POLL_SECONDS):
                return

    def _round(self) -> float | None:
        """Act on every job. Returns when to look again at the latest, or None if all is done."""
        self._workers = {key: one for key, one in self._workers.items() if one[1].is_alive()}
        self._fleet = self._fleet.reloaded()
        self._stop_cancelled()
        renames.follow_all(self._store)
        with job_queue.viewed(self._store) as queue:
            jobs = queue.unfinished()
            followed = queue.with_ids([one for job in jobs for one in job.request.after])
        if not self._workers and not runner_process.has_work(jobs):
            return None
        workers = {key: worker for key, (worker, _) in self._workers.items()}
        running = {
            job.id: workers[job.id].tanks_in_use
            for job in jobs
            if job.id in workers and job.state == "running"
        }
        schedule = Schedule(self._fleet, [*followed, *jobs], running)
        for job_id in running:  # first, since a mistake in the settings can end the round
            worker = workers[job_id]
            reasons = map(schedule.chooser.why_stop, worker.tanks_in_use)
            if worker.stop is None and (reason := next(filter(None, reasons), None)):
                worker.stop = Stop(reason)
        waits: dict[int, Wait] = {}
        # A job that has begun goes first, so that it gets the tank where its session is.
        for job in sorted(jobs, key=lambda job: job.work is None):
            if job.id not in self._workers and (wait := self._act_on(job, schedule)):
                waits[job.id] = wait
        self._record([job for job in jobs if job.id in waits], waits)
        self._ask_for_figures(schedule.chooser.needs_figures)
        now = time.time()
        soon = [wait.until for wait in waits.values() if wait.until and wait.until > now]
        # A thread that has just put its job away is still alive for a moment.
        is_settled = len(running) >= len(self._workers)
        return min([now + (_LOOK_AGAIN_SECONDS if is_settled else _POLL_SECONDS), *soon])

    def _stop_cancelled(self) -> None:
        with job_queue.viewed(self._store) as queue:
            cancelled = [job.id for job in queue.unfinished() if job.is_cancelled]
        reason = Message("job_cancelled")
        for job_id in cancelled:
            if job_id in self._workers:
                self._workers[job_id][0].stop = Stop(reason, is_for_good=True)
            else:
                outcome.end(self._fleet, job_id, "cancelled", "cancelled", reason)

    def _act_on(self, job: Job, schedule: Schedule) -> Wait | None:
        """Start a job that no thread has, or end it, or else return what it waits for."""
        if job.is_cancelled or job.request.kind == "carry":
            return None
        if job.state == "running":  # its thread could not record the end, as on a full disk
            outcome.end(self._fleet, job.id, "failed", "error", Message("end_not_recorded"))
            return None
        if job.progress.has_succeeded and not job.needs_the_user:  # only its commit is left
            outcome.succeed(self._fleet, job)
            return None
        decision = schedule.decide(job)
        if isinstance(decision, ClikaeError):
            outcome.end(self._fleet, job.id, "failed", decision.code, str(decision))
        elif isinstance(decision, Tank):
            until = schedule.chooser.weekly_reset(decision) if job.request.spare else None
            others = schedule.chooser.take_others(job, decision) if job.request.experiment else []
            self._start(job.id, [decision, *others], until)
        else:
            return decision
        return None

    def _start(self, job_id: int, tanks: list[Tank], until: float | None) -> None:
        with job_queue.changing(self._store, job_id) as (queue, job):
            if job.state != "queued" or job.is_cancelled:
                return
            job.wait_for(None)
            job.state = "running"
            job.tank = tanks[0].key
            job.seen_at = time.time()
            job.started_at = job.started_at or job.seen_at
            keys = ", ".join(tank.key for tank in tanks)
            queue.note(job, "started", Message("job_started", tank=keys))
        kind = ExperimentWorker if job.request.experiment else Worker
        worker = kind(self._fleet, job, tanks, until, self._is_due.set)
        thread = threading.Thread(target=self._work, args=[worker])
        self._workers[job_id] = (worker, thread)
        thread.start()

    def _work(self, worker: Worker) -> None:
        with log.ignoring(ClikaeError, OSError):  # the next round finds the job without a thread
            worker.run()
        self._is_due.set()

    def _record(self, jobs: list[Job], waits: dict[int, Wait]) -> None:
        """Store what each job waits for, where that has changed."""
        changed = [job for job in jobs if (job.waiting_for, job.reason) != waits[job.id][:2]]
        if not changed:
            return
        with job_queue.opened(self._store) as queue:
            for seen, job in zip(
                changed, queue.with_ids([one.id for one in changed]), strict=False
            ):
                # The user may have approved, cancelled or cleared it since it was read.
                if job == seen:
                    wait = waits[job.id]
                    if wait.what != job.waiting_for and wait.what not in ("slot", "tank"):
                        queue.note(job, "waiting", wait.reason)
                    job.wait_for(wait.what, wait.reason)
                    queue.save(job)

    def _ask_for_figures(self, tanks: set[Tank]) -> None:
        now = time.time()
        due = [one for one in tanks if now > self._refreshed_at.get(one.key, 0) + _REFRESH_SECONDS]
        self._refreshed_at |= {tank.key: now for tank in due}

        def ask() -> None:
            refresh(self._fleet, due)
            self._is_due.set()

        if due:
            threading.Thread(target=ask).start()


def main(lock: int) -> None:
    # The shell that detached this process has it ignore these, and the engines would inherit that.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)
    os.set_inheritable(lock, False)
    try:
        fleet = Fleet(context_of_this_process())
        if Runner(fleet).run():
            # A job that was added a moment ago found the lock held, and started no runner.
            os.close(lock)
            runner_process.start_if_needed(fleet)
    except (ClikaeError, OSError) as error:
        log.info("the runner could not go on", **log.describe(explained(error)))
    except Exception as error:
        log.info("the runner met an unexpected error", **log.describe(error))
        os._exit(1)  # the watchdogs end the engines, and the next runner goes on with their jobs


if __name__ == "__main__":
    main(int(sys.argv[1]))
