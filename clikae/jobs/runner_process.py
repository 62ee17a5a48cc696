"""Starting the runner when there is work, and noticing that an earlier one was killed."""

from __future__ import annotations

import fcntl
import sys
import time
from collections.abc import Sequence

from clikae.adapters.registry import ai_engines
from clikae.model.agent import IDENTITY, INSIDE
from clikae.model.fuel import DAY
from clikae.model.queued_job import JOB_VARIABLE, Job
from clikae.store import job_queue
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import files
from clikae.text.message import Message


def has_work(unfinished: Sequence[Job]) -> bool:
    """Whether any job could start or end before the user acts, or has yet to say why it waits."""
    ids = {job.id for job in unfinished}

    def is_held_up(job: Job) -> bool:
        follows_another = job.waiting_for == "job" and not ids.isdisjoint(job.request.after)
        return job.needs_the_user or job.request.kind == "carry" or follows_another

    return any(job.is_cancelled or not is_held_up(job) for job in unfinished)


def start_if_needed(fleet: Fleet, *, by_own_server: bool = False) -> None:
    """Start the runner if there is work and it is not running.

    A command inside an engine never does: the runner would be in that engine's sandbox, with
    variables that the model chose. clikae's MCP server may, since the engine itself starts that.
    """
    store = fleet.store
    with job_queue.viewed(store) as queue:
        if not has_work(queue.unfinished()):
            return
    from clikae.sessions.enclosing import is_inside_an_engine

    # This comes before the lock, since whoever finds that held counts on a runner.
    if not by_own_server and is_inside_an_engine(fleet):
        return
    with open(job_queue.folder_of(store) / "runner.lock", "ab", opener=files.private) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:  # whoever holds it looks at the queue again after letting go
            return
        _requeue_interrupted(store)
        _detach(fleet, lock.fileno())


def _requeue_interrupted(store: Store) -> None:
    """The caller holds the runner's lock, so no job is really running."""
    with job_queue.opened(store) as queue:
        for job in queue.unfinished():
            if job.state != "running" or job.request.kind == "carry":
                continue
            if time.time() > (job.seen_at or 0) + DAY:
                job.wait_for("retry", Message("interrupted_long_ago", id=job.id))
            else:
                job.wait_for(None)
            if len(job.progress.sessions) > job.sessions_given_up:
                job.work = job.session
            job.progress.was_limited = False
            queue.note(job, "interrupted", job.reason or Message("runner_was_ended"))
            queue.save(job)


def _detach(fleet: Fleet, lock: int) -> None:
    """The runner inherits the lock, so there is no moment in which a second could start."""
    import subprocess

    runner = [sys.executable, "-P", "-m", "clikae.jobs.runner", str(lock)]
    # Through a shell that ends at once, the runner is nobody's child, and is not ended with it.
    subprocess.run(
        ["/bin/sh", "-c", '"$@" &', "sh", *runner],
        env=lasting_environment(fleet)[0],
        cwd="/",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[lock],
        start_new_session=True,
        check=True,
    )


def lasting_environment(fleet: Fleet) -> tuple[dict[str, str], list[str]]:
    """The caller's environment, for work that outlives the caller.

    It lacks what ties a process to one tank, terminal or session. The second part names the
    variables that were left out because they would replace a tank's login.
    """
    from clikae.launch.environment import borrowed_identity, overriding
    from clikae.launch.start import SUPERVISOR
    from clikae.system.run_tree import RUN_VARIABLE
    from clikae.system.tmux import OUTER_VARIABLES

    inherited = fleet.outer_environment
    logins = []
    unwanted = {JOB_VARIABLE, RUN_VARIABLE, SUPERVISOR, INSIDE, IDENTITY, *OUTER_VARIABLES}
    unwanted.update(borrowed_identity(fleet, None))
    for engine in ai_engines():
        logins += overriding(engine, inherited, fleet.settings.keep_env)
        unwanted.update(logins, engine.markers, [engine.own_variable or "", engine.default_pin])
    kept = {name: value for name, value in inherited.items() if name not in unwanted}
    return kept | {"CLIKAE_HOME": str(fleet.store.root)}, logins
