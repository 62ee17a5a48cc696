"""Reading grok's sessions.

`updates.jsonl` is what the screen shows, and only ever grows. `chat_history.jsonl` is what the
model sees: compaction rewrites it, but it has the tools' exact output.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from clikae.adapters import repeats
from clikae.adapters.grok import usage
from clikae.adapters.grok.layout import HISTORY, IMPORTED_MODEL, SUMMARY
from clikae.adapters.reading import HEAD_BYTES, unpacked, whole_records
from clikae.adapters.tool_calls import actions_of
from clikae.adapters.user_text import inside, own_parts, own_text
from clikae.model.agent import is_mail, mail_in
from clikae.model.conversation import Conversation, MessageKind, StepKind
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
from clikae.system import files
from clikae.system.jsonl import Lines, records_in
from clikae.system.quick_json import parse_quickly

_STEP_UPDATES = (
    "user_message_chunk",
    "agent_message_chunk",
    "tool_call",
    "rewind_marker",
    "compaction_checkpoint",
)


def is_bookkeeping(record: Record) -> bool:
    return text_at(record, "params", "update", "sessionUpdate") == "background_tasks"


def extend(entry: IndexEntry, path: str, lines: Iterable[bytes]) -> None:
    # The summary only labels the session, which is listed and searched without it.
    summary = files.read_json_or_empty(Path(path).with_name(SUMMARY))
    if summary:
        _note_labels(entry, summary)
    entry.id = text_at(summary, "info", "id")
    is_subagent = str(summary.get("session_kind")).startswith("subagent")
    for line in lines:
        if _bulk(line[:HEAD_BYTES]) == "result":
            entry.memo["speaker"] = None
        elif not (record := parse_quickly(line)):
            continue
        elif path.endswith(HISTORY):
            _note_history(entry, record)
        elif not _is_repeat(record, entry.memo):
            _note_update(entry, record)
            if not is_subagent:  # its parent counts it
                usage.count(entry, Path(path), record)


def _note_labels(entry: IndexEntry, summary: Record) -> None:
    entry.cwd = text_at(summary, "info", "cwd")
    entry.use_branch(text_at(summary, "head_branch"))
    if summary.get("current_model_id") != IMPORTED_MODEL:
        entry.use_model(text_at(summary, "current_model_id"))
    entry.machine_title = text_at(summary, "generated_title") or text_at(summary, "session_summary")
    entry.recap = text_at(summary, "last_turn_summary")
    entry.updated_at = instant_at(summary, "last_active_at") or instant_at(summary, "updated_at")
    kind = str(summary.get("session_kind"))
    entry.hidden = summary.get("hidden") is True or kind.startswith("subagent")
    entry.memo["forked_at"] = instant_at(summary, "forked_at") or 0


def _note_history(entry: IndexEntry, record: Record) -> None:
    entry.messages += filter(None, [history_words(record)])
    if summary_in(record).strip():
        entry.messages.append(("summary", ""))
    for call in records_at(record, "tool_calls"):
        done = actions_of(text_at(call, "name"), unpacked(call.get("arguments")))
        entry.messages.append(("tool", done))


def _note_update(entry: IndexEntry, record: Record) -> None:
    update = record_at(record, "params", "update")
    _follow(update, entry.messages, entry.memo)
    if update.get("sessionUpdate") == "tool_call":
        entry.messages.append(("tool", actions_of(_tool_name(update), update.get("rawInput"))))
    elif update.get("sessionUpdate") == "compaction_checkpoint":
        _move_summary_to_end(entry)
    length = number_at(record, "params", "_meta", "totalTokens")
    entry.context_tokens = int(length or 0) or entry.context_tokens


def _move_summary_to_end(entry: IndexEntry) -> None:
    """grok keeps only its latest summary, so an earlier one is no longer a step."""
    kinds = [kind for kind, _ in entry.messages]
    if "summary" in kinds:
        position = kinds.index("summary")
        del entry.messages[position]
        starts = entry.memo.get("starts", {})
        starts.update({turn: start - 1 for turn, start in starts.items() if start > position})
    entry.messages.append(("summary", ""))


def _tool_name(call: Record) -> str | None:
    marks = record_at(call, "_meta")
    return (
        text_at(marks, "x.ai/tool", "name")
        or text_at(marks, "clikae/tool")
        or text_at(call, "title")
    )


def _bulk(head: bytes) -> str | None:
    if b'"sessionUpdate":"tool_call' not in head:
        return None
    return "result" if b'"tool_call_update"' in head else "call"


def _is_repeat(record: Record, memo: Record) -> bool:
    """Whether the file held this record before.

    grok counts its events from the start again in each process, so an id alone does not tell.
    """
    marks = record_at(record, "params", "_meta")
    event = marks.get("eventId")
    at = marks.get("agentTimestampMs")
    update = record_at(record, "params", "update")
    if event is None or at is None or update.get("sessionUpdate") not in _STEP_UPDATES:
        return False
    what = update.get("sessionUpdate"), update.get("toolCallId"), text_at(update, "content", "text")
    return repeats.is_repeat(memo, event, at, what)


def _follow(update: Record, said: list[tuple[MessageKind, str]], memo: Record) -> None:
    """Apply one update to the list of what was said. A message arrives in chunks."""
    name = update.get("sessionUpdate")
    text = text_at(update, "content", "text") or ""
    marks = record_at(update, "_meta")
    turn = number_at(marks, "promptIndex")
    starts: dict[str, int] = memo.setdefault("starts", {})
    if name == "rewind_marker":
        del said[starts.get(str(number_at(update, "target_prompt_index")), len(said)) :]
    if name not in ("user_message_chunk", "agent_message_chunk"):
        memo["speaker"] = None
        return
    kind: StepKind = "prompt" if name == "user_message_chunk" else "reply"
    speaker = [kind, turn, number_at(marks, "clikae/step")]
    is_hidden = marks.get("hideFromScrollback") or marks.get("hostTurn")
    if said and memo.get("speaker") == speaker:
        if not is_hidden:
            said[-1] = (kind, _joined(kind, said[-1][1], text))
        return
    if turn is not None:
        starts[str(turn)] = len(said)
    if kind == "prompt" and is_mail(text):
        said += mail_in(text)
    if kind == "prompt":
        text = own_text([text], sent_by_user=turn is not None)
    if text.strip() and not is_hidden:
        said.append((kind, text))
        memo["speaker"] = speaker
    else:
        memo["speaker"] = None


def _joined(kind: StepKind, text: str, chunk: str) -> str:
    """A reply's chunks are pieces of a stream. A prompt's are the parts that an editor sent."""
    if kind == "reply" or chunk.isspace():
        return text + chunk
    return "".join(own_parts([text, chunk], sent_by_user=True)) or text


def history_words(record: Record) -> tuple[StepKind, str] | None:
    text = joined_text(record.get("content"))
    if record.get("type") == "assistant":
        return ("reply", text) if text.strip() else None
    if record.get("type") != "user" or record.get("synthetic_reason") not in (None, "interjection"):
        return None
    query = inside("user_query", text)
    if query is not None:
        text = own_text([query], sent_by_user=True)
    elif text.startswith("<user_info>"):  # the user's rules follow it, in the same text
        return None
    else:
        text = own_text([text], sent_by_user="prompt_index" in record)
    return ("prompt", text) if text else None


def summary_in(record: Record) -> str:
    text = (
        joined_text(record.get("content"))
        if record.get("synthetic_reason") == "compaction_meta"
        else ""
    )
    return "" if text.startswith("<user_info>") else text


def read(path: Path, conversation: Conversation) -> None:
    # Without the summary, only `replay --commit recorded` is refused.
    conversation.commit = text_at(files.read_json_or_empty(path.with_name(SUMMARY)), "head_commit")
    if path.name == HISTORY:
        _read_history(path, conversation)
    else:
        _read_updates(path, conversation)


def _read_history(path: Path, conversation: Conversation) -> None:
    for record in whole_records(Lines(path), conversation):
        words = history_words(record)
        if words:
            conversation.say(*words)
        conversation.say("summary", summary_in(record))
        for call in records_at(record, "tool_calls"):
            conversation.call(
                text_at(call, "id"), text_at(call, "name"), unpacked(call.get("arguments"))
            )
        if record.get("type") == "tool_result":
            conversation.answer(text_at(record, "tool_call_id"), joined_text(record.get("content")))
        elif record.get("type") == "reasoning":
            conversation.left_out["reasoning block"] += 1


def _read_updates(path: Path, conversation: Conversation) -> None:  # noqa: C901
    # Tool calls stand in this list as ("tool", position), so that a rewind takes them too.
    said: list[tuple[MessageKind, str]] = []
    origins: list[int] = []
    memo: Record = {}
    failed = set()
    compacted_at = 0
    checkpoint = 0
    for record in whole_records(Lines(path), conversation, _bulk):
        update = record_at(record, "params", "update")
        if _is_repeat(record, memo):
            conversation.repeated.add(conversation.record)
            continue
        conversation.note_time(number_at(record, "params", "_meta", "agentTimestampMs"))
        before = len(said)
        _follow(update, said, memo)
        conversation.left_out["rewound step"] += max(0, before - len(said))
        call_id = text_at(update, "toolCallId")
        match update.get("sessionUpdate"):
            case "tool_call":
                said.append(("tool", str(len(conversation.steps))))
                conversation.call(call_id, _tool_name(update), update.get("rawInput"))
            case "tool_call_update" if update.get("status") in ("completed", "failed"):
                if update["status"] == "failed" or number_at(update, "rawOutput", "exit_code"):
                    failed.add(call_id)
                conversation.answer(call_id, _shown_output(update), failed=call_id in failed)
            case "compaction_checkpoint":
                compacted_at = len(said)
                checkpoint = conversation.record
            case "agent_thought_chunk":
                conversation.left_out["reasoning block"] += 1
            case "turn_completed" if update.get("stop_reason") in ("error", "rate_limit"):
                words = text_at(update, "agent_result") or ""
                conversation.cut_off(words, by_a_limit=update["stop_reason"] == "rate_limit")
        counts = record_at(update, "usage")
        if counts:
            conversation.spend(
                conversation.record,
                number_at(counts, "inputTokens"),
                number_at(counts, "outputTokens"),
            )
        origins[len(said) :] = []
        origins += [conversation.record] * (len(said) - len(origins))
    for record in records_in(path.with_name(HISTORY)):
        summary = summary_in(record)
        if summary:  # only the latest is kept there
            said.insert(compacted_at, ("summary", summary))
            origins.insert(compacted_at, checkpoint)
        elif record.get("type") == "tool_result":
            call_id = text_at(record, "tool_call_id")
            conversation.answer(
                call_id, joined_text(record.get("content")), failed=call_id in failed
            )
    calls = conversation.steps
    conversation.steps = []
    for (kind, text), origin in zip(said, origins, strict=True):
        conversation.record = origin
        if kind == "tool":
            conversation.steps.append(calls[int(text)])
        elif kind == "mail":
            conversation.receive(text)
        else:
            conversation.say(kind, text)


def _shown_output(update: Record) -> str:
    raw = record_at(update, "rawOutput")
    shown = "\n".join(
        text_at(part, "content", "text") or "" for part in records_at(update, "content")
    )
    nested = (text_at(value, "content") for value in raw.values())
    return text_at(raw, "output_for_prompt") or shown or next(filter(None, nested), "")
