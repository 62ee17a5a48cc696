"""Reading the records of an opencode session. Each step of the model is a message of its own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import msgspec

from clikae.adapters import failures
from clikae.adapters.opencode import ids
from clikae.adapters.opencode.models import IMPORTED
from clikae.adapters.tool_calls import actions_of
from clikae.adapters.user_text import own_text
from clikae.model.agent import is_mail, mail_in
from clikae.model.conversation import Conversation, MessageKind
from clikae.model.index_entry import IndexEntry
from clikae.model.json_access import Record, instant_at, number_at, record_at, records_at, text_at
from clikae.model.usage import Count, Response
from clikae.system.quick_json import parse_quickly

_UNTITLED = ("New session - ", "Child session - ")
_INTERRUPTED = "MessageAbortedError"


class _Cache(msgspec.Struct):
    read: Count = 0
    write: Count = 0


class _Tokens(msgspec.Struct):
    """One step's tokens. None is in two of the counts."""

    input: Count
    output: Count
    reasoning: Count = 0
    cache: _Cache = msgspec.field(default_factory=_Cache)


def extend(entry: IndexEntry, records: Iterable[bytes]) -> None:
    for record in filter(None, map(parse_quickly, records)):
        if "session" in record:
            _note_labels(entry, record_at(record, "session"))
            continue
        info = record_at(record, "info")
        entry.updated_at = _time_of(info) or entry.updated_at
        for kind, text, part in _said_in(record):
            if kind == "tool":
                text = actions_of(text_at(part, "tool"), record_at(part, "state", "input"))
            entry.messages.append((kind, "" if kind == "summary" else text))
        if info.get("role") == "assistant":
            _count(entry, info)


def read(records: Iterable[bytes], conversation: Conversation) -> None:
    for record in map(parse_quickly, records):
        if record is None:
            conversation.left_out["damaged line"] += 1
            continue
        info = record_at(record, "info")
        conversation.begin_record({"timestamp": _time_of(info)})
        for kind, text, part in _said_in(record):
            if kind == "tool":
                _add_call(conversation, part)
            elif kind == "mail":
                conversation.receive(text)
            else:
                conversation.say(kind, text)
        kinds = [part.get("type") for part in records_at(record, "parts")]
        conversation.left_out["reasoning block"] += kinds.count("reasoning")
        _note_outcome(conversation, info)


def _note_labels(entry: IndexEntry, session: Record) -> None:
    entry.cwd = text_at(session, "directory")
    entry.parent = text_at(session, "parentID")
    entry.hidden = entry.parent is not None
    title = text_at(session, "title")
    entry.machine_title = None if title and title.startswith(_UNTITLED) else title


def _time_of(info: Record) -> float | None:
    return instant_at(info, "time", "completed") or instant_at(info, "time", "created")


def _said_in(message: Record) -> Iterator[tuple[MessageKind, str, Record]]:
    """Each step or piece of mail, with its text. A call has its part instead."""
    info = record_at(message, "info")
    parts = [] if message.get("undone") else records_at(message, "parts")
    if info.get("role") == "user":
        texts = list(filter(None, map(_visible_text, parts)))
        for text in filter(is_mail, texts):
            yield from ((kind, mail, {}) for kind, mail in mail_in(text))
        prompt = own_text(texts, sent_by_user=True)
        if prompt.strip():
            yield "prompt", prompt, {}
        return
    for part in parts:
        text = _visible_text(part)
        if part.get("type") == "tool":
            yield "tool", "", part
        elif text.strip():
            yield "summary" if info.get("summary") is True else "reply", text, {}


def _visible_text(part: Record) -> str:
    """A synthetic part is opencode's own addition, such as the text of an attached file."""
    is_visible = part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))
    return (text_at(part, "text") or "") if is_visible else ""


def _add_call(conversation: Conversation, part: Record) -> None:
    call_id = text_at(part, "callID")
    state = record_at(part, "state")
    conversation.call(call_id, text_at(part, "tool"), record_at(state, "input"))
    if state.get("status") == "completed":
        failed = bool(number_at(state, "metadata", "exit"))
        conversation.answer(call_id, text_at(state, "output") or "", failed=failed)
    elif state.get("status") == "error":
        conversation.answer(call_id, text_at(state, "error") or "", failed=True)


def _note_outcome(conversation: Conversation, info: Record) -> None:
    response = _response_in(info)
    if response:
        conversation.spend(response.id, response.tokens - response.output, response.output)
    error = record_at(info, "error")
    if error and error.get("name") != _INTERRUPTED:
        words = text_at(error, "data", "message") or text_at(error, "name") or ""
        conversation.cut_off(words, by_a_limit=failures.cause_of(None, words) == "limit")


def _count(entry: IndexEntry, info: Record) -> None:
    response = _response_in(info)
    if response is None:
        entry.bad_counts += 1
    elif response.tokens:  # a failed or imported step has none
        entry.add_response(response)
        entry.context_tokens = response.tokens
    if info.get("providerID") != IMPORTED:
        entry.use_model(text_at(info, "modelID"))


def _response_in(info: Record) -> Response | None:
    """None if a figure is negative, missing or absurd."""
    try:
        tokens = msgspec.convert(info.get("tokens"), _Tokens)
    except (msgspec.ValidationError, UnicodeError):
        return None
    at = _time_of(info)
    if at is None:
        return None
    return Response(
        f"{ids.ordering(str(info.get('id')))} {instant_at(info, 'time', 'created')}",
        at,
        text_at(info, "modelID") or "",
        tokens.input,
        tokens.output + tokens.reasoning,
        tokens.cache.read,
        tokens.cache.write,
    )
