"""Looking at the jobs in the queue, and waiting for them."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence

from clikae.jobs import output_log, runner_process
from clikae.model.json_output import iso
from clikae.model.queued_job import Job, JobEvent
from clikae.ops.results import JobDetailResult, JobEventResult, JobResult
from clikae.store import job_queue
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError, CodedError

_POLL_SECONDS = 0.1
_RESUME_SECONDS = 1


def resume_queue(fleet: Fleet) -> None:
    """Start the runner if it is needed and gone, as after a kill or a reboot."""
    with log.ignoring(ClikaeError, OSError):  # a store that is read-only can still be looked at
        runner_process.start_if_needed(fleet)


def listed(fleet: Fleet, most_ended: int | None = None) -> tuple[list[Job], int]:
    """Like `stored`. Every look at the queue also sets it going again."""
    resume_queue(fleet)
    return stored(fleet, most_ended)


def stored(fleet: Fleet, most_ended: int | None) -> tuple[list[Job], int]:
    """The jobs by id, with only the newest of those that have ended; and how many are left out."""
    with job_queue.viewed(fleet.store) as queue:
        jobs = sorted([*queue.ended(most_ended), *queue.unfinished()], key=lambda job: job.id)
        return jobs, queue.count() - len(jobs)


def named(fleet: Fleet, words: Sequence[str]) -> list[Job]:
    """The jobs with these ids or names."""
    resume_queue(fleet)
    found = {}
    with job_queue.viewed(fleet.store) as queue:
        for word in words:
            job = queue.find(word)
            if job is None:
                raise CodedError("unknown_job", word=word[:80])
            found[job.id] = job
    return list(found.values())


def named_or_all(fleet: Fleet, words: Sequence[str] | None) -> list[Job]:
    return listed(fleet)[0] if words is None else named(fleet, words)


def unfinished(fleet: Fleet) -> list[Job]:
    return listed(fleet, most_ended=0)[0]


def prompt_of(fleet: Fleet, job: Job) -> str:
    with job_queue.viewed(fleet.store) as queue:
        return queue.prompt_of(job)


def watch(fleet: Fleet, jobs: Sequence[Job] | None) -> Iterator[list[Job]]:
    """The jobs as they are, ten times a second. None stands for all that have not ended."""
    stamp: object = "not read yet"
    resume_at = time.monotonic() + _RESUME_SECONDS
    current: list[Job] = []
    while True:
        if time.monotonic() > resume_at:
            resume_queue(fleet)
            resume_at = time.monotonic() + _RESUME_SECONDS
            stamp = "due"  # two changes can fall within one tick of the file's clock
        if stamp != (stamp := job_queue.stamp(fleet.store)):
            with job_queue.viewed(fleet.store) as queue:
                ids = [job.id for job in jobs or ()]
                current = queue.unfinished() if jobs is None else queue.with_ids(ids)
        yield current
        time.sleep(_POLL_SECONDS)


def wait(
    fleet: Fleet,
    jobs: Sequence[Job],
    timeout: float | None = None,
    on_look: Callable[[list[Job]], None] = lambda jobs: None,
) -> list[Job]:
    """Return the jobs when all have ended, or when the time is up."""
    deadline = None if timeout is None else time.monotonic() + timeout
    latest = {job.id: job for job in jobs}
    for current in watch(fleet, [job for job in jobs if not job.has_ended]):
        latest |= {job.id: job for job in current}
        on_look(current)
        is_overdue = deadline is not None and time.monotonic() >= deadline
        if is_overdue or all(job.has_ended for job in current):
            break
    return list(latest.values())


def events(fleet: Fleet, jobs: Sequence[Job] | None, *, follow: bool) -> Iterator[JobEvent]:
    """What has happened to these jobs, or to all. `follow` goes on until they have ended."""
    resume_queue(fleet)
    ids = None if jobs is None else [job.id for job in jobs]
    last_id = 0
    for current in watch(fleet, jobs):
        with job_queue.viewed(fleet.store) as queue:
            new = queue.events(ids, after=last_id)
        yield from new
        last_id = new[-1].id if new else last_id
        if not follow or all(job.has_ended for job in current):
            return


def output(fleet: Fleet, job: Job, *, follow: bool) -> Iterator[str]:
    """What a job's engine and check have put out. `follow` goes on until the job has ended."""
    position = 0
    for current in watch(fleet, [job]):
        text, position = output_log.read(fleet.store, job.id, position)
        if text:
            yield text
        if not follow or all(one.has_ended for one in current):
            return


def as_json(job: Job) -> JobResult:
    request = job.request
    progress = job.progress
    engine, _, tank = (job.tank or request.tank or "").partition("/")
    only_engine = request.engines[0] if len(request.engines) == 1 else None
    session = job.session
    return {
        "id": job.id,
        "name": job.name,
        "kind": request.kind,
        "state": job.state,
        "waiting_for": job.waiting_for,
        "code": job.code,
        "reason": job.reason,
        "engine": engine or only_engine,
        "tank": tank or None,
        "cwd": request.cwd,
        "worktree": job.worktree.path if job.worktree else None,
        "branch": job.worktree.branch if job.worktree else None,
        "session": session[1] if session else None,
        "reply": progress.reply,
        "check_passed": progress.check_passed,
        "changed_files": None if job.changes is None else [change.path for change in job.changes],
        "denied_tools": progress.denied_tools,
        "tokens": job.spending.tokens if job.spending else None,
        "cost": job.spending.cost if job.spending else None,
        "attempts": progress.attempts,
    }


def detail_json(job: Job, prompt: str) -> JobDetailResult:
    request = job.request
    return {
        **as_json(job),
        "prompt": prompt,
        "engines": request.engines,
        "args": request.args,
        "check": request.check,
        "check_output": job.progress.check_output,
        "retries": request.retries,
        "timeout": request.timeout,
        "after": request.after,
        "at": iso(request.at),
        "spare": request.spare,
        "asked_by": request.asked_by,
        "tanks": job.tanks,
        "diff": None if job.changes is None else [change._asdict() for change in job.changes],
        "log": job.progress.log,
        "created_at": iso(job.created_at),
        "started_at": iso(job.started_at),
        "ended_at": iso(job.ended_at),
    }


def event_json(event: JobEvent) -> JobEventResult:
    return {"job": event.job, "at": iso(event.at), "event": event.kind, "text": event.text}
