"""Running one queued job on one tank, until it ends or has to go back into the queue."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from clikae.failover import notifications
from clikae.failover.failover import Failover
from clikae.failover.queued import allowed_tanks
from clikae.fuel.limit_pattern import limit_pattern
from clikae.jobs import outcome, output_log, worktree
from clikae.jobs.endings import REASONS
from clikae.jobs.run import Run
from clikae.jobs.work import Assignment, Observer, Work, session_with_work
from clikae.model import formatting
from clikae.model.consent import Consents
from clikae.model.fuel import MINUTE, Observation
from clikae.model.job import SUCCESSES, Ending, Task
from clikae.model.plain_text import encodable, shorten
from clikae.model.queued_job import JOB_VARIABLE, Job
from clikae.model.reporter import Reporter
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.store import job_queue, job_worktrees
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.system.awake import kept_awake
from clikae.text.errors import ClikaeError, CodedError, explained
from clikae.text.message import Message

_MAX_REPLY_LENGTH = 20_000
AVOID_SECONDS = 10 * MINUTE  # for a tank that stopped a job, and named no reset
_HEARTBEAT_SECONDS = MINUTE


class Stop(NamedTuple):
    """Why a job that could go on is stopped."""

    reason: str
    is_for_good: bool = False


class Worker(Observer, Reporter):
    """One job's time on one tank.

    `until` is when a spare job must leave the tank. `on_news` is called when the tank's figures
    have changed, or it has come free.
    """

    def __init__(
        self,
        fleet: Fleet,
        job: Job,
        tanks: list[Tank],
        until: float | None,
        on_news: Callable[[], None],
    ) -> None:
        self.tank = tanks[0]
        self.tanks_in_use = tanks  # only an experiment has several
        self.stop: Stop | None = None  # the runner sets it, from its own thread
        self._on_news = on_news
        self._fleet = fleet
        self._store = fleet.store
        self._job = job
        self._until = until
        self._saved_at = time.time()

    def run(self) -> None:
        try:
            with kept_awake():
                self._run()
        except (ClikaeError, OSError, MemoryError) as error:
            problem = explained(error)
            outcome.end(self._fleet, self._job.id, "failed", problem.code, str(problem))
        except Exception as error:  # one job's fault must not leave it running for ever
            log.info("a job met an unexpected error", job=self._job.id, **log.describe(error))
            reason = Message("job_fault", kind=type(error).__name__, path=log.path())
            outcome.end(self._fleet, self._job.id, "failed", "error", reason)

    def _run(self) -> None:
        job = self._job
        with job_queue.viewed(self._store) as queue:
            prompt = queue.prompt_of(job)
            environment = queue.environment_of(job) | {JOB_VARIABLE: str(job.id)}
            earlier = queue.with_ids(job.request.after)
        cwd = self._prepare_directory(earlier)
        context = self._fleet.context._replace(environment=environment, cwd=str(cwd), reporter=self)
        with Fleet(context).locked() as fleet:
            is_still_allowed = self.tank in allowed_tanks(fleet, job.request)
        if not is_still_allowed:
            self._requeue("waiting", Message("tank_changed_meanwhile", tank=self.tank.key), None)
            return
        session = self._latest_session(fleet)
        work = Work(fleet, self._assignment(fleet, prompt, cwd), self, job.progress, session)
        if session and not self._carry(work, session):
            self._requeue("waiting", Message("could_not_take_job", tank=self.tank.key), None, True)
            return
        ending = work.run_on(self.tank)
        self.on_progress()
        if ending in SUCCESSES:  # the next job need not wait for this one's commit and sums
            self.tanks_in_use = []
            self._on_news()
        self._conclude(work, ending)

    def _prepare_directory(self, earlier: list[Job]) -> Path:
        job = self._job
        if job.request.commit is None:
            cwd = Path(job.request.cwd)
        else:
            if job.worktree is None:
                job.worktree = worktree.plan(self._store, job, earlier)
                checkout = worktree.checkout_for(job.request.cwd)
                job_worktrees.record(self._store, job.worktree.path, checkout)
                self.on_progress()
            if worktree.was_removed(job.worktree):
                worktree.check_can_remake(job.worktree)
                job.worktree.git_folder = None  # so that a half-made one is never committed
                self.on_progress()
            if job.worktree.git_folder is None:
                job.worktree.git_folder = worktree.make(job.worktree)
                self.on_progress()
            elif worktree.restore_link(job.worktree):
                self.warn(Message("git_link_restored"))
            cwd = Path(job.worktree.path, job.worktree.subfolder)
            # The model could have put a link there, and the next run may write wherever it leads.
            if cwd.resolve() != cwd:
                raise CodedError("not_a_directory", directory=formatting.place(cwd))
        if not cwd.is_dir():
            advice = Message("bring_directory_back", id=job.id)
            raise CodedError("not_a_directory", directory=formatting.place(cwd), next_step=advice)
        outcome.note_files_before(self._store, job)
        return cwd

    def _assignment(self, fleet: Fleet, prompt: str, cwd: Path) -> Assignment:
        request = self._job.request
        task = Task(
            prompt,
            [cwd],
            cwd,
            read_only=request.kind == "question",
            extra=request.args,
            timeout=request.timeout,
            without_servers=request.asked_by is not None,
        )
        return Assignment(
            task,
            request.engines[0],
            check=request.check,
            retries=request.retries,
            pattern=limit_pattern(fleet.context),
        )

    def _latest_session(self, fleet: Fleet) -> Session | None:
        job = self._job
        tanks = {tank.key: tank for tank in fleet.ai_tanks}
        for key, session_id in reversed(job.progress.sessions[job.sessions_given_up :]):
            if key in tanks and (session := session_with_work(fleet, tanks[key], session_id)):
                return session
        return None

    def _carry(self, work: Work, session: Session) -> bool:
        """Bring the session to this tank, unless it is here. False if the tank cannot take it."""
        request = self._job.request
        failover = Failover(work.fleet, session.tank, [request.cwd], session, may_bill=False)
        # Leave to cross a binding is for the named tank, and never for a move.
        consents = Consents(request.consents).without("leave_boundary")
        if not work.move(failover, self.tank, consents, by="job"):
            return False
        if session.tank != self.tank:
            self._note("moved", Message("job_moved", source=session.tank.key, target=self.tank.key))
        return True

    def _conclude(self, work: Work, ending: Ending) -> None:
        job = self._job
        tank = self.tank.key
        verdict = work.verdict
        if job.progress.denied_tools:
            self.warn(Message("tools_denied", tools=", ".join(job.progress.denied_tools)))
        if ending in SUCCESSES:
            outcome.succeed(self._fleet, job)
        elif self.stop and self.stop.is_for_good:
            outcome.end(self._fleet, job.id, "cancelled", "cancelled", self.stop.reason)
        elif ending == "dry":
            now = time.time()
            limit = Observation("limit", now, "run", resets_at=verdict.resets_at)
            notifications.limit_hit(work.fleet, self.tank, limit, job.session and job.session[1])
            # A reset that has passed already is a clock out of step.
            resets_at = verdict.resets_at if (verdict.resets_at or 0) > now else None
            news = Message("ran_dry", tank=tank, words=verdict.words or "")
            self._requeue("dry", news, resets_at, True)
        elif ending == "signed_out":
            self._requeue("signed_out", Message("reserve_signed_out", tank=tank), None, True)
        elif ending == "interrupted" and self.stop:
            self._requeue("stopped", self.stop.reason, None)
        else:
            words = verdict.words if ending != "check_failed" else None
            why = f"{REASONS[ending]} ({words.rstrip('.')})" if words else REASONS[ending]
            outcome.end(self._fleet, job.id, "failed", ending, why)

    def _requeue(self, kind: str, why: str, until: float | None, avoids_tank: bool = False) -> None:
        session = self._latest_session(self._fleet.reloaded())
        output_log.add(self._store, self._job.id, f"· {why}")
        with job_queue.changing(self._store, self._job.id) as (queue, job):
            job.wait_for(None)
            job.work = (session.tank.key, session.id) if session else None
            if avoids_tank:
                job.avoids[self.tank.key] = until or time.time() + AVOID_SECONDS
            queue.note(job, kind, why)

    def _note(self, kind: str, text: str) -> None:
        output_log.add(self._store, self._job.id, f"· {text}")
        with job_queue.opened(self._store) as queue:
            queue.note(self._job, kind, text)

    # What `Work` tells and asks.

    def goes_on(self, run: Run | None) -> bool:
        if run and run.report_figures():
            self._on_news()
        if time.time() > self._saved_at + _HEARTBEAT_SECONDS:
            self.on_progress()
        if run and self._until and time.time() >= self._until:
            self.stop = self.stop or Stop(Message("week_has_reset", tank=self.tank.key))
        # A check uses no quota, so only a cancel ends it.
        return self.stop is None or (run is None and not self.stop.is_for_good)

    def on_progress(self) -> None:
        progress = self._job.progress
        progress.reply = progress.reply and encodable(shorten(progress.reply, _MAX_REPLY_LENGTH))
        self._saved_at = time.time()
        with job_queue.changing(self._store, self._job.id) as (_, stored):
            stored.progress = progress
            stored.worktree = self._job.worktree
            stored.seen_at = self._saved_at

    def on_output(self, text: str) -> None:
        output_log.add(self._store, self._job.id, text)

    def warn(self, message: str) -> None:
        self._note("warning", message)

    def done(self, message: str) -> None:
        self._note("note", message)
