"""The JSON results of the operations. Keys may be added, and are never renamed or removed.

The Python API returns these same objects. Times are ISO 8601 in UTC, and what is unknown is None.
"""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict

# "from" is a keyword, so this one cannot be written as a class.
CarryResult = TypedDict(
    "CarryResult",
    {
        "mechanism": Literal["resume", "brief", "import", "fresh"],
        "from": str,
        "to": str,
        "session": str | None,
        "brief": str | None,
        "argv": list[str],
        "context_tokens": int | None,
        "brief_tokens": int | None,
        "host": str | None,
        "cwd": str | None,
    },
)


class TankResult(TypedDict):
    """A tank that was made, renamed or removed. The first four keys are those of `tanks --json`."""

    cli: str
    profile: str
    account: str | None
    path: str
    notes: list[str]


class LiveSessionResult(TypedDict):
    """A session that is open now. `state` is idle, busy, waiting, dry or open."""

    session: str | None
    title: str | None
    engine: str
    tank: str
    cwd: str | None
    pid: int | None
    state: str
    since: str | None
    agent: str | None


class BurnResult(TypedDict):
    """How a burn ended. `code` is for programs, and `reason` says the same in words."""

    ok: bool
    code: str | None
    engine: str | None
    tank: str | None
    artifact: str | None
    artifact_bytes: int | None
    reason: str | None
    reset: str | None
    resets_at: str | None
    run_id: str | None
    session: str | None
    log: str | None
    denied_tools: list[str] | None
    rerouted_from: list[str]
    notes: list[str]
    detail: str | None
    elapsed_s: int
    reply: str | None
    check_passed: bool | None
    check_output: str | None
    changed_files: list[str] | None
    tokens: dict[str, int] | None
    cost: float | None
    attempts: int


class LegResult(TypedDict):
    """What one tank answered in a `conduct`."""

    engine: str
    tank: str
    status: str | None
    detail: str | None
    caveat: str | None
    denied_tools: list[str] | None
    output: str
    output_bytes: int
    log: str | None


class ConductResult(TypedDict):
    """The answers of several tanks to one question."""

    ok: bool
    out_dir: str
    captured: int
    dry: int
    other: int
    legs: list[LegResult]


class BranchResult(TypedDict):
    """A new session, made of the first `at` steps of `source`."""

    id: str | None
    engine: str
    tank: str
    cwd: str | None
    source: str
    at: int


class ReplayResult(BranchResult):
    """A branch, and how the engine went on from it."""

    outcome: str
    detail: str | None
    reply: str | None
    fixture_misses: list[dict[str, Any]]
    skipped_writes: list[str]
    tools: str
    commit: str | None
    files: Literal["commit", "then", "today"]
    rebuilt: dict[str, Any] | None
    denied_tools: list[str]
    through: int | None
    later_prompts_sent: int
    check_passed: bool | None
    check_output: str | None


class BisectResult(TypedDict):
    """The first step after which a check fails, and each step that it was run at."""

    id: str
    outcome: Literal["found", "fails_from_start", "never_fails"]
    first_bad_step: int | None
    last_good_step: int | None
    changing_steps: list[int]
    changed_files: list[str]
    other_suspects: list[int]
    checked: list[dict[str, Any]]
    check_output: str | None
    rebuilt: dict[str, Any]


class ImportResult(TypedDict):
    """The session that an import has made, and what it could not keep."""

    id: str
    engine: str
    tank: str
    cwd: str
    steps: int
    lost: list[str]


class DiffResult(TypedDict):
    """Where two sessions differ, in their steps and in their files, and a summary of each."""

    first_divergence: int | None
    a: dict[str, Any]
    b: dict[str, Any]
    steps: list[dict[str, Any]]
    files: list[dict[str, Any]] | None


class ExperimentResult(TypedDict):
    """An experiment's trials and pass rates. `html` is its page, which a dry run does not write."""

    id: str
    source: str
    title: str
    at: int
    check: str
    tools: str
    commit: str | None
    copied_at: str | None
    tanks: list[str]
    repeats: int
    runs: int
    max_runs: int
    pending: int
    stopped: str | None
    confidence: float
    baseline: str
    arms: list[dict[str, Any]]
    trials: list[dict[str, Any]]
    html: str | None
    through: int | None
    rebuilt: list[dict[str, Any]]
    job: int | None


class PastExperimentResult(TypedDict):
    """An experiment in the list. One that the first release ran lacks what its plan said."""

    id: str
    source: str | None
    title: str | None
    at: int | None
    check: str | None
    plan: str | None
    stopped: str | None
    running: bool
    pending: int | None
    arms: list[dict[str, Any]]
    updated_at: str | None
    html: str | None


class ExportResult(TypedDict):
    """A session as a JSON document."""

    id: str
    engine: str
    tank: str
    cwd: str | None
    title: str
    ref: str
    diverged: list[str]
    steps: list[dict[str, Any]]


class UsageResult(TypedDict):
    """Requests, tokens and their estimated price. `windows` and `note` come only with a window."""

    rows: list[dict[str, Any]]
    total: dict[str, Any]
    unpriced: list[str]
    skipped: int
    windows: NotRequired[list[dict[str, Any]]]
    note: NotRequired[str]


class MarkResult(TypedDict):
    """A session's title, the name that the user gave it, and whether it is pinned."""

    id: str
    engine: str
    title: str
    name: str | None
    pinned: bool


class JobResult(TypedDict):
    """A job in the queue. `reason` says in words what `waiting_for` or `code` says for programs."""

    id: int
    name: str
    kind: Literal["task", "question", "carry", "experiment"]
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    waiting_for: str | None
    code: str | None
    reason: str | None
    engine: str | None
    tank: str | None
    cwd: str
    worktree: str | None
    branch: str | None
    session: str | None
    reply: str | None
    check_passed: bool | None
    changed_files: list[str] | None
    denied_tools: list[str]
    tokens: dict[str, int] | None
    cost: float | None
    attempts: int


class JobDetailResult(JobResult):
    """A job, with what it was asked and all that is known of its runs."""

    prompt: str
    engines: list[str]
    args: list[str]
    check: str | None
    check_output: str | None
    retries: int
    timeout: float | None
    after: list[int]
    at: str | None
    spare: bool
    asked_by: str | None
    tanks: list[str]
    diff: list[dict[str, Any]] | None
    log: str | None
    created_at: str | None
    started_at: str | None
    ended_at: str | None


class JobEventResult(TypedDict):
    """One thing that happened to a job."""

    job: int
    at: str | None
    event: str
    text: str
