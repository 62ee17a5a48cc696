"""Writing a new kimi session: another engine's conversation, or a blank one whose id is known."""

from __future__ import annotations

import json
import time
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from clikae.adapters import drafts
from clikae.adapters.kimi.layout import MAIN_WIRE, STATE, group_of
from clikae.model.imported import Import
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.system import files, jsonl


def write(tank: Tank, imported: Import) -> Path:
    folder = _new_folder(tank, imported.cwd)
    with drafts.new_folder(tank.path / "sessions", folder) as draft:
        _fill(draft, folder.name, imported.cwd, _messages(imported), {"title": imported.title})
    return folder / MAIN_WIRE


def write_blank(tank: Tank, cwd: str) -> Path:
    """kimi cannot be told a new session's id, but it can be given an empty session to resume."""
    folder = _new_folder(tank, cwd)
    _fill(folder, folder.name, cwd, [], {})
    return folder / MAIN_WIRE


def add_note(wire: Path, text: str) -> None:
    """Add something for the model alone to a session that is not open."""
    files.append_line(wire, jsonl.dumps([_record_of(_note(text))]).rstrip("\n"))


def _new_folder(tank: Tank, cwd: str) -> Path:
    return group_of(tank, cwd) / f"session_{uuid.uuid4()}"


def _fill(folder: Path, session: str, cwd: str, messages: Iterable[Record], labels: Record) -> None:
    now = int(time.time() * 1000)
    header = {"type": "metadata", "protocol_version": "1.5", "created_at": now}
    jsonl.write(folder / MAIN_WIRE, [header, *map(_record_of, messages)])
    state = {
        "id": session,
        "version": 2,
        "cwd": cwd,
        "createdAt": now,
        "updatedAt": now,
        "archived": False,
        "agents": {"main": {"type": "main"}},
        "custom": {},
    }
    files.write_text(folder / STATE, json.dumps(state | labels))


def _record_of(message: Record) -> Record:
    now = int(time.time() * 1000)
    return {"type": "context.append_message", "agentId": "main", "message": message, "time": now}


def _message(role: str, text: str, **more: object) -> Record:
    content = [{"type": "text", "text": text}] if text else []
    return {"role": role, "content": content, "toolCalls": [], **more}


def _note(text: str) -> Record:
    origin = {"kind": "injection", "variant": "clikae"}
    return _message("user", f"<system-reminder>\n{text}\n</system-reminder>", origin=origin)


def _messages(imported: Import) -> Iterator[Record]:
    yield _note(imported.note)
    if imported.summary:
        yield _message("user", imported.summary, origin={"kind": "compaction_summary"})
    for number, (kind, text, tool, _) in enumerate(imported.steps):
        if tool:
            call_id = f"call_import_{number}"
            call = {"type": "function", "id": call_id, "name": tool.name}
            yield _message("assistant", "", toolCalls=[call | {"arguments": tool.arguments}])
            yield _message("tool", tool.output or "", toolCallId=call_id, isError=tool.failed)
        elif kind == "prompt":
            yield _message("user", text, origin={"kind": "user"})
        else:
            yield _message("assistant", text)
