"""Reading kimi's sessions. Its records only ever grow: an undo is a record too."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from clikae.adapters.kimi import fuel
from clikae.adapters.kimi.layout import MAIN_WIRE, STATE, folder_of
from clikae.adapters.reading import HEAD_BYTES, unpacked, whole_records
from clikae.adapters.tool_calls import actions_of
from clikae.adapters.user_text import own_text
from clikae.model.agent import is_mail, mail_in
from clikae.model.conversation import Conversation, MessageKind
from clikae.model.index_entry import IndexEntry
from clikae.model.json_access import (
    Record,
    instant_at,
    joined_text,
    number_at,
    record_at,
    records_at,
    text_at,
)
from clikae.model.usage import Count, Response
from clikae.system import files
from clikae.system.jsonl import Lines
from clikae.system.quick_json import parse_quickly

# The other records repeat the conversation, or hold the system prompt and the tools.
_WANTED = re.compile(rb'"type": ?"(?:context\.|usage\.record)')
_RESULT = re.compile(rb'"event":\{"type":"tool\.result"')


class _Said(NamedTuple):
    """A step, or a piece of mail."""

    kind: MessageKind
    text: str  # for a call, its tool's name
    call_id: str | None = None
    arguments: Any = None


class _Usage(msgspec.Struct, rename="camel"):
    """One request's tokens. None is in two of the counts."""

    input_other: Count
    output: Count
    input_cache_read: Count = 0
    input_cache_creation: Count = 0


def extend(entry: IndexEntry, location: str, lines: Iterable[bytes]) -> None:
    _note_labels(entry, location)
    turns: list[int] = entry.memo.setdefault("turns", [])  # where each begins among the messages
    for line in lines:
        is_wanted = _WANTED.search(line, 0, HEAD_BYTES) and not _RESULT.search(line, 0, HEAD_BYTES)
        record = parse_quickly(line) if is_wanted else None
        if not record:
            continue
        entry.updated_at = instant_at(record, "time") or entry.updated_at
        if record.get("type") == "usage.record":
            _count(entry, record)
        del entry.messages[_follow_turns(turns, record, len(entry.messages)) :]
        for said in _said_in(record):
            is_call = said.kind == "tool"
            text = actions_of(said.text, said.arguments) if is_call else said.text
            entry.messages.append((said.kind, "" if said.kind == "summary" else text))


def read(location: str, conversation: Conversation) -> None:
    turns: list[int] = []
    for record in whole_records(Lines(location), conversation):
        kept = _follow_turns(turns, record, len(conversation.steps))
        conversation.left_out["rewound step"] += len(conversation.steps) - kept
        conversation.rewound.update(step.origin for step in conversation.steps[kept:])
        del conversation.steps[kept:]
        for said in _said_in(record):
            if said.kind == "tool":
                conversation.call(said.call_id, said.text, said.arguments)
            elif said.kind == "mail":
                conversation.receive(said.text)
            else:
                conversation.say(said.kind, said.text)
        _note_outcome(conversation, record)


def _note_labels(entry: IndexEntry, location: str) -> None:
    folder = folder_of(location)
    # The state only labels the session, which is listed and searched without it.
    state = files.read_json_or_empty(folder / STATE)
    entry.cwd = text_at(state, "cwd") or text_at(state, "workDir")
    if not location.endswith(MAIN_WIRE):
        entry.parent = folder.name
        entry.hidden = True
    elif state.get("isCustomTitle"):
        entry.user_title = text_at(state, "title")
    elif state.get("titleKind") != "replaceable":  # that kind is only the first prompt
        entry.machine_title = text_at(state, "title")


def _follow_turns(turns: list[int], record: Record, count: int) -> int:
    """Note where a turn begins, or drop those that an undo takes back.

    Returns how many of the `count` steps so far are left.
    """
    message = _message_in(record)
    if _is_typed(message) and not record_at(message, "origin").get("inTurn"):
        turns.append(count)
    elif record.get("type") == "context.undo":
        for _ in range(min(len(turns), int(number_at(record, "count") or 0))):
            count = turns.pop()
    return count


