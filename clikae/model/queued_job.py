"""The data of a job in the queue. It is stored as JSON, so a field is never renamed."""

from __future__ import annotations

import time
from typing import Literal, NamedTuple

from msgspec import Struct, field

from clikae.model.consent import ConsentKind
from clikae.model.job import FileChange, Progress, Spending
from clikae.text.errors import CodedError
from clikae.text.message import Message

JobState = Literal["queued", "running", "done", "failed", "cancelled"]
# A question is read-only. A carry runs no engine: it is in the queue only to be approved.
JobKind = Literal["task", "question", "carry", "experiment"]
WaitingFor = Literal[
    "approval", "retry", "job", "time", "session", "directory", "slot", "tank", "fuel", "spare"
]
JOB_VARIABLE = "CLIKAE_JOB"  # set to a job's id for its engine and its check


class QueuedExperiment(Struct, gc=False):
    """The experiment whose trials a job runs."""

    id: str
    plan: str  # the path of its file
    page: str
    tanks: list[str]  # those that it may run on


class JobRequest(Struct, omit_defaults=True, gc=False):
    """What a job is asked to do, apart from its prompt."""

    cwd: str
    engines: list[str]  # those that it may run on
    kind: JobKind = "task"
    tank: str | None = None  # the only one that it may run on; for a carry, the target
    args: list[str] = []
    check: str | None = None
    retries: int = 0
    timeout: float | None = None
    after: list[int] = []
    at: float | None = None
    spare: bool = False
    commit: str | None = None  # if it gets a worktree: the checkout's commit when it was added
    consents: list[ConsentKind] = []
    asked_by: str | None = None  # the tank of the model that asked for it
    session: str | None = None  # the one that a carry moves
    experiment: QueuedExperiment | None = None


class Worktree(Struct, gc=False):
    """A job's own checkout. Its git folders are recorded before the engine can change anything."""

    path: str
    branch: str
    base: str  # the commit that the branch started at
    repository: str  # the git folder that all the project's checkouts share
    subfolder: str = ""  # where the job works, from the top
    git_folder: str | None = None  # the worktree's own. None until it has been made


class Job(Struct, omit_defaults=True, gc=False):
    """One job, and all that has come of it."""

    id: int
    name: str
    request: JobRequest
    created_at: float
    state: JobState = "queued"
    waiting_for: WaitingFor | None = None
    reason: str | None = None  # why it waits, or how it ended
    code: str | None = None  # how it ended, for programs
    tank: str | None = None  # where it runs, or last ran
    worktree: Worktree | None = None
    progress: Progress = field(default_factory=Progress)
    work: tuple[str, str] | None = None  # while it waits: the tank and session to go on from
    sessions_given_up: int = 0  # how many of its first sessions it must not go on from
    avoids: dict[str, float] = {}  # each tank that stopped it, and when to try that one again
    needs_approval: bool = False  # it stays set if the job is cancelled instead
    is_cancelled: bool = False  # set until the runner has stopped it
    started_at: float | None = None
    seen_at: float | None = None  # the last time that it was known to be running
    ended_at: float | None = None
    changes: list[FileChange] | None = None
    spending: Spending | None = None
    tank_changes: int = 0  # how many renames and removals its tanks' keys have followed

    @property
    def has_ended(self) -> bool:
        return self.state not in ("queued", "running")

    @property
    def needs_the_user(self) -> bool:
        return self.waiting_for in ("approval", "retry")

    @property
    def can_be_retried(self) -> bool:
        return self.state in ("failed", "cancelled") or self.waiting_for == "retry"

    @property
    def identity(self) -> tuple[str, int]:
        """What stays the same while its state changes."""
        return "job", self.id

    @property
    def label(self) -> str:
        return f"{self.id} ({self.name})"

    @property
    def session(self) -> tuple[str, str] | None:
        """Its latest session's tank and id. A question keeps none."""
        is_kept = self.progress.sessions and self.request.kind == "task"
        return self.progress.sessions[-1] if is_kept else None

    @property
    def tanks(self) -> list[str]:
        """Each tank that it has run on, in order."""
        used = [key for key, _ in self.progress.sessions] + [self.tank]
        return [key for key in dict.fromkeys(used) if key]

    @property
    def seconds_taken(self) -> float:
        """From its first start until its end, or until now."""
        return (self.ended_at or time.time()) - self.started_at if self.started_at else 0

    @property
    def writes_in(self) -> str | None:
        """The directory that no other job may write in meanwhile."""
        if self.worktree:
            return self.worktree.path
        is_in_place = self.request.kind == "task" and not self.request.commit
        return self.request.cwd if is_in_place else None

    def wait_for(self, what: WaitingFor | None, reason: str | None = None) -> None:
        self.state = "queued"
        self.waiting_for = what
        self.reason = reason

    def require_queued(self) -> None:
        """Refuse to approve a job that has started or ended, as while the user was being asked."""
        if self.state != "queued":
            raise CodedError("job_needs_no_approval", job=self.label, state=self.state)

    def await_approval(self) -> None:
        self.needs_approval = True
        self.wait_for("approval", Message("waits_for_approval", id=self.id))


class Wait(NamedTuple):
    """Why a job cannot start now."""

    what: WaitingFor
    reason: str
    until: float | None = None  # when that may change by itself
    is_for_busy_tank: bool = False  # nothing but another job keeps it off a tank


class JobEvent(NamedTuple):
    """One thing that happened to a job."""

    id: int
    job: int
    at: float
    kind: str
    text: str
