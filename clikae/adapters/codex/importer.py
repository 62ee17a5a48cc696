"""Writing a conversation as a codex rollout.

Each step is there twice: for the model, and for the screen.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path

from clikae.adapters import drafts, tool_calls
from clikae.adapters.codex import rollouts
from clikae.model.conversation import Step
from clikae.model.imported import Import
from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.model.tank import Tank
from clikae.system import jsonl


def write(tank: Tank, imported: Import) -> Path:
    thread = rollouts.new_id()
    now = iso(time.time())
    header = {
        "id": thread,
        "session_id": thread,
        "timestamp": now,
        "cwd": imported.cwd,
        "originator": "clikae",
    }
    header |= {
        "cli_version": "0.0.0",
        "source": "cli",
        "model_provider": "openai",
        "history_mode": "paginated",
    }
    entries = [("session_meta", header), *_entries(imported, thread)]
    rows = (
        {"timestamp": now, "ordinal": n, "type": kind, "payload": payload}
        for n, (kind, payload) in enumerate(entries)
    )
    rollouts.set_title(tank.path, thread, imported.title)
    path = rollouts.new_path(tank.path, thread)
    with drafts.new_file(tank.path / "sessions", path) as draft:
        jsonl.write(draft, rows)
    return path


def _message(role: str, text: str) -> Record:
    part = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
    return {"type": "message", "role": role, "content": [part]}


def _entries(imported: Import, thread: str) -> Iterator[tuple[str, Record]]:
    if imported.summary:
        yield (
            "compacted",
            {
                "message": imported.summary,
                "replacement_history": [_message("user", imported.summary)],
            },
        )
    yield "response_item", _message("developer", imported.note)
    turn = None
    for number, step in enumerate(imported.steps):
        if step.kind == "prompt" or turn is None:
            if turn:
                yield "event_msg", {"type": "task_complete", "turn_id": turn}
            turn = f"import-{number}"
            yield "event_msg", {"type": "task_started", "turn_id": turn}
        name = f"call_import_{number}"
        tool = step.tool
        if tool:
            yield (
                "response_item",
                {
                    "type": "function_call",
                    "name": tool.name,
                    "arguments": tool.arguments,
                    "call_id": name,
                },
            )
            yield (
                "response_item",
                {"type": "function_call_output", "call_id": name, "output": tool.output},
            )
        else:
            yield (
                "response_item",
                _message("user" if step.kind == "prompt" else "assistant", step.text),
            )
        item = {**_on_screen(step, imported.cwd), "id": name}
        yield (
            "event_msg",
            {"type": "item_completed", "thread_id": thread, "turn_id": turn, "item": item},
        )
    if turn:
        yield "event_msg", {"type": "task_complete", "turn_id": turn}


def _on_screen(step: Step, cwd: str) -> Record:
    tool = step.tool
    if tool is None:
        kind, part = ("UserMessage", "text") if step.kind == "prompt" else ("AgentMessage", "Text")
        return {"type": kind, "content": [{"type": part, "text": step.text}]}
    # A command is the one form in which codex shows a call together with its output.
    command = "; ".join(tool_calls.commands(tool)) or f"{tool.name} {tool.main_argument[:200]}"
    return {
        "type": "CommandExecution",
        "command": ["bash", "-lc", command],
        "cwd": Path(cwd).as_uri(),
        "parsed_cmd": [{"type": "unknown", "cmd": command}],
        "source": "agent",
        "status": "failed" if tool.failed else "completed",
        "aggregated_output": tool.output,
        "exit_code": int(tool.failed),
    }
