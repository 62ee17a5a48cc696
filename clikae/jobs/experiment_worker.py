"""Running a queued experiment's trials, until they end or the tanks run dry."""

from __future__ import annotations

import json
import sys
import tempfile
import time
from pathlib import Path

from clikae.jobs import outcome
from clikae.jobs.run import new_run_id
from clikae.jobs.worker import AVOID_SECONDS, Worker
from clikae.model.json_access import Record
from clikae.model.queued_job import JOB_VARIABLE
from clikae.store import job_queue
from clikae.store.fleet import Fleet
from clikae.system import jsonl, logged_process
from clikae.system.logged_process import LineReaders
from clikae.text.message import Message

# The lab is built on jobs, so the queue cannot import it. That module says what it prints.
_PROGRAM = "clikae.ops.queued_experiment"


class ExperimentWorker(Worker):
    """An experiment's time on the tanks that were free. The trials run in another process."""

    def _run(self) -> None:
        job = self._job
        self._ending: Record = {}
        with job_queue.viewed(self._store) as queue:
            environment = queue.environment_of(job) | {JOB_VARIABLE: str(job.id)}
        job.progress.run_id = new_run_id(self.tank, "experiment")
        job.progress.attempts += 1
        self.on_progress()
        orders = {"job": job.id, "tanks": [tank.key for tank in self.tanks_in_use]}
        with tempfile.TemporaryFile() as unread_log:
            process = logged_process.run(
                job.progress.run_id,
                [sys.executable, "-P", "-m", _PROGRAM],
                environment,
                Path("/"),
                json.dumps(orders).encode(),
                unread_log,
                LineReaders(self._on_line),
                lambda pid: self.goes_on(None) and self.stop is None,
            )
        self._end(process.errors.strip().rpartition("\n")[2])

    def _on_line(self, line: bytes) -> None:
        news = jsonl.parse(line) or {}
        self.on_output(news.get("text", ""))
        if news.get("session"):
            self._job.progress.sessions.append((news["tank"], news["session"]))
        if "code" in news:
            self._ending = news
            self._job.progress.reply = news.get("text")
        self.on_progress()

    def _latest_session(self, fleet: Fleet) -> None:
        """Always None: an experiment starts new trials, and never resumes one."""

    def _end(self, last_error: str) -> None:
        job_id = self._job.id
        code = self._ending.get("code")
        reason = self._ending.get("reason") or Message("experiment_fault", error=last_error)
        if code == "done":
            outcome.end(self._fleet, job_id, "done", "done", reason)
        elif self.stop and self.stop.is_for_good:
            outcome.end(self._fleet, job_id, "cancelled", "cancelled", self.stop.reason)
        elif self.stop:
            self._requeue("stopped", self.stop.reason, None)
        elif code == "dry":
            # One that has fuel may be of an engine whose arms are done, and would start it at once.
            with job_queue.changing(self._store, job_id) as (_, job):
                job.avoids |= {tank.key: time.time() + AVOID_SECONDS for tank in self.tanks_in_use}
            self._requeue("dry", reason, None)
        else:
            outcome.end(self._fleet, job_id, "failed", code or "error", reason)
