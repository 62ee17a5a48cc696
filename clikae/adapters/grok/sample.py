"""A made-up grok tank, for the demo."""

from __future__ import annotations

import json
from pathlib import Path

from clikae.adapters.grok.layout import SUMMARY, UPDATES
from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.model.sample import (
    Edit,
    Prompt,
    Reply,
    Run,
    Sample,
    SampleStep,
    Subagent,
    Summary,
    Tokens,
)
from clikae.system import files, jsonl

_MODEL = "grok-4.3"


def write(home: Path, sample: Sample) -> None:
    files.write_text(
        home / "auth.json", json.dumps({"demo": {"email": sample.email}}), durable=False
    )
    for session in sample.sessions:
        folder = home / "sessions" / "demo" / session.id
        info = {"id": session.id, "cwd": session.cwd}
        summary = {
            "info": info,
            "generated_title": session.title,
            "updated_at": iso(session.at),
            "head_branch": session.branch,
            "current_model_id": _MODEL,
        }
        files.write_text(folder / SUMMARY, json.dumps(summary), durable=False)
        rows = (
            {"timestamp": int(at), "params": {"update": update}}
            for step, name, at, tokens in session.timed()
            for update in _updates(step, name, tokens)
        )
        files.write_text(folder / UPDATES, jsonl.dumps(rows), durable=False)


def _updates(step: SampleStep, name: str, tokens: Tokens) -> list[Record]:
    def call(
        tool: str, arguments: Record, output: str | None, failed: bool = False
    ) -> list[Record]:
        asked = {"sessionUpdate": "tool_call", "title": tool, "rawInput": arguments}
        answered = {
            "sessionUpdate": "tool_call_update",
            "status": "failed" if failed else "completed",
            "content": [{"type": "content", "content": {"type": "text", "text": output}}],
        }
        updates: list[Record] = [asked] if output is None else [asked, answered]
        return [{**update, "toolCallId": name} for update in updates]

    match step:
        case Prompt(text):
            return [
                {"sessionUpdate": "user_message_chunk", "content": {"type": "text", "text": text}}
            ]
        case Reply(text) | Summary(text):
            usage = {
                "inputTokens": tokens.sent + tokens.cached,
                "outputTokens": tokens.received,
                "cachedReadTokens": tokens.cached,
            }
            return [
                {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}},
                {
                    "sessionUpdate": "turn_completed",
                    "prompt_id": name,
                    "usage": {"modelUsage": {_MODEL: usage}},
                },
            ]
        case Run(command, output, failed):
            return call("run_terminal_command", {"command": command}, output, failed)
        case Edit(path, old, new):
            arguments = {"file_path": path, "old_string": old, "new_string": new}
            return call("search_replace", arguments, "Done.")
        case Subagent(task, answer):
            return call("spawn_subagent", {"description": task}, answer)
