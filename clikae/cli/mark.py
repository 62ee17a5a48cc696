"""`clikae mark`."""

from __future__ import annotations

import click

from clikae.cli import output
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.ops import sessions
from clikae.text.errors import CodedError
from clikae.text.message import Message


@click.command()
@click.argument("session_id", metavar="ID")
@click.option("--name", metavar="TEXT", help='A title of your own. "" brings the old one back.')
@click.option("--pin", is_flag=True, help="Keep `clean` from offering it.")
@click.option("--unpin", is_flag=True, help="Take the pin away.")
@json_option
def mark(session_id: str, name: str | None, pin: bool, unpin: bool, as_json: bool) -> None:
    """Give a session a title of your own, or pin it. With no option, show its marks.

    Both follow the session through a carry. The engine's own files are not changed.
    """
    if pin and unpin:
        raise CodedError("pin_and_unpin")
    pinned = pin if pin or unpin else None
    marked = sessions.mark(open_fleet(), session_id, name, pinned)
    if as_json:
        output.as_json(marked)
        return
    if marked["pinned"]:
        state = Message("is_pinned", title=marked["title"])
    else:
        state = Message("is_not_pinned", title=marked["title"])
    if name is not None:
        output.done(Message("is_now_called", title=marked["title"]))
    if pinned is not None:
        output.done(state)
    elif name is None:
        output.write(state)
