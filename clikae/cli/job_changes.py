"""`clikae jobs cancel`, `retry`, `approve` and `clear`."""

from __future__ import annotations

from collections.abc import Sequence

import click

from clikae.cli import job_tables, output, prompts
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.model import formatting
from clikae.model.queued_job import Job
from clikae.ops import job_changes
from clikae.ops import jobs as jobs_op
from clikae.text.errors import CodedError
from clikae.text.message import Message

jobs_argument = click.argument("words", nargs=-1, metavar="[JOB]...")


def _print(jobs: Sequence[Job], *, as_json: bool) -> None:
    if as_json:
        job_tables.print_json(jobs)
    elif jobs:
        job_tables.print_table(jobs)
    else:
        output.err(Message("no_such_jobs"))


def _require_one_of(words: Sequence[str], has_flag: bool, flag: str) -> None:
    if bool(words) == has_flag:
        raise CodedError("jobs_or_flag", flag=flag)


@click.command()
@jobs_argument
@click.option("--all", "wants_all", is_flag=True, help="All that have not ended.")
@json_option
def cancel(words: tuple[str, ...], wants_all: bool, as_json: bool) -> None:
    """Stop jobs, or take them out of the queue. What they have done so far is kept."""
    _require_one_of(words, wants_all, "--all")
    fleet = open_fleet()
    found = jobs_op.named(fleet, words) if words else jobs_op.unfinished(fleet)
    _print(job_changes.cancel(fleet, found) if found else [], as_json=as_json)


@click.command()
@jobs_argument
@click.option("--failed", is_flag=True, help="All that have failed, or that wait for a retry.")
@json_option
def retry(words: tuple[str, ...], failed: bool, as_json: bool) -> None:
    """Queue jobs again that failed or were cancelled. Each goes on from its session."""
    _require_one_of(words, failed, "--failed")
    fleet = open_fleet()
    if words:
        found = jobs_op.named(fleet, words)
    else:
        every, _ = jobs_op.listed(fleet)
        found = [job for job in every if job.state == "failed" or job.waiting_for == "retry"]
    _print(job_changes.retry(fleet, found) if found else [], as_json=as_json)


@click.command()
@jobs_argument
def approve(words: tuple[str, ...]) -> None:
    """Show what a model has asked for, and ask whether it may. With no JOB, go through them all.

    It works only on a terminal, and not from inside an engine. `cancel` turns a request down.
    """
    fleet = open_fleet()
    job_changes.check_may_approve(fleet)
    if words:
        found = jobs_op.named(fleet, words)
    else:
        found = [job for job in jobs_op.unfinished(fleet) if job.waiting_for == "approval"]
    if not found:
        output.err(Message("nothing_to_approve"))
    for job in found:
        if job.waiting_for == "approval":
            output.write((f"{job.id} {job.name}", output.BOLD))
            job_tables.print_block("Prompt", jobs_op.prompt_of(fleet, job))
            for fact in job_changes.what_it_would_do(job):
                output.write(f"  {fact}")
            output.flush()
            if not prompts.confirm(Message("ask_approve")):
                output.write(Message("left_waiting", id=job.id))
                continue
        # The facts above have said that it goes to another vendor, if it does.
        approved = job_changes.approve(fleet, job, prompts.consents(["other_vendor"]))
        output.done(
            approved.reason if approved.has_ended and approved.reason else Message("job_approved")
        )


@click.command()
@jobs_argument
@json_option
def clear(words: tuple[str, ...], as_json: bool) -> None:
    """Forget these jobs, or all that have ended, and move their worktrees to the trash.

    Their branches and sessions stay. So does a job whose worktree has uncommitted work.
    """
    fleet = open_fleet()
    gone, kept = job_changes.clear(fleet, jobs_op.named(fleet, words) if words else None)
    for job, why in kept:
        output.warn(Message("job_kept", job=job.label, why=why))
    if as_json:
        job_tables.print_json(gone)
    if words and kept:
        raise CodedError("not_all_cleared", count=len(kept), total=len(kept) + len(gone))
    output.done(Message("jobs_cleared", jobs=formatting.count(len(gone), "job")), to_stderr=as_json)
