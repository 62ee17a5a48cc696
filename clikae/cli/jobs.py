"""`clikae jobs`. Its subcommands that add or change jobs are loaded only when they are used."""

from __future__ import annotations

import time
from collections.abc import Sequence

import click

from clikae.cli import job_tables, output
from clikae.cli.parsing import Seconds, hosts_option, json_option
from clikae.cli.request import open_fleet
from clikae.model import formatting
from clikae.model.queued_job import Job
from clikae.ops import jobs as jobs_op
from clikae.ops.job_inputs import MAX_TIMEOUT_SECONDS
from clikae.text.errors import CodedError
from clikae.text.message import Message

_ENDED_SHOWN = 30
_TIMED_OUT = 124  # as timeout(1) exits
_OTHER_MODULES = {
    "add": "job_add",
    **dict.fromkeys(("cancel", "retry", "approve", "clear"), "job_changes"),
}
all_option = click.option(
    "--all", "wants_all", is_flag=True, help="Also those that ended long ago."
)
follow_option = click.option("-f", "--follow", is_flag=True, help="Go on until the end.")


class _JobCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *_OTHER_MODULES])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _OTHER_MODULES:
            return super().get_command(ctx, cmd_name)
        module = __import__(f"clikae.cli.{_OTHER_MODULES[cmd_name]}", fromlist=[cmd_name])
        command: click.Command = getattr(module, cmd_name)
        return command


@click.group(cls=_JobCommands, invoke_without_command=True)
@all_option
@hosts_option
@json_option
@click.pass_context
def jobs(context: click.Context, wants_all: bool, hosts: bool, as_json: bool) -> None:
    """Queue prompts to run headless, on whichever tanks have fuel. Alone, it lists them.

    A JOB is an id, or a name. The jobs go on when the terminal closes.
    """
    if context.invoked_subcommand is None:
        context.invoke(list_jobs, wants_all=wants_all, hosts=hosts, as_json=as_json)
    elif wants_all or hosts or as_json:
        raise click.UsageError(Message("flag_before_subcommand", word=context.invoked_subcommand))


@jobs.command("list")
@all_option
@hosts_option
@json_option
def list_jobs(wants_all: bool, hosts: bool, as_json: bool) -> None:
    """List the jobs: all that have not ended, and the last 30 that have. JSON has them all."""
    ended = None if wants_all or as_json else _ENDED_SHOWN
    if hosts:
        from clikae.cli import host_tables
        from clikae.ops import host_listings

        rows = host_listings.jobs(open_fleet(), ended)
        host_tables.show(rows, host_tables.jobs, Message("no_jobs"), as_json)
        return
    found, left_out = jobs_op.listed(open_fleet(), ended)
    if as_json:
        job_tables.print_json(found)
    elif found:
        job_tables.print_table(found)
    else:
        output.err(Message("no_jobs"))
    if left_out:
        output.err((Message("older_jobs", count=left_out), output.DIM))


@jobs.command()
@click.argument("word", metavar="JOB")
@json_option
def show(word: str, as_json: bool) -> None:
    """Show one job: its prompt, what came of it, and how to resume its session."""
    fleet = open_fleet()
    [job] = jobs_op.named(fleet, [word])
    prompt = jobs_op.prompt_of(fleet, job)
    if as_json:
        output.as_json(jobs_op.detail_json(job, prompt))
    else:
        job_tables.print_details(job, prompt)


@jobs.command()
@click.argument("word", metavar="JOB")
@follow_option
def logs(word: str, follow: bool) -> None:
    """Print what a job's engine said and did, and what its check printed."""
    fleet = open_fleet()
    [job] = jobs_op.named(fleet, [word])
    if job.started_at is None:
        output.err((Message("job_not_started", job=job.label, reason=job.reason or ""), output.DIM))
    for text in jobs_op.output(fleet, job, follow=follow):
        output.write(text, end="")
        output.flush()


@jobs.command()
@click.argument("words", nargs=-1, metavar="[JOB]...")
@follow_option
@json_option
def events(words: tuple[str, ...], follow: bool, as_json: bool) -> None:
    """Print what has happened to the jobs. With --follow, the JSON is one object to a line."""
    fleet = open_fleet()
    found = jobs_op.events(fleet, jobs_op.named(fleet, words) if words else None, follow=follow)
    if as_json and not follow:
        output.as_json([jobs_op.event_json(event) for event in found])
        return
    for event in found:
        if as_json:
            output.as_json(jobs_op.event_json(event), indent=None)
        else:
            when = formatting.clock(event.at, time.time())
            job_tables.print_event(when, event)


@jobs.command()
@click.argument("words", nargs=-1, metavar="[JOB]...")
@click.option(
    "--timeout", type=Seconds(0, MAX_TIMEOUT_SECONDS), metavar="SECS", help="Give up after that."
)
@json_option
def wait(words: tuple[str, ...], timeout: float | None, as_json: bool) -> None:
    """Wait for these jobs to end, or for all that are listed. It succeeds only if they all did."""
    fleet = open_fleet()
    told: set[int] = set()

    def show_progress(current: Sequence[Job]) -> None:
        for job in current:
            if job.needs_the_user and job.id not in told:
                told.add(job.id)
                output.warn(f"{job.label}: {job.reason}")
        running = sum(job.state == "running" for job in current)
        queued = sum(job.state == "queued" for job in current)
        output.status(Message("waiting_for_jobs", running=running, queued=queued))

    found = jobs_op.wait(fleet, jobs_op.named_or_all(fleet, words or None), timeout, show_progress)
    output.status("")
    if as_json:
        job_tables.print_json(found)
    elif found:
        job_tables.print_table(found)
    pending = sum(not job.has_ended for job in found)
    failed = sum(job.state != "done" for job in found)
    if pending:
        raise CodedError("jobs_not_over", count=pending, total=len(found), exit_code=_TIMED_OUT)
    if failed:
        raise CodedError("jobs_failed", count=failed, total=len(found))


@jobs.command()
@click.argument("words", nargs=-1, metavar="[JOB]...")
@click.option("--since", metavar="TIME", help="Leave out those that ended before, as in 12h.")
@click.option("--html", "page", type=click.Path(), metavar="FILE", help="Write it as a page.")
@json_option
def report(words: tuple[str, ...], since: str | None, page: str | None, as_json: bool) -> None:
    """Give each job's outcome, reply, branch, changes, tanks and cost."""
    from clikae.ops import job_report

    fleet = open_fleet()
    found = job_report.jobs_for(fleet, words or None, since)
    if page is not None:
        job_report.write_page(fleet, found, page)
        output.done(Message("report_written", path=formatting.place(page)), to_stderr=True)
    if as_json:
        output.as_json([jobs_op.detail_json(job, jobs_op.prompt_of(fleet, job)) for job in found])
    elif page is None:
        for job in found:
            job_tables.print_details(job, None)
            output.write()
        output.write((job_report.summary(found) or Message("no_jobs"), output.BOLD))
