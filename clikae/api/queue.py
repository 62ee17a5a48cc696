"""The API's functions for the queue of jobs. A job is named by its id or by its name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from clikae.api.common import PathLike, consents_from, open_fleet, raises_clikae_errors, words_from
from clikae.model.queued_job import Job
from clikae.ops import job_changes, job_report, new_jobs, task_file
from clikae.ops import jobs as jobs_op
from clikae.ops.results import JobDetailResult, JobEventResult, JobResult
from clikae.text.message import Message

JobName = int | str
JobNames = JobName | Iterable[JobName]


def _words(jobs: JobNames) -> list[str]:
    return [str(jobs)] if isinstance(jobs, int | str) else [str(job) for job in jobs]


def _results(jobs: Iterable[Job]) -> list[JobResult]:
    return [jobs_op.as_json(job) for job in jobs]


@raises_clikae_errors
def add_job(
    prompt: str,
    *,
    name: str | None = None,
    engine: str | Sequence[str] = (),
    tank: str | None = None,
    cwd: PathLike | None = None,
    worktree: bool = False,
    check: str | None = None,
    retries: int = 0,
    timeout: float | None = None,
    after: JobNames = (),
    at: str | datetime | None = None,
    spare: bool = False,
    args: Sequence[str] = (),
    allow: Iterable[str] = (),
) -> JobResult:
    """Queue a job and return at once, as `clikae jobs add` does."""
    consents = consents_from(allow)
    fleet = open_fleet(cwd)
    options = new_jobs.JobOptions(
        prompt,
        name,
        words_from(engine),
        tank,
        worktree=worktree,
        check=check,
        retries=retries,
        timeout=timeout,
        after=_words(after),
        at=at.timestamp() if isinstance(at, datetime) else at,
        spare=spare,
        args=words_from(args),
    )
    return _results(new_jobs.add(fleet, new_jobs.propose(fleet, [options]), consents))[0]


@raises_clikae_errors
def add_jobs(
    file: PathLike, *, cwd: PathLike | None = None, allow: Iterable[str] = ()
) -> list[JobResult]:
    """Queue all the jobs of a task file, or none."""
    consents = consents_from(allow)
    fleet = open_fleet(cwd)
    wanted = task_file.read(fleet.context.absolute(file), {})
    return _results(new_jobs.add(fleet, new_jobs.propose(fleet, wanted), consents))


@raises_clikae_errors
def list_jobs() -> list[JobResult]:
    """Every job that has not been cleared, oldest first."""
    return _results(jobs_op.listed(open_fleet())[0])


@raises_clikae_errors
def get_job(job: JobName) -> JobDetailResult:
    """One job in full, as `clikae jobs show --json` gives it."""
    fleet = open_fleet()
    [found] = jobs_op.named(fleet, _words(job))
    return jobs_op.detail_json(found, jobs_op.prompt_of(fleet, found))


@raises_clikae_errors
def read_job_log(job: JobName) -> str:
    """What the job's engine has said and done so far, and what its check printed."""
    fleet = open_fleet()
    [found] = jobs_op.named(fleet, _words(job))
    return "".join(jobs_op.output(fleet, found, follow=False))


@raises_clikae_errors
def read_job_events(
    jobs: JobNames | None = None, *, follow: bool = False
) -> Iterator[JobEventResult]:
    """What has happened to these jobs, or to all. With `follow`, it goes on until they end."""
    fleet = open_fleet()
    found = None if jobs is None else jobs_op.named(fleet, _words(jobs))
    return map(jobs_op.event_json, jobs_op.events(fleet, found, follow=follow))


@raises_clikae_errors
def wait_for_jobs(jobs: JobNames | None = None, *, timeout: float | None = None) -> list[JobResult]:
    """Return these jobs, or all, once they have ended. Past `timeout`, raise TimeoutError."""
    fleet = open_fleet()
    wanted = jobs_op.named_or_all(fleet, None if jobs is None else _words(jobs))
    found = jobs_op.wait(fleet, wanted, timeout)
    pending = sum(not job.has_ended for job in found)
    if pending:
        raise TimeoutError(Message("jobs_not_over", count=pending, total=len(found)))
    return _results(found)


@raises_clikae_errors
def cancel_jobs(jobs: JobNames) -> list[JobResult]:
    """Stop jobs, or take them out of the queue."""
    fleet = open_fleet()
    return _results(job_changes.cancel(fleet, jobs_op.named(fleet, _words(jobs))))


@raises_clikae_errors
def retry_jobs(jobs: JobNames) -> list[JobResult]:
    """Queue jobs again that failed or were cancelled, with those that failed because of them."""
    fleet = open_fleet()
    return _results(job_changes.retry(fleet, jobs_op.named(fleet, _words(jobs))))


@raises_clikae_errors
def approve_job(job: JobName, *, allow: Iterable[str] = ()) -> JobResult:
    """Approve a model's request. The program must be on a terminal, outside any engine."""
    consents = consents_from(allow)
    fleet = open_fleet()
    [found] = jobs_op.named(fleet, _words(job))
    return jobs_op.as_json(job_changes.approve(fleet, found, consents))


@raises_clikae_errors
def clear_jobs(jobs: JobNames | None = None) -> list[JobResult]:
    """Forget these jobs, or all that have ended. Returns those that went, and warns of the rest."""
    fleet = open_fleet()
    found = None if jobs is None else jobs_op.named(fleet, _words(jobs))
    gone, kept = job_changes.clear(fleet, found)
    for job, why in kept:
        fleet.context.reporter.warn(Message("job_kept", job=job.label, why=why))
    return _results(gone)


@raises_clikae_errors
def report_jobs(
    jobs: JobNames | None = None, *, since: str | None = None, html: PathLike | None = None
) -> list[JobDetailResult]:
    """These jobs, or all, in full. With `html`, it also writes them as a page."""
    fleet = open_fleet()
    found = job_report.jobs_for(fleet, None if jobs is None else _words(jobs), since)
    if html is not None:
        job_report.write_page(fleet, found, html)
    return [jobs_op.detail_json(job, jobs_op.prompt_of(fleet, job)) for job in found]
