"""Sending mail to another machine.

It runs `clikae mail send` there, which releases from before `clikae hosts` understand too.
"""

from __future__ import annotations

import shlex
import socket
import tempfile

from clikae.model.agent import Mail
from clikae.model.json_access import value_at
from clikae.model.plain_text import one_line
from clikae.store.fleet import Fleet
from clikae.store.settings import Host
from clikae.system import jsonl, ssh
from clikae.text.errors import CodedError
from clikae.text.message import Message

_SSH_SECONDS = 30
_MAX_REPLY_BYTES = 2**20
_REFUSED = "[ FAIL ] "


def host_of(fleet: Fleet, address: str) -> Host:
    """The host in NAME@HOST, which the settings must list."""
    name = address.partition("@")[2]
    host = fleet.settings.host_for_mail(name)
    if host is None:
        raise CodedError("host_not_listed", host=name[:60])
    return host


def send(fleet: Fleet, mail: Mail) -> list[str]:
    """Send the mail. Returns what the host notes about the recipient, such as that it is dry."""
    name, _, host = mail.to.partition("@")
    sender = f"{mail.sender.partition('@')[0]}@{socket.gethostname().partition('.')[0]}"
    words = [
        "mail",
        "send",
        "--json",
        f"--as={sender}",
        f"--key={mail.key}",
        *(["--quiet"] if mail.quiet else []),
        "--",
        name,
        "-",
    ]
    command = f"{host_of(fleet, mail.to).command} {shlex.join(words)}"
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
        given.write(mail.text.encode())
        given.seek(0)
        argv = ssh.command_line(host, command, _SSH_SECONDS)
        ending = ssh.run(argv, given, printed, seconds=_SSH_SECONDS, most_bytes=_MAX_REPLY_BYTES)
        printed.seek(0)
        reply = printed.read()
    if ending.code == "too slow":
        raise CodedError("host_not_answering", host=host)
    if ending.code == "too long":
        raise CodedError("host_said_too_much", host=host)
    if ending.code:
        said = one_line(ending.last_error).rstrip(".")
        # If the host's clikae refused it, ssh works, and the advice about ssh would mislead.
        next_step = "" if said.startswith(_REFUSED) else None
        reason = said.removeprefix(_REFUSED)
        raise CodedError("mail_not_delivered", host=host, reason=reason, next_step=next_step)
    notes = value_at(jsonl.parse(reply), "notes")
    if not isinstance(notes, list):  # its shell may have printed something of its own
        return []
    return [Message("note_from_host", host=host, note=one_line(str(note))) for note in notes]
