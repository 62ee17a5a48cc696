"""Helpers that several adapters use to read their files."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clikae.model.json_access import MAX_DEPTH, Record, shallow
from clikae.model.plain_text import one_line, shorten
from clikae.model.session import SessionRef
from clikae.system import files
from clikae.system.jsonl import Lines, parse
from clikae.text.errors import UnreadableError

if TYPE_CHECKING:
    from clikae.model.conversation import Conversation

_decode = json.JSONDecoder(parse_constant=str).decode
HEAD_BYTES = 700  # records name their type early, so the start of a line is enough to pass over it


def files_under(
    folder: Path | str, suffix: str | tuple[str, ...], depth: int
) -> Iterator[SessionRef]:
    for path, status in files.find(folder, suffix, depth):
        yield SessionRef(path, status.st_size, status.st_mtime_ns)


def from_each(
    folder: Path | str, find: Callable[[str], Iterable[SessionRef]]
) -> Iterator[SessionRef]:
    """What `find` yields for each entry of a folder.

    As in `files.find`, an error is raised after all the rest.
    """
    failure = None
    for entry in files.entries(folder):
        try:
            yield from find(entry.path)
        except UnreadableError as error:
            failure = failure or error
    if failure:
        raise failure


def jwt_claims(token: str | None) -> Record:
    """The claims of a token, unverified: they only label a tank."""
    import base64

    try:
        return parse(base64.urlsafe_b64decode((token or "").split(".")[1] + "===")) or {}
    except (IndexError, ValueError):
        return {}


def vendor_words(text: str | None) -> str | None:
    return shorten(one_line(text[:2000]), 400) if text else None


def unpacked(arguments: Any) -> Any:
    """Tool arguments, which some engines record as JSON inside a string."""
    if not isinstance(arguments, str):
        return arguments
    try:
        value = _decode(arguments)
        return shallow(value) if len(arguments) > 2 * MAX_DEPTH else value
    except (ValueError, RecursionError):
        return arguments


def whole_records(
    lines: Iterable[bytes],
    conversation: Conversation,
    bulk: Callable[[bytes], str | None] = lambda head: None,
) -> Iterator[Record]:
    """The records on these lines, counting the damaged ones as left out.

    `bulk` says from a line's start if it is a "call", or names some other bulk that a skim can do
    without.
    """
    from clikae.system.quick_json import parse_quickly

    if conversation.detailed_bytes and isinstance(lines, Lines):
        wanted = _skimmed(lines, lines.size - conversation.detailed_bytes, conversation, bulk)
    else:
        wanted = iter(lines)
    for line in wanted:
        record = parse_quickly(line)
        if record is not None:
            conversation.begin_record(record)
            yield record
        elif line.strip():
            conversation.left_out["damaged line"] += 1
    if isinstance(lines, Lines) and lines.too_long:
        conversation.left_out["oversized line"] += lines.too_long


def _skimmed(
    lines: Lines, until: int, conversation: Conversation, bulk: Callable[[bytes], str | None]
) -> Iterator[bytes]:
    from clikae.adapters.tool_calls import is_lasting  # only a brief needs every engine's tools

    calls = 0
    for batch in lines.batches():
        position = lines.offset - sum(map(len, batch))
        for line in batch:
            position += len(line)
            head = line[:HEAD_BYTES]
            role = bulk(head) if position < until else None
            if role is None or (role == "call" and is_lasting(head)):
                yield line
            elif role == "call":
                calls += 1
    conversation.left_out["skimmed call"] += calls
