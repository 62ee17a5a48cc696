"""Ending a queued job: committing its work, adding up what it changed and spent, and saying so."""

from __future__ import annotations

import json
import time
from pathlib import Path

from clikae.failover import notifications
from clikae.jobs import changed_files, output_log, worktree
from clikae.jobs.endings import REASONS
from clikae.jobs.spending import spent_in
from clikae.launch.environment import git_identity
from clikae.model.job import FileChange
from clikae.model.plain_text import encodable, one_line
from clikae.model.queued_job import Job, JobState
from clikae.store import job_queue
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import files, log
from clikae.text.errors import ClikaeError, explained
from clikae.text.message import Message

_MAX_CHANGES = 2000


def note_files_before(store: Store, job: Job) -> None:
    """For a job with no worktree: remember the files as they are, unless that was done before."""
    path = _snapshot_path(store, job)
    if job.writes_in and not job.worktree and not files.exists(path):
        with log.ignoring(OSError):  # the changed files are then not known
            snapshot = changed_files.snapshot([Path(job.writes_in)])
            files.write_text(path, json.dumps({"files": snapshot}), durable=False)


def succeed(fleet: Fleet, job: Job) -> None:
    reason = Message("check_passed") if job.progress.check_passed else REASONS["done"]
    end(fleet, job.id, "done", "done", reason)


def end(fleet: Fleet, job_id: int, state: JobState, code: str, reason: str) -> None:
    store = fleet.store
    with job_queue.viewed(store) as queue:
        job = queue.get(job_id)
        fleet = Fleet(fleet.context._replace(environment=queue.environment_of(job)))
    changes = job.changes
    try:
        changes = _keep_changes(fleet, job, state, reason)
    except (ClikaeError, OSError) as error:
        problem = explained(error)
        if problem.code != code:  # or else the reason says this already
            reason = Message("work_not_committed", reason=reason, problem=problem.cause)
        if state == "done":
            state, code = "failed", problem.code
    spending = spent_in(fleet, job.progress.sessions, job.started_at) if job.started_at else None
    with job_queue.changing(store, job_id) as (queue, job):
        job.changes = changes and changes[:_MAX_CHANGES]
        job.spending = spending
        record_end(queue, job, state, code, reason)
    if state != "cancelled":
        notifications.job_ended(fleet, job)


def record_end(queue: job_queue.Queue, job: Job, state: JobState, code: str, reason: str) -> None:
    """By itself, this is enough for a job that no engine has run. The caller saves the job."""
    job.state = state
    job.code = code
    job.reason = one_line(reason)
    job.waiting_for = None
    job.is_cancelled = False
    job.ended_at = time.time()
    queue.note(job, state, reason)


def _keep_changes(fleet: Fleet, job: Job, state: JobState, reason: str) -> list[FileChange] | None:
    if job.worktree and worktree.was_removed(job.worktree) and state != "done":
        return worktree.changes(job.worktree)
    if job.worktree and job.worktree.git_folder:
        if worktree.restore_link(job.worktree):
            with job_queue.opened(fleet.store) as queue:
                queue.note(job, "warning", Message("git_link_restored"))
        tank = next((tank for tank in fleet.ai_tanks if tank.key == job.tank), None)
        identity = git_identity(fleet, tank) if tank else {}
        worktree.commit(job.worktree, f"{job.name}\n\nclikae job {job.id}: {reason}\n", identity)
        return worktree.changes(job.worktree)
    before = files.read_json_or_empty(_snapshot_path(fleet.store, job)).get("files")
    cwd = Path(job.request.cwd)
    names = changed_files.since(before if isinstance(before, dict) else None, [cwd], cwd)
    return None if names is None else [FileChange(encodable(name)) for name in names]


def _snapshot_path(store: Store, job: Job) -> Path:
    return output_log.folder_of(store, job.id) / "files-before.json"
