"""codex with no one watching. Its stream names no error codes, so a limit is read from the rollout."""

from __future__ import annotations

import json

from clikae.model.fields import Record, record_at, text_at
from clikae.model.job import Command, Heard, Task
from clikae.model.tank import Tank

_MAX_PROMPT_CHARACTERS = 2**20
_OWN_RULES = ("-s", "--sandbox", "--approve-for-me", "--dangerously-bypass-approvals-and-sandbox", "--yolo")
_NOT_TOOLS = ("agent_message", "reasoning", "error", None)


def objection(prompt: str) -> str | None:
    return f"codex takes up to {_MAX_PROMPT_CHARACTERS:,} characters" if len(prompt) > _MAX_PROMPT_CHARACTERS else None


def command(tank: Tank, task: Task, run_id: str) -> Command:
    args = ["exec", *(flag for flag in ("--json", "--skip-git-repo-check") if not task.has_flag(flag))]
    if not task.has_flag(*_OWN_RULES):
        # The tank's settings could add writable folders, or let a command out of the sandbox.
        roots = json.dumps([str(folder) for folder in task.folders[1:]], ensure_ascii=False)
        args += ["-s", "read-only" if task.read_only else "workspace-write", "--ignore-rules"]
        args += ["-c", 'approval_policy="never"', "-c", f"sandbox_workspace_write.writable_roots={roots}"]
    if task.read_only:
        args += [word for name in _servers(tank) for word in ("-c", f"mcp_servers.{name}.enabled=false")]
    return Command([*args, *task.extra, "-"], task.folders[0], task.prompt)


def _servers(tank: Tank) -> list[str]:
    """An MCP server runs outside the sandbox."""
    from clikae.adapters.codex.login import config

    return list(record_at(config(tank), "mcp_servers"))


def hear(event: Record, heard: Heard) -> None:
    item = record_at(event, "item")
    match event.get("type"):
        case "thread.started":
            heard.session_id = text_at(event, "thread_id")
        case "item.completed" if item.get("type") == "agent_message":
            heard.answer = text_at(item, "text") or ""
        case "item.started" | "item.completed" if item.get("type") not in _NOT_TOOLS:
            heard.last_tool = text_at(item, "tool") or (text_at(item, "type") or "").replace("_", " ")
        case "turn.completed":
            heard.ended_well = True
        case "turn.failed":
            heard.error = text_at(event, "error", "message")


def conclude(heard: Heard, plain_output: str, errors: str) -> None:
    pass


def refuses_session(words: str) -> bool:
    return "created with a different ChatGPT account" in words or "invalid_encrypted_content" in words
