"""A made-up codex tank, for the demo."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterator
from pathlib import Path

from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.model.sample import (
    Edit,
    Prompt,
    Reply,
    Run,
    Sample,
    SampleSession,
    SampleStep,
    Subagent,
    Summary,
)
from clikae.system import files, jsonl


def write(home: Path, sample: Sample) -> None:
    claims = {
        "email": sample.email,
        "https://api.openai.com/auth": {"chatgpt_plan_type": sample.plan},
    }
    token = f"demo.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode()}.demo"
    files.write_text(home / "auth.json", json.dumps({"tokens": {"id_token": token}}), durable=False)
    titles = jsonl.dumps(
        {"id": session.id, "thread_name": session.title} for session in sample.sessions
    )
    files.write_text(home / "session_index.jsonl", titles, durable=False)
    for session in sample.sessions:
        path = home / "sessions" / f"rollout-2026-01-01T00-00-00-{session.id}.jsonl"
        files.write_text(path, jsonl.dumps(_records(session)), durable=False)


def _records(session: SampleSession) -> Iterator[Record]:
    model = "gpt-5.4-mini" if session.is_light else "gpt-5.5"
    header = {"id": session.id, "cwd": session.cwd, "git": {"branch": session.branch}}
    yield {"type": "session_meta", "payload": header}
    for step, name, at, tokens in session.timed():
        for kind, payload in _payloads(step, name):
            yield {"timestamp": iso(at), "type": kind, "payload": payload}
        if not isinstance(step, Prompt):
            usage = {
                "input_tokens": tokens.sent + tokens.cached,
                "output_tokens": tokens.received,
                "cached_input_tokens": tokens.cached,
            }
            response = {"response_id": name, "model": model, "usage": usage}
            yield {"timestamp": iso(at), "type": "token_usage_record", "payload": response}


def _payloads(step: SampleStep, name: str) -> list[tuple[str, Record]]:
    def call(tool: str, arguments: Record, output: str | None) -> list[tuple[str, Record]]:
        asked = {"type": "function_call", "name": tool, "arguments": json.dumps(arguments)}
        answered = {"type": "function_call_output", "output": output}
        items: list[Record] = [asked] if output is None else [asked, answered]
        return [("response_item", {**item, "call_id": name}) for item in items]

    match step:
        case Prompt(text):
            return [("event_msg", {"type": "user_message", "message": text})]
        case Reply(text):
            return [("event_msg", {"type": "agent_message", "message": text})]
        case Summary(text):
            return [("compacted", {"message": text})]
        case Run(command, output, failed):
            heading = f"Exit code: {int(failed)}\nWall time: 2 seconds\nOutput:\n"
            return call("shell", {"command": command}, output and heading + output)
        case Edit(path, old, new):
            lines = [f"-{line}" for line in old.splitlines()]
            lines += [f"+{line}" for line in new.splitlines()]
            patch = ["*** Begin Patch", f"*** Update File: {path}", *lines, "*** End Patch"]
            return call("apply_patch", {"input": "\n".join(patch)}, "Success.")
        case Subagent(task, answer):
            return call("spawn_agent", {"message": task}, answer)