def _message_in(record: Record) -> Record:
    return record_at(record, "message") if record.get("type") == "context.append_message" else {}


def _is_typed(message: Record) -> bool:
    origin = record_at(message, "origin")
    is_users = origin.get("kind") in (None, "user") or origin.get("trigger") == "user-slash"
    return message.get("role") == "user" and is_users


def _said_in(record: Record) -> Iterator[_Said]:
    return (said for said in _all_said_in(record) if said.kind == "tool" or said.text.strip())


def _all_said_in(record: Record) -> Iterator[_Said]:
    message = _message_in(record)
    event = record_at(record, "event")
    if _is_typed(message):
        yield from _typed(message)
    elif message.get("role") == "assistant":  # only in an import
        yield _Said("reply", joined_text(message.get("content")))
        for call in records_at(message, "toolCalls"):
            arguments = unpacked(call.get("arguments"))
            yield _Said("tool", text_at(call, "name") or "", text_at(call, "id"), arguments)
    elif text_at(message, "origin", "kind") == "compaction_summary":
        yield _Said("summary", joined_text(message.get("content")))
    elif event.get("type") == "content.part":
        yield _Said("reply", text_at(event, "part", "text") or "")
    elif event.get("type") == "tool.call":
        name = text_at(event, "name") or ""
        yield _Said("tool", name, text_at(event, "toolCallId"), event.get("args"))
    elif record.get("type") == "context.apply_compaction":
        summary = text_at(record, "summary") or text_at(record, "contextSummary")
        yield _Said("summary", summary or joined_text(record_at(record, "summary").get("content")))


def _typed(message: Record) -> Iterator[_Said]:
    text = joined_text(message.get("content"))
    skill = text_at(message, "origin", "skillName")
    if is_mail(text):
        yield from (_Said(kind, mail) for kind, mail in mail_in(text))
    elif skill:  # its text is the whole skill
        yield _Said("prompt", f"/{skill} {text_at(message, 'origin', 'skillArgs') or ''}".strip())
    else:
        yield _Said("prompt", own_text([text], sent_by_user=True))


def _note_outcome(conversation: Conversation, record: Record) -> None:
    """Take in what is no step: a tool's result, reasoning, tokens, or a turn's error."""
    message = _message_in(record)
    event = record_at(record, "event")
    if message.get("role") == "tool":
        output = joined_text(message.get("content"))
        failed = bool(message.get("isError"))
        conversation.answer(text_at(message, "toolCallId"), output, failed=failed)
    elif event.get("type") == "tool.result":
        result = record_at(event, "result")
        output = joined_text(result.get("output"))
        failed = bool(result.get("isError"))
        conversation.answer(text_at(event, "toolCallId"), output, failed=failed)
    elif text_at(event, "part", "type") == "think":
        conversation.left_out["reasoning block"] += 1
    elif record.get("type") == "usage.record" and (response := _response_in(record)):
        conversation.spend(response.id, response.tokens - response.output, response.output)
    elif record.get("type") == "turn.ended" and record.get("reason") == "failed":
        failure = fuel.failure_of_turn(record, 0)
        by_a_limit = failure is not None and failure.kind == "limit"
        conversation.cut_off(text_at(record, "error", "message") or "", by_a_limit=by_a_limit)


def _count(entry: IndexEntry, record: Record) -> None:
    response = _response_in(record)
    if response is None:
        entry.bad_counts += 1
        return
    entry.add_response(response)
    entry.use_model(response.model)
    entry.context_tokens = response.tokens


def _response_in(record: Record) -> Response | None:
    """None if a figure is negative, missing or absurd."""
    try:
        usage = msgspec.convert(record.get("usage"), _Usage)
    except (msgspec.ValidationError, UnicodeError):
        return None
    at = instant_at(record, "time")
    if at is None:
        return None
    counts = msgspec.structs.astuple(usage)
    model = (text_at(record, "model") or "").rpartition("/")[2]
    # The record has no id, so its millisecond and its figures stand for one.
    return Response(f"{at} {counts}", at, model, *counts)
