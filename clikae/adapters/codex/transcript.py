"""codex's threads, each recorded in a rollout file."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from clikae.adapters.codex import fuel, rollouts, usage, words
from clikae.adapters.codex.tools import CodexTools
from clikae.adapters.reading import unpacked, whole_records
from clikae.adapters.tool_calls import actions_of
from clikae.model.conversation import CommandResult, Conversation, ToolCall
from clikae.model.index_entry import IndexEntry
from clikae.model.json_access import Record, instant_at, joined_text, number_at, record_at, text_at
from clikae.system.jsonl import Lines, parse
from clikae.system.quick_json import decoder_of, parse_quickly

_HEAD_BYTES = 400
_TYPE_BYTES = 160
# Most lines are one of these, and one search tells which. `_bulk` judges the rest.
_USUAL_PAYLOAD = re.compile(
    rb'"payload":\{"type":"(?:(?P<tokens>token_count)|(?P<call>(?:function|custom_tool)_call)'
    rb'|(?P<result>(?:function|custom_tool)_call_output)|(?P<words>(?:agent_|user_)?message))"'
).search
_THREAD_EVENT = re.compile(rb"thread_(?:rolled_back|goal_updated|settings_applied)").search
_decode_object = decoder_of(Record)
_EXIT_CODE = re.compile(r'(?:"exit_code":\s*|Exit code: |exited with code )(-?\d+)')


def is_bookkeeping(record: Record) -> bool:
    return text_at(record, "payload", "type") in ("thread_settings_applied", "thread_name_updated")


def extend(entry: IndexEntry, path: str, lines: Iterable[bytes]) -> None:
    last_turn = None
    for line in lines:
        usual = _USUAL_PAYLOAD(line, 0, _TYPE_BYTES)
        role = usual.lastgroup if usual else _bulk(line[:_HEAD_BYTES])
        if role == "result":  # most of the bytes
            last_turn = line
        elif role == "tokens":
            usage.count(entry, path, line)
        elif role or _may_say_something(line[:_HEAD_BYTES]):
            record = parse_quickly(line)
            if record and _take_in(entry, path, record):
                last_turn = line
    entry.updated_at = instant_at(last_turn and parse(last_turn), "timestamp") or entry.updated_at


def _take_in(entry: IndexEntry, path: str, record: Record) -> bool:
    """Add a record to the entry. Returns whether it was a turn of the conversation."""
    payload = record_at(record, "payload") or record
    kind = text_at(payload, "type") or ""
    if kind.endswith("_call"):
        content = payload.get("arguments") or payload.get("input")
        if not words.is_repeat(record, entry.memo, content):
            name = text_at(payload, "name")
            entry.messages.append(("tool", actions_of(name, _arguments_of(payload))))
        return True
    found = words.words_of(record)
    is_wordless_turn = not found and words.begins_turn(record)
    may_repeat = found or is_wordless_turn or kind == "thread_rolled_back"
    if may_repeat and words.is_repeat(record, entry.memo, found):
        return False
    said = words.new_words(record, found, entry.memo)
    if said:
        if said[0] == "prompt" and found:
            _note_turn(entry.memo, len(entry.messages))
        entry.messages.append(said)
    elif is_wordless_turn:
        _note_turn(entry.memo, len(entry.messages))
        entry.messages += words.mail_of(record)
    elif kind == "thread_rolled_back":
        del entry.messages[_roll_back(entry.memo, payload, len(entry.messages)) :]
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


def _arguments_of(call: Record) -> object:
    if "arguments" in call:
        text = call["arguments"]
        # Nearly always an object, which this decodes in a third of the time.
        usual = isinstance(text, str) and _decode_object(text.encode("utf-8", "surrogatepass"))
        return usual or unpacked(text)
    return call.get("input", call.get("action"))


def _bulk(head: bytes) -> str | None:
    # On bytes, `find` takes half as long as `in`, and this runs for every line.
    if usage.is_about_tokens(head):
        return "tokens"
    call_at = head.find(b"_call")
    if head.find(b'"type":"CommandExecution"') >= 0 or (
        call_at >= 0 and head.find(b'_call_output"') >= 0
    ):
        return "result"
    return "call" if call_at >= 0 and head.find(b'_call"') >= 0 else None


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


def _note_turn(memo: Record, position: int) -> None:
    memo.setdefault("turns", []).append(position)


def _roll_back(memo: Record, event: Record, length: int) -> int:
    """Forget the turns that the event undoes, and return the position at which the first of them
    began.
    """
    turns: list[int] = memo.get("turns", [])
    kept = max(0, len(turns) - int(number_at(event, "num_turns") or 0))
    memo["turns"] = turns[:kept]
    memo.pop("unpaired", None)
    return turns[kept] if kept < len(turns) else length


def read(path: Path, conversation: Conversation) -> None:  # noqa: C901
    memo: Record = {}
    sources = (rollouts.inherited_lines(path), Lines(path))
    for record in chain.from_iterable(
        whole_records(lines, conversation, _bulk) for lines in sources
    ):
        item = record_at(record, "payload") or record
        kind = text_at(item, "type") or ""
        call_id = text_at(item, "call_id")
        found = words.words_of(record)
        if words.is_repeat(record, memo, found or item.get("arguments") or item.get("input")):
            conversation.repeated.add(conversation.record)
        elif said := words.new_words(record, found, memo):
            if said[0] == "prompt" and found:
                _note_turn(memo, len(conversation.steps))
            conversation.say(*said)
        elif not found and words.begins_turn(record):
            _note_turn(memo, len(conversation.steps))
            for _, mail in words.mail_of(record):
                conversation.receive(mail)
        elif record.get("type") == "compacted":
            _read_compaction(item, conversation)
        elif kind == "thread_rolled_back":
            point = _roll_back(memo, item, len(conversation.steps))
            conversation.left_out["rewound step"] += len(conversation.steps) - point
            del conversation.steps[point:]
        elif kind == "error" or (kind == "task_complete" and item.get("error")):
            error = record_at(item, "error") or item
            conversation.cut_off(text_at(error, "message") or "", by_a_limit=fuel.is_limit(error))
        elif record.get("type") == "event_msg":
            _read_event(item, conversation)
        elif record.get("type") == "session_meta":
            conversation.commit = text_at(item, "git", "commit_hash")
        elif kind == "reasoning":
            conversation.left_out["reasoning block"] += 1
        elif kind.endswith("_call"):
            conversation.call(
                call_id, text_at(item, "name") or kind.removesuffix("_call"), _arguments_of(item)
            )
        elif kind.endswith("_call_output"):
            output = joined_text(item.get("output")) or text_at(item, "output", "content") or ""
            code = _EXIT_CODE.search(output, 0, 400) or _EXIT_CODE.search(output[-200:])
            failed = (
                code[1] != "0"
                if code
                else output.startswith(("Script failed", "apply_patch verification failed"))
            )
            conversation.answer(call_id, output, failed=failed)


def _read_compaction(compaction: Record, conversation: Conversation) -> None:
    summary = text_at(compaction, "message") or ""
    if summary.strip():
        conversation.say("summary", summary)
    else:  # newer summaries are encrypted
        conversation.compacted()


def _read_event(event: Record, conversation: Conversation) -> None:
    item = record_at(event, "item")
    if item.get("status") == "failed":  # an import says so only here
        conversation.fail(text_at(item, "id"))
    if (
        item.get("type") == "CommandExecution"
        and (code := number_at(item, "exit_code")) is not None
    ):
        for command in CodexTools().commands(ToolCall("", item)) or []:
            conversation.ran(
                CommandResult(command, text_at(item, "aggregated_output") or "", int(code))
            )
    last = record_at(event, "info", "last_token_usage")
    if last:  # codex repeats this event, so the running total is the key that counts it once
        total = number_at(event, "info", "total_token_usage", "total_tokens")
        conversation.spend(total, number_at(last, "input_tokens"), number_at(last, "output_tokens"))
