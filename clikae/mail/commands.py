"""What can be asked of the mail service. An agent's sandbox sends these as files."""

from __future__ import annotations

import msgspec

from clikae.model.json_access import Record, record_at


class _Command(msgspec.Struct, tag_field="operation", tag=str.lower):
    """Each is stored under its class's name, in lower case."""


class Send(_Command):
    """Send a message. One with a `key` that was sent before adds nothing."""

    to: str
    text: str
    key: str
    quiet: bool = False
    wait: bool = False  # the sender will now ask for the `Answer`, until there is one


class Answer(_Command):
    """Get the answer to a message that was sent, if it has come. It then counts as read."""

    id: int
    is_last_look: bool = False
    peek: bool = False  # leave it to be delivered as any other mail


class Read(_Command):
    """Get the unread mail, or only that with these ids."""

    peek: bool = False
    ids: list[int] | None = None


class Log(_Command):
    """Get the last messages, with what became of each."""

    limit: int


class Join(_Command):
    """Join a room, or leave it."""

    room: str
    leave: bool = False


class Rooms(_Command):
    """List the rooms."""


class Mute(_Command):
    """Stop being woken by a sender or a room, or start again."""

    source: str
    off: bool = False


MailCommand = Send | Answer | Read | Log | Join | Rooms | Mute


def to_json(command: MailCommand) -> Record:
    return {
        "operation": command.__struct_config__.tag,
        "arguments": msgspec.structs.asdict(command),
    }


def from_json(document: Record) -> MailCommand:
    """It raises msgspec.ValidationError for anything that is not one of the commands."""
    fields = record_at(document, "arguments") | {"operation": document.get("operation")}
    command: MailCommand = msgspec.convert(fields, MailCommand)
    return command
