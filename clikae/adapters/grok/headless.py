"""Running grok headless.

Permission rules confine its file tools, and only a kernel sandbox confines its shell.
"""

from __future__ import annotations

import re
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters import message_stream
from clikae.adapters.abilities.headless import HeadlessRunner
from clikae.adapters.grok.launch import may_edit
from clikae.adapters.grok.tools import GrokTools
from clikae.model.fuel import Observation
from clikae.model.job import Command, ReplayTask, RunOutput, Task
from clikae.model.json_access import Record, joined_text, records_at, text_at
from clikae.model.tank import Tank
from clikae.system import files, log, platforms
from clikae.system.programs import find_program
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.system.stdio_rpc import StartEngine


_OWN_RULES = ("--always-approve", "--permission-mode", "--sandbox")
_NOT_EXECUTED = r"Tool `([\w-]{1,100})` was not executed"
# The sandbox is the kernel's, so a call that it stops shows only as the system's error.
_FAILED = r'"exit_code": ?[1-9]'
_BLOCKED = r"(?i)read-only file system|operation not permitted|permission denied"
_READING = "read_file,grep,list_dir"


class GrokHeadless(HeadlessRunner):
    """Runs grok with no one watching."""

    can_replay = True

    def why_too_long(self, prompt: str) -> str | None:
        return None

    def command(self, tank: Tank, task: Task, run_id: str) -> Command:
        # Without --verbatim, grok cuts the middle out of a long prompt.
        args = [
            "--output-format",
            "streaming-messages-json",
            "--verbatim",
            "--prompt-file",
            "/dev/stdin",
        ]
        rules, caveat = ([], None) if task.has_flag(*_OWN_RULES) else _rules(tank, task)
        return Command(
            [*args, *rules, *task.extra], files.real(task.folders[0]), task.prompt, caveat
        )

    def parse_event(self, event: Record, run_output: RunOutput) -> None:
        message_stream.parse_event(event, run_output)
        if event.get("type") == "result" and event.get("stop_reason") == "cancelled":
            run_output.note_denied(run_output.last_tool)
        for block in records_at(event, "message", "content"):
            if block.get("type") == "tool_use":
                run_output.tool_calls[text_at(block, "id")] = text_at(block, "name")
            if block.get("type") != "tool_result":
                continue
            output = joined_text(block.get("content"))
            by_a_rule = block.get("is_error") and re.search(_NOT_EXECUTED, output)
            if by_a_rule:
                run_output.note_denied(by_a_rule[1])
            elif (block.get("is_error") or re.search(_FAILED, output)) and re.search(
                _BLOCKED, output
            ):
                run_output.note_denied(run_output.tool_calls.get(text_at(block, "tool_use_id")))

    def conclude(self, run_output: RunOutput, plain_output: str, errors: str) -> None:
        if (run_output.error or "").startswith("Not signed in"):
            run_output.observations.append(
                Observation("refused", time.time(), "run", words="Not signed in.")
            )

    def refuses_session(self, words: str) -> bool:
        return "encrypted_content" in words

    def replay_command(self, tank: Tank, replay: ReplayTask, start: StartEngine) -> Command:
        from clikae.adapters.grok.replay import command

        return command(tank, replay, start)


def _rules(tank: Tank, task: Task) -> tuple[list[str], str | None]:
    why_not = why_no_sandbox(tank, [] if task.read_only else task.folders)
    if task.read_only:
        caveat = why_not and Message("grok_allowlist_only", why=why_not)
        return [
            *([] if why_not else ["--sandbox", "read-only"]),
            *_only(_READING, "Edit", "Write"),
        ], caveat
    if not why_not:  # no rule can approve a shell command that redirects its output
        return ["--sandbox", "workspace", "--permission-mode", "bypassPermissions"], None
    args = _only(",".join([_READING, *GrokTools.editors]))
    args += [word for folder in task.folders for word in may_edit(folder)]
    return args, Message("grok_file_tools_only", why=why_not)


def _only(tools: str, *denied: str) -> list[str]:
    """The arguments that allow only these tools.

    One unknown name would void the allowlist, so deny rules stand behind it.
    """
    rules = [word for rule in (*denied, "Bash", "MCPTool") for word in ("--deny", rule)]
    return [
        "--permission-mode",
        "dontAsk",
        "--tools",
        tools,
        "--disallowed-tools",
        "search_tool,use_tool",
        *rules,
    ]


def why_no_sandbox(tank: Tank, writable: Sequence[Path]) -> str | None:
    if any(
        path.is_symlink() for path in (tank.path, tank.path / "hooks", tank.path / "config.toml")
    ):
        return Message("sandbox_refuses_links")
    if not all(files.real(folder).is_relative_to(files.real(writable[0])) for folder in writable):
        return Message("sandbox_one_folder")
    return (
        None if platforms.is_macos() or _bubblewrap_works() else Message("sandbox_needs_bubblewrap")
    )


def _bubblewrap_works() -> bool:
    with log.ignoring(OSError, subprocess.SubprocessError):
        # The run then gets no shell, and says so.
        program = find_program("bwrap")
        if program:
            probe = [program, "--dev-bind", "/", "/", "/bin/sh", "-c", ":"]
            return subprocess.run(probe, input=b"", capture_output=True, timeout=5).returncode == 0
    return False
