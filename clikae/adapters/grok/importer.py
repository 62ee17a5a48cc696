"""Writing a conversation as a grok session: one file for the model, and one for the screen."""

from __future__ import annotations

import json
import time
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from clikae.adapters import drafts, trust
from clikae.adapters.grok.layout import HISTORY, IMPORTED_MODEL, SUMMARY, UPDATES, group_name
from clikae.model.imported import CannotImportHereError, Import
from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.model.tank import Tank
from clikae.system import files, jsonl, log
from clikae.text.errors import UnreadableError

_RULE_FILES = (
    "Agents.md Claude.md CLAUDE.md CLAUDE.local.md AGENT.md AGENTS.md .grok/rules/*.md".split()
)


def write(tank: Tank, imported: Import) -> Path:
    session = str(uuid.uuid4())
    now = time.time()
    folder = group_of(tank, imported.cwd) / session
    history = list(_history(tank, imported))
    updates = (
        {
            "timestamp": int(now),
            "method": "session/update",
            "params": {"sessionId": session, "update": update},
        }
        for update in _updates(imported)
    )
    summary = {
        "info": {"id": session, "cwd": imported.cwd},
        **dict.fromkeys(("session_summary", "generated_title"), imported.title),
        **dict.fromkeys(("created_at", "updated_at"), iso(now)),
        "num_messages": len(history),
        "current_model_id": IMPORTED_MODEL,
        "chat_format_version": 1,
    }
    with drafts.new_folder(tank.path / "sessions", folder) as draft:
        jsonl.write(draft / HISTORY, history)
        jsonl.write(draft / UPDATES, updates)
        files.write_text(draft / SUMMARY, json.dumps(summary, indent=2))
    return folder / UPDATES


def group_of(tank: Tank, cwd: str) -> Path:
    name = group_name(cwd)
    if name:
        return tank.path / "sessions" / name
    # grok names a longer path's folder by a hash of its own, and writes the path inside.
    for group in files.entries(tank.path / "sessions"):
        if (files.read_text(Path(group.path, ".cwd")) or "").rstrip("\n") == cwd:
            return Path(group.path)
    raise CannotImportHereError("path_too_long_for_grok")


def project_rules(cwd: Path) -> list[str]:
    """What grok reads in a trusted folder: from the repository's top down, or else in this folder
    alone.
    """
    folders = [Path(folder) for folder in trust.covering(str(cwd))][::-1]
    folders = folders if (folders[0] / ".git").exists() else [cwd]
    paths = (
        path for folder in folders for name in _RULE_FILES for path in sorted(folder.glob(name))
    )
    # No one has vouched for the project, and a link in it could name any file.
    return _texts(path for path in paths if files.real(path).is_relative_to(files.real(folders[0])))


def _texts(paths: Iterable[Path]) -> list[str]:
    texts = []
    for path in paths:
        with log.ignoring(UnreadableError):
            # grok runs as the same user, and could not load these rules either.
            texts.append(files.read_text(path))
    return [text for text in dict.fromkeys(texts) if text]


def _user(text: str, **marks: object) -> Record:
    return {"type": "user", "content": [{"type": "text", "text": text}], **marks}


def _history(tank: Tank, imported: Import) -> Iterator[Record]:
    # grok adds the workspace and the rules only to sessions that it begins itself.
    rules = _texts(
        [tank.path / "AGENTS.md", *sorted(tank.path.glob("rules/*.md"))]
    ) + project_rules(Path(imported.cwd))
    yield _user(
        f"<user_info>\nWorkspace Path: {imported.cwd}\n{imported.note}\n</user_info>\n\n<rules>\n"
        + "\n\n".join(rules)
        + "\n</rules>"
    )
    if imported.summary:
        yield _user(imported.summary, synthetic_reason="compaction_meta")
    prompts = 0
    for number, (kind, text, tool, _) in enumerate(imported.steps):
        if tool:
            call = {"id": f"call_import_{number}", "name": tool.name, "arguments": tool.arguments}
            yield {"type": "assistant", "content": "", "tool_calls": [call]}
            yield {"type": "tool_result", "tool_call_id": call["id"], "content": tool.output}
        elif kind == "prompt":
            yield _user(f"<user_query>\n{text}\n</user_query>", prompt_index=prompts)
            prompts += 1
        else:
            yield {"type": "assistant", "content": text}


def _updates(imported: Import) -> Iterator[Record]:
    prompts = 0
    for number, (kind, text, tool, _) in enumerate(imported.steps):
        content = {"type": "text", "text": text}
        if tool:
            call = {"toolCallId": f"call_import_{number}"}
            output = [{"type": "content", "content": {"type": "text", "text": tool.output}}]
            title = f"{tool.name} {tool.main_argument[:100]}"
            yield {
                "sessionUpdate": "tool_call",
                **call,
                "title": title,
                "rawInput": tool.input,
                "_meta": {"clikae/tool": tool.name},
            }
            yield {
                "sessionUpdate": "tool_call_update",
                **call,
                "status": "failed" if tool.failed else "completed",
                "content": output,
            }
        elif kind == "prompt":
            yield {
                "sessionUpdate": "user_message_chunk",
                "content": content,
                "_meta": {"promptIndex": prompts},
            }
            prompts += 1
        else:  # the number keeps two replies in a row from being read as chunks of one
            yield {
                "sessionUpdate": "agent_message_chunk",
                "content": content,
                "_meta": {"clikae/step": number},
            }
