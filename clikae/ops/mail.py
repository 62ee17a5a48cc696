"""Sending and reading mail, as the user or from inside an agent."""

from __future__ import annotations

import os
import time
from typing import Any

from clikae.mail import commands, file_transport
from clikae.mail.commands import MailCommand
from clikae.mail.service import MailService, check_text
from clikae.model.json_access import Record
from clikae.store import agent_records
from clikae.store.context import Context
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.text.errors import CodedError

WAIT_SECONDS = 600
WAIT_SECONDS_INSIDE_AGENT = 100  # claude ends a shell command after two minutes
_LOOK_AGAIN_SECONDS = 0.25


def run(context: Context, command: MailCommand, name: str | None = None) -> Any:
    """Returns what the command prints as JSON. `name` is whom a script of the user's acts as."""
    if not file_transport.is_inside_agent(context):
        return MailService(Fleet(context), name or agent_records.USER, is_agent=False).run(command)
    if name is not None:
        raise CodedError("as_inside_agent")
    return file_transport.ask_daemon(Store(context), command)


def send(
    context: Context,
    to: str,
    text: str,
    *,
    quiet: bool = False,
    name: str | None = None,
    key: str | None = None,
    wait: bool = False,
) -> Record:
    """Store a message, and return its receipt. With `wait`, call `await_answer` next."""
    check_text(text)  # here too, since a spool takes no large file
    command = commands.Send(to, text, key or os.urandom(8).hex(), quiet, wait)
    return dict(run(context, command, name))


def await_answer(
    context: Context, number: int, *, timeout: float | None = None, name: str | None = None
) -> Record | None:
    """The answer to the message with that id, or None if the time passes first.

    It is an error if the message was refused, or if all its recipients are dry.
    """
    if timeout is None:
        is_agent = file_transport.is_inside_agent(context)
        timeout = WAIT_SECONDS_INSIDE_AGENT if is_agent else WAIT_SECONDS
    deadline = time.monotonic() + timeout
    while True:
        is_last_look = time.monotonic() >= deadline
        answer: Record | None = run(context, commands.Answer(number, is_last_look), name)
        if answer or is_last_look:
            return answer
        time.sleep(_LOOK_AGAIN_SECONDS)
