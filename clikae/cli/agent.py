"""`clikae agent` and its subcommands."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable

import click

from clikae.agents import client
from clikae.agents.client import AgentClient
from clikae.cli import agent_move, agent_start, headless, output
from clikae.cli.parsing import Number, json_option
from clikae.cli.request import this_context, this_store
from clikae.model import formatting
from clikae.model.agent import Decision, Reply
from clikae.text.errors import CodedError
from clikae.text.message import Message

_timeout_option = click.option(
    "--timeout", type=Number(0, 10**7), metavar="SECS", help="Stop waiting. The turn goes on."
)
_COLOURS = {"idle": output.GREEN, "waiting": output.YELLOW, "dry": output.RED}


def _agent_named(name: str) -> AgentClient:
    return AgentClient(this_store(), name)


@click.group(invoke_without_command=True)
@click.pass_context
def agent(context: click.Context) -> None:
    """Drive an engine's real session from a script, while a person can watch and take
    over.
    """
    if context.invoked_subcommand is None:
        context.invoke(ps)


agent.add_command(agent_start.start)
agent.add_command(agent_move.move)


@agent.command()
@click.argument("name")
@click.argument("text", required=False)
@click.option(
    "--file",
    type=click.Path(),
    help="Read the prompt from there. With neither, it is read from stdin.",
)
@click.option("--command", is_flag=True, help="Run it as a slash command.")
@click.option("--no-wait", is_flag=True, help="Only queue it.")
@_timeout_option
@json_option
def ask(
    name: str,
    text: str | None,
    file: str | None,
    command: bool,
    no_wait: bool,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Send a prompt, and print the reply. It returns early if the agent waits for a decision."""
    handle = _agent_named(name)
    if no_wait and timeout is not None:
        raise CodedError("no_wait_conflict")
    if text is None and file is None and sys.stdin.isatty():
        raise CodedError("no_prompt")
    if text in (None, "-") and file is None:
        text = None
        file = "-"
    prompt = headless.read_prompt(text, file) or ""
    _report(
        handle,
        lambda: handle.ask(prompt, wait=not no_wait, timeout=timeout, command=command),
        as_json,
    )


@agent.command()
@click.argument("name")
@_timeout_option
@json_option
def wait(name: str, timeout: float | None, as_json: bool) -> None:
    """Wait until it is done or needs a decision, and print its last reply."""
    handle = _agent_named(name)
    _report(handle, lambda: handle.wait(timeout=timeout), as_json)


def _report(handle: AgentClient, get: Callable[[], Reply], as_json: bool) -> None:
    try:
        reply = get()
    except TimeoutError:
        if as_json:
            output.as_json(Reply(handle.name, handle.status()["session"], None, None)._asdict())
        raise CodedError("agent_still_working", name=handle.name) from None
    if as_json:
        output.as_json(reply._asdict())
    elif reply.outcome == "completed":
        output.write(reply.reply or "")
    elif reply.outcome == "waiting":
        waits = [f"{request.id}: {formatting.request(request)}" for request in handle.pending()]
        on_screen = Message("decision_on_screen", name=handle.name)
        output.warn(Message("agent_waits", name=handle.name, waits="; ".join(waits) or on_screen))
    elif reply.outcome == "interrupted":
        output.warn(Message("turn_interrupted"))
    reason = (reply.reply or Message("no_reason")).rstrip(".")
    if reply.outcome == "dry":
        raise CodedError("agent_dry", name=handle.name, reason=reason)
    if reply.outcome == "failed":
        raise CodedError("turn_failed", reason=reason, name=handle.name)


@agent.command()
@click.option("-a", "--all", "stopped_too", is_flag=True, help="Also those that were stopped.")
@json_option
def ps(stopped_too: bool = False, as_json: bool = False) -> None:
    """List the agents."""
    problems: list[str] = []
    rows = [
        handle.status()
        for handle in client.listed(this_store(), stopped_too=stopped_too, problems=problems)
    ]
    output.warn(*problems)
    if as_json:
        output.as_json(rows)
    elif rows:
        lines = (
            (
                row["name"],
                f"{row['engine']}/{row['tank']}",
                (formatting.agent_state(row), _COLOURS.get(row["state"], "")),
                formatting.place(row["cwd"]),
                (row["trouble"] or "", output.DIM),
            )
            for row in rows
        )
        output.table(("AGENT", "TANK", "STATE", "DIRECTORY", ""), lines)
    elif not problems:
        output.write(Message("no_agents"))


@agent.command()
@click.argument("name", required=False)
@json_option
def pending(name: str | None, as_json: bool) -> None:
    """List what waits for a decision: permissions, questions, plans, forms and mail."""
    wanted = name and _agent_named(name).name
    problems: list[str] = []
    requests = [
        request
        for request in client.all_pending(this_store(), problems)
        if wanted in (None, request.agent)
    ]
    output.warn(*problems)
    if as_json:
        output.as_json([request._asdict() for request in requests])
    elif requests:
        output.table(
            ("ID", "KIND", ""),
            [(request.id, request.kind, formatting.request(request, 2000)) for request in requests],
        )
    else:
        output.write(Message("nothing_is_waiting"))


@agent.command()
@click.argument("request_id", metavar="ID")
def allow(request_id: str) -> None:
    """Allow a tool once, approve a plan, or let a message go."""
    client.decide(this_store(), request_id, Decision(True))
    output.done("Allowed.")


@agent.command()
@click.argument("request_id", metavar="ID")
@click.option(
    "-m",
    "--message",
    default=Decision(False).message,
    help="What the model is told. codex takes none.",
)
def deny(request_id: str, message: str) -> None:
    """Refuse it. The turn goes on."""
    client.decide(this_store(), request_id, Decision(False, message=message))
    output.done("Denied.")


@agent.command()
@click.argument("request_id", metavar="ID")
@click.argument("answers", nargs=-1, required=True)
def answer(request_id: str, answers: tuple[str, ...]) -> None:
    """Give one answer for each question, or a JSON object for a form."""
    client.decide(this_store(), request_id, Decision(True, answers))
    output.done("Answered.")


@agent.command()
@click.argument("name")
def interrupt(name: str) -> None:
    """End its turn, and drop its queued prompts."""
    _agent_named(name).interrupt()
    output.done(f"Interrupted {name}.")


@agent.command()
@click.argument("name")
@click.option("-f", "--follow", is_flag=True, help="Go on for as long as it runs.")
def events(name: str, follow: bool) -> None:
    """Print what has happened, as JSON lines."""
    for event in _agent_named(name).events(follow=follow):
        output.verbatim(json.dumps(event))


@agent.command()
@click.argument("name")
def peek(name: str) -> None:
    """Print its screen."""
    output.write(_agent_named(name).peek())


@agent.command()
@click.argument("name")
@click.option("-r", "--read-only", is_flag=True, help="Only watch.")
def attach(name: str, read_only: bool) -> None:
    """Show its interface here. Ctrl-B then d leaves it running."""
    client.pane_of(this_store(), name)  # it says so if there is nothing to attach to
    if not this_context().has_terminal:
        raise CodedError("attach_needs_terminal", name=name)
    client.attach(this_store(), name, read_only=read_only)


@agent.command()
@click.argument("name")
def suspend(name: str) -> None:
    """End its processes. The next ask resumes it."""
    _agent_named(name).suspend()
    output.done(f"Suspended {name}.")


@agent.command()
@click.argument("name")
def stop(name: str) -> None:
    """End it. Its session stays, and its mail waits for the next agent of that name."""
    _agent_named(name).stop()
    output.done(f"Stopped {name}.")
