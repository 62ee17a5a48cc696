"""Sending and reading mail, as the user or from inside an agent."""

from __future__ import annotations

import os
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
) -> Record:
    check_text(text)  # here too, since a spool takes no large file
    return dict(run(context, commands.Send(to, text, key or os.urandom(8).hex(), quiet), name))
