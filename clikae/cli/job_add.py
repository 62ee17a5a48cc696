"""`clikae jobs add`."""

from __future__ import annotations

import os
import shlex
import time
from typing import Any

import click
from click.core import ParameterSource

from clikae.cli import headless, job_tables, output, prompts
from clikae.cli.parsing import Seconds, json_option
from clikae.cli.request import open_fleet
from clikae.model import formatting
from clikae.ops import new_jobs, task_file
from clikae.ops.job_inputs import MAX_TIMEOUT_SECONDS
from clikae.ops.new_jobs import JobOptions
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message


@click.command()
@click.argument("prompt", required=False, metavar="[PROMPT] [-- ARGS]")
@click.option("--prompt-file", type=click.Path(), metavar="FILE", help="Read it there. - is stdin.")
@click.option("--file", "tasks", type=click.Path(), metavar="TOML", help="Add a task file's jobs.")
@click.option("--name", help="What to call it [default: the prompt's start].")
@click.option(
    "--engine", "engines", multiple=True, metavar="ENGINE", help="It may use this one. Repeatable."
)
@click.option("--tank", metavar="TANK", help="Run it only there, and wait if that is dry.")
@click.option("--cwd", type=click.Path(), metavar="DIR", help="Where it works [default: here].")
@click.option("--worktree", is_flag=True, help="Give it a branch and a worktree of its own.")
@headless.check_options
@click.option(
    "--timeout",
    type=Seconds(0, MAX_TIMEOUT_SECONDS),
    metavar="SECS",
    help="End a run that takes longer.",
)
@click.option("--after", multiple=True, metavar="JOB", help="Once that is done. Repeatable.")
@click.option("--at", metavar="TIME", help="Not before then, as in 23:00, 2h or tomorrow 6am.")
@click.option("--spare", is_flag=True, help="Use only weekly quota that is about to lapse.")
@click.option("--host", metavar="HOST", help="Queue it on that machine. --cwd is then its path.")
@click.option("-y", "--yes", is_flag=True, help="With --host: cross a binding without asking.")
@json_option
@click.pass_context
def add(
    context: click.Context,
    /,
    prompt: str | None,
    prompt_file: str | None,
    tasks: str | None,
    name: str | None,
    host: str | None,
    yes: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Queue a job, or all the jobs of a task file, and return at once.

    The engine may write in the job's directory, or in its worktree. ARGS are added to its command.
    With --file, the other flags are defaults for its jobs.
    """
    fleet = open_fleet()
    given = {
        key: value
        for key, value in options.items()
        if context.get_parameter_source(key) is not ParameterSource.DEFAULT
    }
    if context.obj:
        given["args"] = context.obj
    if prompt == "-":
        raise CodedError("dash_is_no_prompt")
    if prompt and prompt.lower().endswith(".toml") and os.path.isfile(prompt):
        raise CodedError("task_file_is_no_prompt", file=shlex.quote(prompt))
    text = headless.read_prompt(prompt, prompt_file)
    if tasks is not None and (text is not None or name is not None):
        raise CodedError("task_file_with_prompt")
    if tasks is not None:
        wanted = task_file.read(fleet.context.absolute(tasks), given)
    elif text is not None:
        wanted = [JobOptions(text, name, **given)]
    else:
        raise CodedError("nothing_to_queue")
    if host:
        _add_on_host(fleet, host, wanted, given.get("cwd"), yes=yes, as_json=as_json)
    elif yes:
        raise CodedError("flag_needs_host", flag="--yes")
    else:
        _add_here(fleet, wanted, as_json=as_json)


def _add_on_host(
    fleet: Fleet, host: str, wanted: list[JobOptions], cwd: str | None, *, yes: bool, as_json: bool
) -> None:
    from clikae.cli.host_carry import agree
    from clikae.ops import host_jobs

    proposal = host_jobs.propose(fleet, host, wanted, cwd)
    # A model cannot agree for the user, and the host's approval would not show this binding.
    is_agreed = yes and not proposal.wish.is_from_an_engine
    added = host_jobs.add(fleet, proposal, agree(proposal.consents, yes=is_agreed))
    if as_json:
        output.as_json(added)
    ids = ", ".join(str(job["id"]) for job in added)
    output.done(Message("queued_on_host", host=host, ids=ids), to_stderr=as_json)
    if proposal.wish.is_from_an_engine:
        output.warn(Message("added_inside_an_engine"))


def _add_here(fleet: Fleet, wanted: list[JobOptions], *, as_json: bool) -> None:
    proposal = new_jobs.propose(fleet, wanted)
    needed = dict.fromkeys(consent for job in proposal for consent in job.consents)
    added = new_jobs.add(fleet, proposal, prompts.consents_by_naming(needed, pause=False))
    if as_json:
        job_tables.print_json(added)
    first = added[0]
    if len(added) == 1:
        news = Message("one_job_queued", job=first.label)
    else:
        news = Message("jobs_queued", count=len(added), first=first.id, last=added[-1].id)
    output.done(news, to_stderr=as_json)
    for job in added:
        if job.request.at:
            when = formatting.clock(job.request.at, time.time())
            output.err(Message("job_starts_later", job=job.label, time=when))
    if first.waiting_for == "approval":
        output.warn(Message("added_inside_an_engine"))
