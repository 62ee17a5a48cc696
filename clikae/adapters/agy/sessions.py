"""agy's conversations, read from the transcripts under `brain/`. The resumable form is opaque."""

from __future__ import annotations

import os
import re
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import unquote

from clikae.adapters.reading import files_under, unpacked, whole_records
from clikae.model.conversation import Conversation, Digest, Kind
from clikae.model.fields import Record, instant_at, record_at, records_at, text_at
from clikae.model.session import SessionFile
from clikae.model.tank import Tank
from clikae.system import files
from clikae.system.jsonl import Lines, records, records_in


def transcripts(tank: Tank) -> Iterator[SessionFile]:
    for folder in files.entries(tank.path / "antigravity-cli/brain"):
        names = ("transcript.jsonl", "transcript_full.jsonl")
        found = [file for file in files_under(f"{folder.path}/.system_generated/logs", names, 0) if file.size]
        if found:
            yield max(found, key=lambda file: file.path.endswith(names[1]))


def id_of(path: str) -> str:
    return Path(path).parents[2].name


def is_bookkeeping(record: Record) -> bool:
    return False


def session_files(tank: Tank) -> Iterator[SessionFile]:
    home = tank.path / "antigravity-cli"
    newest = files.read_json_or_empty(home / "cache/last_conversations.json")
    folders: dict[str | None, str | None] = {str(conversation): cwd for cwd, conversation in newest.items()}
    for path in (home / "brain/history.jsonl", home / "history.jsonl"):
        folders |= {text_at(row, "conversationId"): text_at(row, "workspace") for row in records_in(path)}
    summaries = _summaries(home / "conversation_summaries.db")
    for file in transcripts(tank):
        summary = summaries.get(id_of(file.path), {})
        uri = re.search(r'file://([^"]+)', text_at(summary, "workspace_uris") or "")
        cwd = unquote(uri[1]) if uri else folders.get(id_of(file.path))
        if not summary.get("parent_conversation_id"):
            yield file._replace(title=text_at(summary, "title"), cwd=cwd)


def _summaries(path: Path) -> dict[str, Record]:
    """agy's own index, which can lag or miss rows."""
    # Unless agy has it open, even a read-only connection would leave journal files in the tank.
    uri = f"{path.as_uri()}?mode=ro&immutable={int(not os.path.exists(f'{path}-shm'))}"
    with suppress(sqlite3.Error, IndexError), closing(sqlite3.connect(uri, uri=True)) as index:
        index.row_factory = sqlite3.Row
        return {row["conversation_id"]: dict(row) for row in index.execute("SELECT * FROM conversation_summaries")}
    return {}


def _words(step: Record) -> tuple[Kind, str] | None:
    text = text_at(step, "content") or ""
    if step.get("source") == "SYSTEM" or not text.strip():
        return None
    if step.get("type") == "USER_INPUT":
        request = re.search(r"<USER_REQUEST>\n?(.*?)\n?</USER_REQUEST>", text, re.S)
        return "prompt", request[1] if request else text
    return ("reply", text) if step.get("type") == "PLANNER_RESPONSE" else None


def extend(digest: Digest, path: str, lines: Iterable[bytes]) -> None:
    for step in records(lines):
        digest.said += filter(None, [_words(step)])
        digest.updated_at = instant_at(step, "created_at") or digest.updated_at


def read(path: Path, conversation: Conversation) -> None:
    unanswered: deque[str] = deque()  # results name no call: they come in order
    for number, step in enumerate(whole_records(Lines(path), conversation)):
        kind, content = text_at(step, "type") or "", text_at(step, "content") or ""
        if words := _words(step):
            conversation.say(*words)
        if kind in ("USER_INPUT", "PLANNER_RESPONSE"):
            unanswered.clear()
            conversation.left_out["reasoning block"] += "thinking" in step
            for position, call in enumerate(records_at(step, "tool_calls")):
                unanswered.append(f"{number}.{position}")
                arguments = {name: unpacked(value) for name, value in record_at(call, "args").items()}
                conversation.call(unanswered[-1], text_at(call, "name"), arguments)
        elif kind == "CHECKPOINT":
            conversation.say("summary", content)
        elif kind == "ERROR_MESSAGE":
            conversation.left_out["banner"] += 1
        elif step.get("source") == "MODEL":
            if not unanswered:
                unanswered.append(str(number))
                conversation.call(str(number), kind.lower(), None)
            conversation.answer(unanswered.popleft(), content, failed=step.get("status") == "ERROR")
