"""codex's threads. A rollout records each message twice, once for the model and once for the screen."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from clikae.adapters import effects
from clikae.adapters.codex import rollouts
from clikae.adapters.reading import unpacked, whole_records
from clikae.model.agent import is_mail
from clikae.model.conversation import Conversation, Digest, Kind, Ran, ToolCall
from clikae.model.fields import Record, instant_at, joined_text, number_at, record_at, records_at, text_at, value_at
from clikae.model.session import SessionFile
from clikae.model.tank import Tank
from clikae.system.jsonl import Lines, parse

_HEAD_BYTES = 400
_INJECTED = re.compile(
    r"\s*(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|hook_prompt|turn_aborted"
    r"|user_shell_command|subagent_notification|skill|image|/image)[ >])"
)
_EXIT_CODE = re.compile(r'(?:"exit_code":\s*|Exit code: |exited with code )(-?\d+)')


def session_files(tank: Tank) -> Iterator[SessionFile]:
    titles = rollouts.titles(tank.path)
    for thread, file in rollouts.current_files(tank.path).items():
        yield file._replace(title=titles[thread]) if thread in titles else file


def id_of(path: str) -> str:
    return rollouts.ids_in_name(path)[0]


def is_bookkeeping(record: Record) -> bool:
    return text_at(record, "payload", "type") in ("thread_settings_applied", "thread_name_updated")


def extend(digest: Digest, path: str, lines: Iterable[bytes]) -> None:
    last_turn = None
    for line in lines:
        head = line[:_HEAD_BYTES]
        if _bulk(head):  # tool work, which is most of the bytes
            last_turn = line
        elif _may_say_something(head) and (record := parse(line)):
            payload = record_at(record, "payload") or record
            if words := new_words(record, digest.memo):
                digest.said.append(words)
                last_turn = line
            elif record.get("type") == "session_meta" or ("id" in record and "type" not in record):
                _note_header(digest, path, payload)
            elif payload.get("type") == "thread_rolled_back":
                del digest.said[_rollback_point([kind for kind, _ in digest.said], payload) :]
            elif not digest.cwd:
                digest.cwd = text_at(payload, "cwd") or _cwd_in_context(payload)
    digest.updated_at = instant_at(last_turn and parse(last_turn), "timestamp") or digest.updated_at


def _bulk(head: bytes) -> str | None:
    if b'_call_output"' in head or b'"type":"CommandExecution"' in head:
        return "result"
    return "call" if b'_call"' in head else None


def _may_say_something(head: bytes) -> bool:
    return b'essage"' in head or b'"id"' in head or b'"turn_context"' in head or b"rolled_back" in head


def _note_header(digest: Digest, path: str, header: Record) -> None:
    if digest.memo.get("header"):  # an old fork repeats its parent's
        return
    digest.memo["header"] = True
    digest.id = text_at(header, "id")
    digest.cwd, digest.branch = text_at(header, "cwd"), text_at(header, "git", "branch")
    digest.updated_at = instant_at(header, "timestamp")
    digest.hidden = rollouts.is_subagent(header)
    if "history_base" in header:
        extend(digest, path, rollouts.inherited_lines(Path(path)))
        digest.updated_at = instant_at(header, "timestamp")


def _cwd_in_context(message: Record) -> str | None:
    found = re.search(r"<environment_context>.*?<cwd>(.*?)</cwd>", joined_text(message.get("content"))[:2000], re.S)
    return found[1] if found else None


def _rollback_point(kinds: list[Kind], event: Record) -> int:
    prompts = [position for position, kind in enumerate(kinds) if kind == "prompt"]
    turns = int(number_at(event, "num_turns") or 0)
    return prompts[-turns:][0] if turns and prompts else len(kinds)


def words_of(record: Record) -> tuple[Kind, str] | None:
    payload = record_at(record, "payload") or record
    kind, text = _screen_words(payload) if record.get("type") == "event_msg" else _model_words(payload)
    return (kind, text) if kind and text.strip() and not (kind == "prompt" and is_mail(text)) else None


def new_words(record: Record, memo: Record) -> tuple[Kind, str] | None:
    """The prompt or reply in a record, unless it is the second copy of the one before."""
    if not (words := words_of(record)):
        return None
    (kind, text), on_screen = words, record.get("type") == "event_msg"
    # The two copies can differ at the start, where the model's has the editor's context.
    mark = [kind, "".join(text[-200:].split())[-40:]]
    if (last := memo.pop("unpaired", None)) and last[0] != on_screen and _same(last[1], mark):
        return None
    memo["unpaired"] = [on_screen, mark]
    return kind, text


def _same(one: list[str], other: list[str]) -> bool:
    return one[0] == other[0] and (one[1] in other[1] or other[1] in one[1])


def _screen_words(event: Record) -> tuple[Kind | None, str]:
    item = record_at(event, "item") if event.get("type") == "item_completed" else event
    text = text_at(item, "message") or joined_text(item.get("content"))
    if item.get("type") in ("user_message", "UserMessage"):
        is_injected = item["type"] == "user_message" and _INJECTED.match(text)  # only old versions showed these
        return (None if is_injected else "prompt"), text
    return ("reply" if item.get("type") in ("agent_message", "AgentMessage") else None), text


def _model_words(item: Record) -> tuple[Kind | None, str]:
    if item.get("type") != "message":
        return None, ""
    if item.get("role") == "assistant":
        return "reply", joined_text(item.get("content"))
    origins = value_at(item, "internal_chat_message_metadata_passthrough", "content_item_kinds")
    if item.get("role") != "user" or (isinstance(origins, list) and "user.text" not in origins):
        return None, ""
    parts = (text_at(part, "text") for part in records_at(item, "content"))
    return "prompt", "\n".join(part for part in parts if part and not _INJECTED.match(part))


def read(path: Path, conversation: Conversation) -> None:
    memo: Record = {}
    sources = (rollouts.inherited_lines(path), Lines(path))
    for record in chain.from_iterable(whole_records(lines, conversation, _bulk) for lines in sources):
        item = record_at(record, "payload") or record
        kind, call_id = text_at(item, "type") or "", text_at(item, "call_id")
        if words := new_words(record, memo):
            conversation.say(*words)
        elif record.get("type") == "compacted":  # newer summaries are encrypted, and have no text
            conversation.say("summary", text_at(item, "message") or "")
        elif kind == "thread_rolled_back":
            point = _rollback_point([step.kind for step in conversation.steps], item)
            conversation.left_out["rewound step"] += len(conversation.steps) - point
            del conversation.steps[point:]
        elif kind == "error" or (kind == "task_complete" and item.get("error")):
            conversation.left_out["banner"] += 1
        elif record.get("type") == "event_msg":
            _read_event(item, conversation)
        elif record.get("type") == "session_meta":
            conversation.commit = text_at(item, "git", "commit_hash")
        elif kind == "reasoning":
            conversation.left_out["reasoning block"] += 1
        elif kind.endswith("_call"):
            arguments = unpacked(item["arguments"]) if "arguments" in item else item.get("input", item.get("action"))
            conversation.call(call_id, text_at(item, "name") or kind.removesuffix("_call"), arguments)
        elif kind.endswith("_call_output"):
            output = joined_text(item.get("output")) or text_at(item, "output", "content") or ""
            code = _EXIT_CODE.search(output, 0, 400) or _EXIT_CODE.search(output[-200:])
            failed = code[1] != "0" if code else output.startswith(("Script failed", "apply_patch verification failed"))
            conversation.answer(call_id, output, failed=failed)


def _read_event(event: Record, conversation: Conversation) -> None:
    item = record_at(event, "item")
    if item.get("status") == "failed":  # an import says so only here
        conversation.fail(text_at(item, "id"))
    if item.get("type") == "CommandExecution" and (code := number_at(item, "exit_code")) is not None:
        for command in effects.commands(ToolCall("", item)):
            conversation.ran(Ran(command, text_at(item, "aggregated_output") or "", int(code)))
    if usage := record_at(event, "info", "last_token_usage"):  # it is repeated until the total grows
        total = number_at(event, "info", "total_token_usage", "total_tokens")
        conversation.spend(total, number_at(usage, "input_tokens"), number_at(usage, "output_tokens"))
