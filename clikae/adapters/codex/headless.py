"""Running codex headless. Its stream names no error codes, so a limit is read from the rollout."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters import trust
from clikae.adapters.abilities.headless import HeadlessRunner
from clikae.adapters.codex import sandbox
from clikae.model.job import Command, ReplayTask, RunOutput, Task
from clikae.model.json_access import Record, record_at, records_at, text_at
from clikae.model.tank import Tank
from clikae.system import config_edit, log
from clikae.text.errors import UnreadableError
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.system.stdio_rpc import StartEngine


_MAX_PROMPT_CHARACTERS = 2**20
_OWN_RULES = (
    "-s",
    "--sandbox",
    "--approve-for-me",
    "--dangerously-bypass-approvals-and-sandbox",
    "--yolo",
)
_NOT_TOOLS = ("agent_message", "reasoning", "error", None)


class CodexHeadless(HeadlessRunner):
    """Runs codex with no one watching."""

    can_replay = True

    def why_too_long(self, prompt: str) -> str | None:
        return (
            Message("codex_prompt_limit", max_prompt_characters=_MAX_PROMPT_CHARACTERS)
            if len(prompt) > _MAX_PROMPT_CHARACTERS
            else None
        )

    def command(self, tank: Tank, task: Task, run_id: str) -> Command:
        home, *others = sandbox.writable_roots(task.folders)
        args = [
            "exec",
            *(flag for flag in ("--json", "--skip-git-repo-check") if not task.has_flag(flag)),
        ]
        if not task.has_flag(*_OWN_RULES):
            # The tank's settings could add writable folders, or let a command out of the sandbox.
            roots = json.dumps(others, ensure_ascii=False)
            args += ["-s", "read-only" if task.read_only else "workspace-write", "--ignore-rules"]
            args += ["-c", 'approval_policy="never"', "-c", f"{sandbox.ROOTS_SETTING}={roots}"]
        if task.read_only or task.without_servers:
            args += without_programs(tank, task)
        return Command([*args, *task.extra, "-"], Path(home), task.prompt)

    def parse_event(self, event: Record, run_output: RunOutput) -> None:
        item = record_at(event, "item")
        match event.get("type"):
            case "thread.started":
                run_output.session_id = text_at(event, "thread_id")
            case "item.completed" if item.get("type") == "agent_message":
                run_output.answer = text_at(item, "text") or ""
                run_output.tell(run_output.answer)
            case "item.started" | "item.completed" if item.get("type") not in _NOT_TOOLS:
                _note_call(item, run_output)
            case "turn.completed":
                run_output.ended_well = True
            case "turn.failed":
                run_output.error = text_at(event, "error", "message")

    def conclude(self, run_output: RunOutput, plain_output: str, errors: str) -> None:
        if run_output.session_id and (rollout := run_output.session_location()):
            with suppress(FileNotFoundError):
                for tool in sandbox.denied_tools(Path(rollout), run_output.started):
                    run_output.note_denied(tool)

    def refuses_session(self, words: str) -> bool:
        return (
            "created with a different ChatGPT account" in words
            or "invalid_encrypted_content" in words
        )

    def replay_command(self, tank: Tank, replay: ReplayTask, start: StartEngine) -> Command:
        from clikae.adapters.codex.replay import command

        return command(tank, replay, start)


def _note_call(item: Record, run_output: RunOutput) -> None:
    """A call may be reported twice: as it starts, and as it ends."""
    call_id = text_at(item, "id")
    if call_id is None or call_id not in run_output.tool_calls:
        tool = text_at(item, "tool") or (text_at(item, "type") or "").replace("_", " ")
        run_output.tool_calls[call_id] = tool
        changed = (text_at(change, "path") or "" for change in records_at(item, "changes"))
        run_output.note_call(tool, text_at(item, "command") or " ".join(changed))


def without_programs(tank: Tank, task: Task) -> list[str]:
    return ["-c", "notify=[]", "-c", f"mcp_servers={{{', '.join(_servers_off(tank, task))}}}"]


def _servers_off(tank: Tank, task: Task) -> Iterator[str]:
    """The settings that turn off each MCP server.

    An MCP server runs outside the sandbox. Each entry must be whole: an untrusted project's own is
    not loaded.
    """
    paths = [
        *(Path(folder, ".codex") for folder in trust.covering(str(task.folders[0]))),
        tank.path,
    ]
    defined: Record = {}
    for folder in reversed(paths):
        with log.ignoring(UnreadableError):
            # codex cannot load it either, so none of its servers will start.
            defined |= record_at(config_edit.load(folder / "config.toml"), "mcp_servers")
    for name in defined:
        kind = 'url="http://localhost"' if "url" in record_at(defined, name) else 'command="false"'
        yield f"{json.dumps(name, ensure_ascii=False)}={{enabled=false, {kind}}}"
