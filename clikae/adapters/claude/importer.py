"""Writing a conversation as a claude transcript."""

from __future__ import annotations

import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from clikae.adapters import drafts
from clikae.adapters.claude.slug import slug
from clikae.model.imported import Import
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.system import jsonl


def write(tank: Tank, imported: Import) -> Path:
    session = str(uuid.uuid4())
    parent = None
    rows = []
    messages = list(_messages(imported))
    for number, (role, content, marks) in enumerate(messages):
        at = datetime.fromtimestamp(time.time() - (len(messages) - number) / 1000, UTC)
        chain = {"parentUuid": parent, "isSidechain": False, "type": role}
        message = {"role": role, "content": content} | (
            {"id": f"msg_import_{number}"} if role == "assistant" else {}
        )
        place = {
            "timestamp": at.isoformat(timespec="milliseconds")[:-6] + "Z",
            "cwd": imported.cwd,
            "sessionId": session,
        }
        parent = str(uuid.uuid4())
        rows.append({**chain, "message": message, **marks, "uuid": parent, **place})
    rows.append({"type": "custom-title", "customTitle": imported.title, "sessionId": session})
    path = tank.path / "projects" / slug(imported.cwd) / f"{session}.jsonl"
    with drafts.new_file(tank.path / "projects", path) as draft:
        jsonl.write(draft, rows)
    return path


def _messages(imported: Import) -> Iterator[tuple[str, object, Record]]:
    yield "user", f"<system-reminder>\n{imported.note}\n</system-reminder>", {"isMeta": True}
    if imported.summary:
        yield "user", imported.summary, {"isCompactSummary": True}
    for number, (kind, text, tool, _) in enumerate(imported.steps):
        if tool:
            call = f"toolu_import_{number}"
            yield (
                "assistant",
                [{"type": "tool_use", "id": call, "name": tool.name, "input": tool.input}],
                {},
            )
            yield (
                "user",
                [
                    {
                        "tool_use_id": call,
                        "type": "tool_result",
                        "content": tool.output,
                        "is_error": tool.failed,
                    }
                ],
                {},
            )
        elif kind == "prompt":
            # So that it is read as a prompt, whatever its shape.
            yield ("user", text, {"promptSource": "sdk"})
        else:
            yield "assistant", [{"type": "text", "text": text}], {}
