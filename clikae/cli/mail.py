"""`clikae mail` and its subcommands."""

from __future__ import annotations

import sys
import time

import click

from clikae.cli import output
from clikae.cli.parsing import Number, json_option
from clikae.cli.request import this_context
from clikae.mail import commands, file_transport, service
from clikae.model.json_access import Record
from clikae.ops import mail as mail_op
from clikae.store.agent_records import EVERYONE
from clikae.text.errors import CodedError
from clikae.text.message import Message

_as_option = click.option(
    "--as", "name", metavar="NAME", help="Act as that name. Refused inside an agent."
)


@click.group(invoke_without_command=True)
@click.pass_context
def mail(context: click.Context) -> None:
    """Send mail between agents. An agent's name is its address; outside one, you are `user`.

    With no command, it prints the log.
    """
    if context.invoked_subcommand is None:
        context.invoke(log)


@mail.command()
@click.argument("to", metavar="NAME[@HOST]|#ROOM|all")
@click.argument("words", nargs=-1, metavar="TEXT")
@click.option(
    "-q", "--quiet", is_flag=True, help="Wake no one. It comes with the next mail that does."
)
@click.option("--wait", is_flag=True, help="Wait for the answer, and print it.")
@click.option(
    "--timeout",
    type=Number(0, 10**7),
    metavar="SECS",
    help=(
        f"With --wait: give up after that long [default: {mail_op.WAIT_SECONDS}, or "
        f"{mail_op.WAIT_SECONDS_INSIDE_AGENT} inside an agent]."
    ),
)
@click.option("--key", hidden=True)  # from another host, so that a repeat adds nothing
@_as_option
@json_option
def send(
    to: str,
    words: tuple[str, ...],
    quiet: bool,
    wait: bool,
    timeout: float | None,
    key: str | None,
    name: str | None,
    as_json: bool,
) -> None:
    """Send a message. With no TEXT, or -, it is read from stdin."""
    if timeout is not None and not wait:
        raise CodedError("timeout_without_wait")
    text = " ".join(words)
    if text == "-" or (not words and not sys.stdin.isatty()):
        text = sys.stdin.buffer.read(service.MAX_BYTES + 1).decode("utf-8-sig", "replace")
    receipt = mail_op.send(this_context(), to, text, quiet=quiet, name=name, key=key, wait=wait)
    if wait:
        _await_answer(receipt, timeout, name, as_json)
    elif as_json:
        output.as_json(receipt)
    else:
        output.done(Message("mail_stored", id=receipt["id"], to=", ".join(receipt["to"])))
        output.warn(*receipt["notes"])


def _await_answer(receipt: Record, timeout: float | None, name: str | None, as_json: bool) -> None:
    """With --json, the receipt is printed even if no answer comes: the message has been sent."""
    output.warn(*receipt["notes"])
    answer = None
    try:
        answer = mail_op.await_answer(this_context(), receipt["id"], timeout=timeout, name=name)
    finally:
        if as_json:
            output.as_json(receipt | {"answer": answer})
    if answer is None:
        raise CodedError("mail_unanswered", id=receipt["id"])
    if not as_json:
        _show([answer], as_json=False)


@mail.command()
@click.option("--peek", is_flag=True, help="Leave it unread.")
@click.option("--wait", is_flag=True, help="Wait until there is some.")
@click.option(
    "--timeout", type=Number(0, 10**7), metavar="SECS", help="With --wait: give up after that long."
)
@_as_option
@json_option
def read(peek: bool, wait: bool, timeout: float | None, name: str | None, as_json: bool) -> None:
    """Print your unread mail."""
    if timeout is not None and not wait:
        raise CodedError("timeout_without_wait")
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    while True:
        messages = mail_op.run(this_context(), commands.Read(peek), name)
        if messages or not wait or time.monotonic() >= deadline:
            break
        time.sleep(0.2)
    _show(messages, as_json)


@mail.command()
@click.option(
    "-n",
    "--limit",
    type=Number(1, 10**6, int),
    default=50,
    metavar="N",
    help="At most this many [default: 50].",
)
@_as_option
@json_option
def log(limit: int, name: str | None, as_json: bool) -> None:
    """Print the last messages, with what became of each. An agent sees only its own."""
    _show(mail_op.run(this_context(), commands.Log(limit), name), as_json)


def _show(messages: list[Record], as_json: bool) -> None:
    if as_json:
        output.as_json(messages)
        return
    for message in messages:
        fates = "".join(
            f" · {name}: {state}" for name, state in message.get("deliveries", {}).items()
        )
        output.write(
            (f"{message['from']} → {message['to']}", output.BOLD),
            (f"  {message['sent_at']}{fates}", output.DIM),
        )
        output.write("\n".join(f"> {line}" for line in message["text"].rstrip().splitlines()))
    if not messages:
        output.write(Message("no_mail"))
    elif file_transport.is_inside_agent(this_context()):
        output.write(Message("peer_mail_notice"))


@mail.command()
@click.argument("room")
@_as_option
def join(room: str, name: str | None) -> None:
    """Join a room, which is made if need be."""
    output.done(mail_op.run(this_context(), commands.Join(room), name))


@mail.command()
@click.argument("room")
@_as_option
def leave(room: str, name: str | None) -> None:
    """Leave a room."""
    output.done(mail_op.run(this_context(), commands.Join(room, leave=True), name))


@mail.command()
@json_option
def rooms(as_json: bool) -> None:
    """List the rooms, and who is in each."""
    found = mail_op.run(this_context(), commands.Rooms())
    if as_json:
        output.as_json(found)
    else:
        output.table(
            (),
            [(row["room"], ", ".join(row["members"])) for row in found]
            or [(Message("no_rooms"), "")],
        )


@mail.command()
@click.argument("source", default=EVERYONE, metavar="[NAME|#ROOM|all]")
@click.option("--off", is_flag=True, help="Be woken by it again.")
@_as_option
def mute(source: str, off: bool, name: str | None) -> None:
    """Stop being woken by a sender, by a room, or by any mail. It is still kept for you."""
    output.done(mail_op.run(this_context(), commands.Mute(source, off), name))
