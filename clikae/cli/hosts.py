"""`clikae hosts`."""

from __future__ import annotations

import os
import sys
import time

import click

from clikae.cli import output
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet, this_context
from clikae.hosts import link
from clikae.text.errors import CodedError
from clikae.text.message import Message


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def hosts(context: click.Context, as_json: bool) -> None:
    """Check that each of your other machines answers, and show its version.

    \b
    List them in config.toml, by the names that ssh knows:
      [remote]
      hosts = ["devbox"]
    """
    if context.invoked_subcommand is None:
        context.invoke(check, as_json=as_json)


@hosts.command()
@json_option
def check(as_json: bool) -> None:
    """The same as `clikae hosts`. It exits with 1 if one does not answer."""
    fleet = open_fleet()
    asked = link.ask_each(
        fleet, link.listed(fleet), lambda remote: remote.ask("version", None, str)
    )
    answers = list(asked)
    if as_json:
        output.as_json(
            [
                {"host": host.name, "version": version, "problem": problem and str(problem)}
                for host, version, problem in answers
            ]
        )
    else:
        rows: list[list[output.Cell]] = [
            [host.name, (str(problem), output.RED) if problem else f"clikae {version}"]
            for host, version, problem in answers
        ]
        output.table((), rows)
    silent = [answer.host.name for answer in answers if answer.problem]
    if silent:
        raise CodedError("hosts_did_not_answer", hosts=", ".join(silent))


@hosts.command()
def serve() -> None:
    """Answer one request on stdin. Another machine's clikae runs this, over ssh."""
    from clikae.ops import host_server

    if sys.stdin.isatty():
        raise click.UsageError(Message("serve_is_for_ssh"))
    request = host_server.read_request(sys.stdin.buffer)
    if request and request.time_zone:
        os.environ["TZ"] = request.time_zone
        time.tzset()
    os.environ.setdefault("SSH_CONNECTION", "-")  # a forced command may have lost it
    host_server.serve(this_context(), request, sys.stdin.buffer, sys.stdout.buffer)


@hosts.command("open")
@click.option("--carried", is_flag=True, help="It has just come from another machine.")
@click.argument("reference", metavar="ID")
@click.argument("args", nargs=-1)
def open_session(carried: bool, reference: str, args: tuple[str, ...]) -> None:
    """Go on with a session on its own tank. Another machine's clikae runs this, over ssh."""
    from clikae.cli.host_carry import resume_here

    resume_here(open_fleet(), reference, args, None, was_carried=carried)
