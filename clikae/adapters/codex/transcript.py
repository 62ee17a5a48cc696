"""codex's threads, each recorded in a rollout file."""

from __future__ import annotations

import re
from itertools import chain
from pathlib import Path

from clikae.adapters.codex import fuel, rollouts, usage, words
from clikae.adapters.codex.tools import CodexTools
from clikae.adapters.reading import unpacked, whole_records
from clikae.model.conversation import CommandResult, Conversation, ToolCall
from clikae.model.json_access import Record, joined_text, number_at, record_at, text_at
from clikae.system.jsonl import Lines

_EXIT_CODE = re.compile(r'(?:"exit_code":\s*|Exit code: |exited with code )(-?\d+)')


def is_bookkeeping(record: Record) -> bool:
    return text_at(record, "payload", "type") in ("thread_settings_applied", "thread_name_updated")


def arguments_of(call: Record) -> object:
    if "arguments" in call:
        return unpacked(call["arguments"])
    return call.get("input", call.get("action"))


def bulk(head: bytes) -> str | None:
    """What the start of a line shows it to be, if it is a count of tokens, a call or a result."""
    # On bytes, `find` takes half as long as `in`, and this runs for every line.
    if usage.is_about_tokens(head):
        return "tokens"
    call_at = head.find(b"_call")
    if head.find(b'"type":"CommandExecution"') >= 0 or (
        call_at >= 0 and head.find(b'_call_output"') >= 0
    ):
        return "result"
    return "call" if call_at >= 0 and head.find(b'_call"') >= 0 else None


def note_turn(memo: Record, position: int) -> None:
    memo.setdefault("turns", []).append(position)


def roll_back(memo: Record, event: Record, length: int) -> int:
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
        whole_records(lines, conversation, bulk) for lines in sources
    ):
        item = record_at(record, "payload") or record
        kind = text_at(item, "type") or ""
        call_id = text_at(item, "call_id")
        found = words.words_of(record)
        if words.is_repeat(record, memo, found or item.get("arguments") or item.get("input")):
            conversation.repeated.add(conversation.record)
        elif said := words.new_words(record, found, memo):
            if said[0] == "prompt" and found:
                note_turn(memo, len(conversation.steps))
            conversation.say(*said)
        elif not found and words.begins_turn(record):
            note_turn(memo, len(conversation.steps))
            for _, mail in words.mail_of(record):
                conversation.receive(mail)
        elif record.get("type") == "compacted":
            _read_compaction(item, conversation)
        elif kind == "thread_rolled_back":
            point = roll_back(memo, item, len(conversation.steps))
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
                call_id, text_at(item, "name") or kind.removesuffix("_call"), arguments_of(item)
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
