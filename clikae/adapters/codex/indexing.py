"""Reading a codex rollout into the index, which needs less of it than `transcript.py`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from clikae.adapters import repeats
from clikae.adapters.codex import rollouts, usage, words
from clikae.adapters.codex.transcript import arguments_of, bulk, note_turn, roll_back
from clikae.adapters.tool_calls import actions_of
from clikae.model.index_entry import IndexEntry
from clikae.model.json_access import Record, instant_at, joined_text, record_at, text_at
from clikae.system.quick_json import decoder_of, parse_quickly

_HEAD_BYTES = 400
_TYPE_BYTES = 160
_MOST_COUNTS_WAITING = 200
# Most lines are one of these, and one search tells which. `bulk` judges the rest.
_USUAL_PAYLOAD = re.compile(
    rb'payload":\{"type":"(?:(?P<tokens>token_count)|(?P<call>(?:function|custom_tool)_call)'
    rb'|(?P<result>(?:function|custom_tool)_call_output)|(?P<words>(?:agent_|user_)?message))"'
).search
_THREAD_EVENT = re.compile(rb"thread_(?:rolled_back|goal_updated|settings_applied)").search


class _Metadata(msgspec.Struct, gc=False):
    turn_id: str | None = None


class _Call(msgspec.Struct, gc=False):
    type: Literal["function_call"]
    name: str
    arguments: str
    call_id: Annotated[str, msgspec.Meta(min_length=1)]
    turn_id: str | None = None
    metadata: _Metadata | None = msgspec.field(
        default=None, name="internal_chat_message_metadata_passthrough"
    )


class _CallRecord(msgspec.Struct, gc=False):
    """A tool call in its usual shape, which is quick to decode."""

    type: Literal["response_item"]
    payload: _Call
    timestamp: object = None


_decode_call = decoder_of(_CallRecord)
_decode_object = decoder_of(Record)


def extend(entry: IndexEntry, path: str, lines: Iterable[bytes]) -> None:
    last_turn = None
    # Counts are read a third more quickly in a row than between other records, so they wait here.
    counts: list[bytes] = []
    for line in lines:
        usual = _USUAL_PAYLOAD(line, 0, _TYPE_BYTES)
        role = usual.lastgroup if usual else bulk(line[:_HEAD_BYTES])
        if role == "result":  # most of the bytes
            last_turn = line
        elif role == "tokens":
            counts.append(line)
            if len(counts) == _MOST_COUNTS_WAITING:
                _add_counts(entry, path, counts)
        elif role == "call" and _take_usual_call(entry, line):
            last_turn = line
        elif role or _may_say_something(line[:_HEAD_BYTES]):
            if not usual:  # it may change the model, or whatever else a count depends on
                _add_counts(entry, path, counts)
            record = parse_quickly(line)
            if record and _take_in(entry, path, record):
                last_turn = line
    _add_counts(entry, path, counts)
    record = parse_quickly(last_turn) if last_turn else None
    entry.updated_at = instant_at(record, "timestamp") or entry.updated_at


def _add_counts(entry: IndexEntry, path: str, lines: list[bytes]) -> None:
    """Add the responses on these lines, and empty the list."""
    for line in lines:
        usage.count(entry, path, line)
    lines.clear()


def _take_usual_call(entry: IndexEntry, line: bytes) -> bool:
    """Do what `_take_in` would, for a sound call. For any other, return False and do nothing."""
    record = _decode_call(line)
    if record is None:
        return False
    call = record.payload
    arguments = _decode_object(call.arguments.encode())
    if not arguments:
        return False
    when = call.turn_id or (call.metadata and call.metadata.turn_id) or record.timestamp
    if not repeats.is_repeat(
        entry.memo, record.type, call.type, call.call_id, when, call.arguments
    ):
        entry.messages.append(("tool", actions_of(call.name, arguments)))
    return True


def _take_in(entry: IndexEntry, path: str, record: Record) -> bool:
    """Add a record to the entry. Returns whether it was a turn of the conversation."""
    payload = record_at(record, "payload") or record
    kind = text_at(payload, "type") or ""
    if kind.endswith("_call"):
        content = payload.get("arguments") or payload.get("input")
        if not words.is_repeat(record, entry.memo, content):
            name = text_at(payload, "name")
            entry.messages.append(("tool", actions_of(name, arguments_of(payload))))
        return True
    found = words.words_of(record)
    is_wordless_turn = not found and words.begins_turn(record)
    may_repeat = found or is_wordless_turn or kind == "thread_rolled_back"
    if may_repeat and words.is_repeat(record, entry.memo, found):
        return False
    said = words.new_words(record, found, entry.memo)
    if said:
        if said[0] == "prompt" and found:
            note_turn(entry.memo, len(entry.messages))
        entry.messages.append(said)
    elif is_wordless_turn:
        note_turn(entry.memo, len(entry.messages))
        entry.messages += words.mail_of(record)
    elif kind == "thread_rolled_back":
        del entry.messages[roll_back(entry.memo, payload, len(entry.messages)) :]
    elif not found:
        _note_context(entry, path, record, payload)
    return said is not None


def _note_context(entry: IndexEntry, path: str, record: Record, payload: Record) -> None:
    kind = record.get("type")
    if kind == "session_meta" or ("id" in record and "type" not in record):
        _note_header(entry, path, payload, instant_at(record, "timestamp"))
    elif kind == "turn_context":  # each turn may run in another directory
        entry.cwd = text_at(payload, "cwd") or entry.cwd
        usage.note_turn(entry, payload)
    elif kind == "compacted":
        summary = text_at(payload, "message") or ""
        if summary.strip() and not words.is_repeat(record, entry.memo):
            entry.messages.append(("summary", ""))
    elif payload.get("type") == "thread_settings_applied":
        usage.note_service_tier(entry, record_at(payload, "thread_settings"))
    elif not entry.cwd:
        entry.cwd = text_at(payload, "cwd") or _cwd_in_context(payload)


def _may_say_something(head: bytes) -> bool:
    return (
        head.find(b'essage"') >= 0
        or b'"id"' in head
        or b'"turn_context"' in head
        or _THREAD_EVENT(head) is not None
    )


def _note_header(entry: IndexEntry, path: str, header: Record, at: float | None) -> None:
    if entry.memo.get("header"):  # an old fork repeats its parent's
        return
    entry.memo["header"] = True
    entry.id = text_at(header, "id")
    entry.cwd = text_at(header, "cwd")
    entry.use_branch(text_at(header, "git", "branch"))
    entry.updated_at = instant_at(header, "timestamp")
    entry.hidden = rollouts.is_subagent(header)
    usage.note_header(entry, header, at)
    if "history_base" in header:
        extend(entry, path, rollouts.inherited_lines(Path(path)))
        entry.cwd = text_at(header, "cwd") or entry.cwd
        entry.updated_at = instant_at(header, "timestamp")


def _cwd_in_context(message: Record) -> str | None:
    found = re.search(
        r"<environment_context>.*?<cwd>(.*?)</cwd>",
        joined_text(message.get("content"))[:2000],
        re.S,
    )
    return found[1] if found else None
