"""The demo's jobs: a night's work, and a few that are still to come. No runner is behind them."""

from __future__ import annotations

import time
from pathlib import Path

from clikae.jobs import output_log
from clikae.model.fuel import HOUR, MINUTE
from clikae.model.job import FileChange, Progress, Spending
from clikae.model.queued_job import Job, JobRequest, Worktree
from clikae.store import job_queue
from clikae.store.fleet import Fleet

_CHECK = "pytest -q"
# Each job's prompt and output, by its name.
_TEXTS = {
    "type hints": (
        "Add type hints to orders/, until mypy --strict passes there.",
        "▸ Bash mypy --strict orders\n▸ Edit orders/models.py\n▸ Edit orders/views.py\n"
        "mypy now passes for orders/. It found one bug: `total` could be None for a draft.\n"
        "▸ check pytest -q\n214 passed in 9.31s",
    ),
    "flaky cart test": (
        "test_cart_expiry fails once in ten runs. Find the cause, and fix it.",
        "▸ Read tests/test_cart.py\n· claude/work ran dry. You've hit your 5-hour limit\n"
        "· Moved from claude/work to claude/personal.\n▸ Edit tests/test_cart.py\n"
        "The test compared two calls of now(). It freezes the clock instead.\n"
        "▸ check pytest -q\n214 passed in 9.02s",
    ),
    "pydantic 3": (
        "Upgrade to pydantic 3.",
        "▸ Edit pyproject.toml\n▸ check pytest -q\n"
        "FAILED tests/test_export.py::test_csv - TypeError: cannot serialise Decimal\n"
        "1 failed, 213 passed in 9.40s",
    ),
    "pagination docs": (
        "Document cursor pagination in docs/api.md, with an example for each endpoint.",
        "▸ Read orders/views.py\n▸ Read docs/api.md\n"
        "Three endpoints page by cursor, and /exports still pages by offset.\n▸ Edit docs/api.md",
    ),
    "changelog": ("Write the changelog for the next release.", ""),
    "dead code": ("Find code that nothing calls, and remove it.", ""),
    "idempotency tests": ("Write tests that a retried webhook never charges twice.", ""),
}


def add_jobs(fleet: Fleet, project: Path) -> None:
    jobs = _jobs(project, time.time())
    with job_queue.opened(fleet.store) as queue:
        for job in jobs:
            prompt, output = _TEXTS[job.name]
            queue.add(job, prompt, {})
            output_log.add(fleet.store, job.id, output)


def _jobs(project: Path, now: float) -> list[Job]:
    jobs = []
    for number, name in enumerate(_TEXTS, 1):
        request = JobRequest(str(project), ["claude", "codex"], check=_CHECK, commit="demo")
        jobs.append(Job(number, name, request, now - 9 * HOUR))
    hints, flaky, upgrade, docs, changelog, dead_code, asked = jobs

    def ran(job: Job, tanks: list[str], started_at: float) -> None:
        job.state = "running"
        job.tank = tanks[-1]
        job.started_at = started_at
        job.progress = Progress([(tank, "") for tank in tanks], attempts=len(tanks))
        job.worktree = Worktree("", f"clikae-job/{job.id}-{job.name.replace(' ', '-')}", "", "")

    def ended(job: Job, minutes: int, cost: float, *changes: FileChange) -> None:
        has_passed = job is not upgrade
        job.state = "done" if has_passed else "failed"
        job.reason = "check passed" if has_passed else "check failed"
        job.progress.check_passed = has_passed
        job.ended_at = (job.started_at or 0) + minutes * MINUTE
        job.changes = list(changes)
        job.spending = Spending(900 * minutes, 1100 * minutes, 60_000 * minutes, 0, cost)

    ran(hints, ["codex/work"], now - 9 * HOUR)
    ended(
        hints,
        24,
        1.84,
        FileChange("orders/models.py", 61, 38),
        FileChange("orders/views.py", 27, 19),
    )
    ran(flaky, ["claude/work", "claude/personal"], now - 9 * HOUR)
    ended(flaky, 11, 0.92, FileChange("tests/test_cart.py", 6, 3))
    ran(upgrade, ["claude/personal"], now - 8 * HOUR)
    ended(upgrade, 37, 3.15, FileChange("pyproject.toml", 1, 1))
    ran(docs, ["grok/main"], now - 6.5 * MINUTE)
    changelog.wait_for("job", f"it follows {docs.label}")
    dead_code.wait_for("spare", "claude/personal has nothing to spare before tomorrow")
    asked.request = JobRequest(str(project), ["codex"], commit="demo", asked_by="codex/work")
    asked.await_approval()
    return jobs
