"""Cancelling, retrying, approving and clearing jobs."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import groupby
from typing import NamedTuple

from clikae.failover.queued import allowed_tanks
from clikae.jobs import output_log, renames, runner_process, worktree
from clikae.jobs.outcome import record_end
from clikae.jobs.schedule import missing_tank
from clikae.model import formatting
from clikae.model.consent import Consent, Consents
from clikae.model.queued_job import Job
from clikae.ops import jobs as jobs_op
from clikae.ops import new_jobs
from clikae.relay import tos_notice
from clikae.sessions.enclosing import is_inside_an_engine
from clikae.store import job_queue
from clikae.store.fleet import Fleet
from clikae.store.job_queue import Queue
from clikae.text.errors import ClikaeError, CodedError, explained
from clikae.text.message import Message
from clikae.usage.tank_names import TankChanges

_CANCEL_SECONDS = 15


class Cleared(NamedTuple):
    """The jobs that were taken off the list, and each that stays, with the reason."""

    gone: list[Job]
    kept: list[tuple[Job, str]]


def cancel(fleet: Fleet, jobs: Sequence[Job]) -> list[Job]:
    """Stop them, and return them once they have stopped. What they did so far is kept."""
    for job in jobs:
        if job.has_ended:
            raise CodedError("job_has_ended", job=job.label, state=job.state)
    with job_queue.opened(fleet.store) as queue:
        current = queue.with_ids([job.id for job in jobs])
        for job in (one for one in current if not one.has_ended):
            if job.started_at and job.request.kind != "carry":
                job.is_cancelled = True  # the runner stops it, and commits its work
            else:
                record_end(queue, job, "cancelled", "cancelled", Message("job_cancelled"))
            queue.save(job)
    jobs_op.resume_queue(fleet)
    stopped = jobs_op.wait(fleet, current, _CANCEL_SECONDS)
    going_on = [job.label for job in stopped if not job.has_ended]
    if going_on:
        raise CodedError("jobs_not_stopped", jobs=", ".join(going_on))
    return stopped


def retry(fleet: Fleet, jobs: Sequence[Job]) -> list[Job]:
    """Queue them again, with the jobs that failed only because these had. Each keeps its work."""
    new_jobs.refuse_inside_a_models_job(fleet)
    needs_approval = is_inside_an_engine(fleet)
    environment, _ = runner_process.lasting_environment(fleet)
    changes = TankChanges(fleet.store)
    with job_queue.opened(fleet.store) as queue:
        again = queue.with_ids([job.id for job in jobs])
        for job in again:
            if not job.can_be_retried:
                raise CodedError("job_cannot_be_retried", job=job.label, state=job.state)
            renames.follow(job, changes)
        again = _with_their_tanks(fleet, again)
        again += _failed_after(queue, again)
        for job in again:
            renames.follow(job, changes)
            _reset(job)
            # A model's request that the user turned down, or never saw, still needs its yes.
            was_never_approved = job.needs_approval or job.request.kind == "carry"
            if needs_approval or was_never_approved:
                job.await_approval()
            queue.set_environment(job, environment)
            queue.note(job, "retried", job.reason or Message("job_queued"))
            queue.save(job)
    jobs_op.resume_queue(fleet)
    return again


def _with_their_tanks(fleet: Fleet, jobs: list[Job]) -> list[Job]:
    """Leave out each job whose tank is gone, with a warning. It is an error if none is left."""
    problems = {job.id: problem for job in jobs if (problem := missing_tank(fleet, job))}
    if jobs and len(problems) == len(jobs):
        raise problems[jobs[0].id]
    for job_id, problem in problems.items():
        fleet.context.reporter.warn(Message("job_not_retried", job=job_id, why=problem.cause))
    return [job for job in jobs if job.id not in problems]


def _failed_after(queue: Queue, jobs: Sequence[Job]) -> list[Job]:
    """The jobs that never ran because these, or others that follow these, did not succeed."""
    ids = {job.id for job in jobs}
    blocked = [job for job in queue.ended() if job.code == "earlier_job_failed"]
    found: list[Job] = []
    while more := [job for job in blocked if job.id not in ids and ids & set(job.request.after)]:
        found += more
        ids.update(job.id for job in more)
    return found


def _reset(job: Job) -> None:
    progress = job.progress
    if job.code == "refused":  # the engine would not take that session, so it is not sent again
        job.sessions_given_up = len(progress.sessions)
    job.work = job.session if len(progress.sessions) > job.sessions_given_up else None
    # The user may have mended what made the check fail, and then no engine need run.
    progress.awaits_check = progress.awaits_check or job.code == "check_failed"
    # That first check follows no new run, so its failure must not use up one of the retries.
    progress.failed_checks = -1 if job.code == "check_failed" else 0
    if job.worktree and worktree.was_removed(job.worktree):  # and with it the work to commit
        progress.has_succeeded = False
    job.wait_for(None)
    job.code = None
    job.ended_at = None
    job.avoids = {}


def check_may_approve(fleet: Fleet) -> None:
    """Only the user can approve, so it takes a terminal that no engine has started."""
    if is_inside_an_engine(fleet) or not fleet.context.has_terminal:
        raise CodedError("approval_needs_the_user")


def what_it_would_do(job: Job) -> list[str]:
    """All that the user agrees to in approving a job, apart from its prompt."""
    request = job.request
    where = formatting.place(request.cwd)
    on = request.tank or ", ".join(request.engines)
    asker = request.asked_by
    facts = [Message("asked_by_model", tank=asker) if asker else Message("asked_inside_engine")]
    if request.kind == "carry":
        facts.append(Message("would_carry", session=request.session, target=request.tank))
    elif request.experiment:
        facts.append(Message("would_run_experiment", on=", ".join(request.experiment.tanks)))
    elif request.kind == "question":
        facts.append(Message("would_read", on=on, path=where))
    elif request.commit:
        facts.append(Message("would_work_in_worktree", on=on, path=where))
    else:
        facts.append(Message("would_work_in_place", on=on, path=where))
    own_engine = asker and asker.partition("/")[0]
    if own_engine and request.engines != [own_engine]:
        facts.append(Message("goes_to_other_vendor"))
    if "leave_boundary" in request.consents:
        facts.append(Message("would_cross_binding"))
    if request.check:
        facts.append(Message("would_check", command=request.check))
    if request.args:
        facts.append(Message("would_pass_arguments", arguments=" ".join(request.args)))
    return list(facts)


def consents_to_approve(fleet: Fleet, job: Job) -> list[Consent]:
    """What is still to be agreed to, once the user has seen `what_it_would_do`."""
    may_move = job.request.kind == "carry" or len(allowed_tanks(fleet, job.request)) > 1
    return [tos_notice.consent()] if may_move and not tos_notice.was_shown(fleet.store) else []


def approve(fleet: Fleet, seen: Job, consents: Consents) -> Job:
    """Let a job run that the user has been shown."""
    check_may_approve(fleet)
    seen.require_queued()
    if seen.request.kind == "carry":
        from clikae.ops import requested_carry

        return requested_carry.make(fleet, seen, consents)
    new_jobs.show_the_terms(fleet, [seen.request], consents)
    environment, _ = runner_process.lasting_environment(fleet)
    with job_queue.changing(fleet.store, seen.id) as (queue, job):
        job.require_queued()
        if job.waiting_for == "approval":
            job.wait_for(None)
            job.needs_approval = False
            # A model could have set variables that run a program of its own, such as PATH.
            queue.set_environment(job, environment)
            queue.note(job, "approved", Message("job_approved"))
    jobs_op.resume_queue(fleet)
    return job


def clear(fleet: Fleet, jobs: Sequence[Job] | None) -> Cleared:
    """Forget these jobs, or all that have ended. Their worktrees go, and their branches stay."""
    for job in jobs or ():
        if not job.has_ended:
            raise CodedError("job_has_not_ended", job=job.label, state=job.state, id=job.id)
    cleared = Cleared([], [])
    if not job_queue.exists(fleet.store):
        return cleared
    with job_queue.viewed(fleet.store) as queue:
        ended = queue.ended()
        followers = _followers([*ended, *queue.unfinished()])
    gone: set[int] = set()
    for group in _in_groups(ended if jobs is None else jobs):
        # The lock keeps a job from being retried while its worktree is being removed.
        with job_queue.opened(fleet.store) as queue:
            current = {job.id: job for job in queue.with_ids([one.id for one in group])}
            added_since = _followers(queue.unfinished())
            for job in (current[one.id] for one in group if one.id in current):
                waiting = [*followers.get(job.id, ()), *added_since.get(job.id, ())]
                follower = next((one for one in waiting if one.id not in gone), None)
                why_kept = _remove_files(fleet, job, follower)
                if why_kept:
                    cleared.kept.append((job, why_kept))
                else:
                    queue.delete(job)
                    gone.add(job.id)
                    cleared.gone.append(job)
    cleared.gone.sort(key=lambda job: job.id)
    return cleared


def _followers(jobs: Sequence[Job]) -> dict[int, list[Job]]:
    """By a job's id, those that follow it and may yet run, if only after a retry."""
    found: dict[int, list[Job]] = {}
    for job in jobs:
        for earlier in job.request.after if job.state != "done" else ():
            found.setdefault(earlier, []).append(job)
    return found


def _in_groups(jobs: Sequence[Job]) -> list[list[Job]]:
    """The jobs for each transaction, each job before those that it follows.

    A worktree takes time to remove, so each has a transaction of its own.
    """
    by_id = {job.id: job for job in jobs}
    order = list(TopologicalSorter({job.id: job.request.after for job in jobs}).static_order())
    ordered = [by_id[job_id] for job_id in reversed(order) if job_id in by_id]
    return [list(group) for _, group in groupby(ordered, lambda job: job.worktree and job.id)]


def _remove_files(fleet: Fleet, job: Job, follower: Job | None) -> str | None:
    """Returns why the job has to stay, if it has."""
    if not job.has_ended:
        return Message("it_was_retried")
    if follower:
        return Message("another_job_follows_it", job=follower.label)
    try:
        if job.worktree:
            why_kept = worktree.why_keep(job.worktree)
            if why_kept:
                return why_kept
            worktree.remove(job.worktree)
    except (ClikaeError, OSError) as error:
        return explained(error).cause
    shutil.rmtree(output_log.folder_of(fleet.store, job.id), ignore_errors=True)
    return None
