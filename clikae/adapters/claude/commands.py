"""Telling which of claude's slash commands count as prompts.

`/goal WORDS` sets the model to work, and `/model NAME` does not.

claude records both alike. A command is a prompt if it has arguments and the next turn of the model
is its answer.
"""

from __future__ import annotations

from typing import NamedTuple

from clikae.adapters.claude.chain import parent_of
from clikae.adapters.claude.records import is_banner, typed_command
from clikae.model.conversation import StepKind
from clikae.model.json_access import Record, joined_text, text_at, value_at

_CAVEATS = (
    "<local-command-caveat>",
    "Caveat: The messages below",
)  # these tell the model not to answer the command


class Command(NamedTuple):
    """A built-in slash command, as it was typed, and its place in the transcript."""

    node: int
    parent_uuid: str | None
    text: str


def command_in(record: Record) -> str | None:
    """The built-in command that a record holds, as it was typed, if it has arguments."""
    text = _text_of(record).lstrip()
    if not text.startswith("<command-name>") or record.get("isMeta"):
        return None
    typed = typed_command(text)
    return typed if " " in typed else None


def is_pending(memo: Record) -> bool:
    """Whether the next record has something to settle about a command."""
    return "command" in memo or "caveat" in memo


def follow(
    memo: Record, record: Record, node: int, words: tuple[StepKind, str] | None
) -> Command | None:
    """Take in the next record. Returns the command that it shows to have been a prompt."""
    waiting = memo.pop("command", None)
    after_caveat = memo.pop("caveat", False)
    if record.get("type") == "assistant":
        was_asked = not is_banner(record) or record.get("isApiErrorMessage") is True
        return Command(*waiting) if waiting and was_asked else None
    if words:
        return None
    if _text_of(record).startswith(_CAVEATS):
        memo["caveat"] = True
        return None
    text = command_in(record)
    if text:
        waiting = None if after_caveat else Command(node, parent_of(record), text)
    elif not (waiting and _belongs_to_command(record)):
        return None
    if waiting and "turnOrigin" in record:  # newer versions mark the record that begins a turn
        return Command(*waiting)
    if waiting:
        memo["command"] = tuple(waiting)
    return None


def _belongs_to_command(record: Record) -> bool:
    """Whether a record is a command's output or context, and not the start of some other turn."""
    if record.get("type") == "attachment":
        return text_at(record, "attachment", "type") != "queued_command"
    is_instruction = (
        record.get("isMeta") is True and "origin" not in record and "turnOrigin" not in record
    )
    return is_instruction or _text_of(record).startswith("<local-command-std")


def _text_of(record: Record) -> str:
    if record.get("subtype") == "local_command":
        return text_at(record, "content") or ""
    return (
        joined_text(value_at(record, "message", "content")) if record.get("type") == "user" else ""
    )
