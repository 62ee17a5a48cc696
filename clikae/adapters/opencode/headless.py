"""Running opencode headless.

It has no sandbox, allows edits and the shell by default, and its plan mode can write. So a task
gets an agent of clikae's making that has only file tools, and those only where the task allows.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from clikae.adapters import trust
from clikae.adapters.abilities.headless import HeadlessRunner
from clikae.adapters.opencode import config, log_lines
from clikae.model.conversation import ToolCall
from clikae.model.job import Command, RunOutput, Task
from clikae.model.json_access import Record, record_at, text_at
from clikae.model.tank import Tank
from clikae.system import files
from clikae.text.errors import CodedError
from clikae.text.message import Message

_AGENT = "clikae-job"
_DENIALS = ("rejected permission", "rule which prevents", "call unavailable tool")


class OpencodeHeadless(HeadlessRunner):
    """Runs opencode with no one watching."""

    # At a limit it sleeps in silence. Only its log says so.
    variables = {"OPENCODE_PRINT_LOGS": "1"}  # noqa: RUF012

    def command(self, tank: Tank, task: Task, run_id: str) -> Command:
        cwd = files.real(task.cwd)
        args = ["run", "--format", "json", *task.extra]
        if task.has_flag("--auto") and not task.read_only:
            variables = config.as_variable(tank, {}, is_sent_by_clikae=True)
            return Command(args, cwd, task.prompt, variables=variables)
        if task.has_flag("--agent"):  # even its plan agent has a shell
            raise CodedError("opencode_agent_needs_auto")
        folders = [files.real(folder) for folder in task.folders]
        edits = "deny" if task.read_only else _edits_in(folders, cwd)
        settings = config.for_own_agent(_AGENT, {**config.READING_PERMISSIONS, "edit": edits})
        if task.read_only or task.without_servers:
            settings |= config.without_servers(tank)
        variables = config.enforcing(tank, cwd, settings)
        caveat = None if task.read_only else Message("opencode_file_tools_only")
        return Command([*args, "--agent", _AGENT], cwd, task.prompt, caveat, variables=variables)

    def parse_event(self, event: Record, run_output: RunOutput) -> None:
        run_output.session_id = run_output.session_id or text_at(event, "sessionID")
        part = record_at(event, "part")
        match event.get("type"):
            case "text":
                run_output.answer = text_at(part, "text") or ""
                run_output.tell(run_output.answer)
            case "tool_use":
                _note_call(part, run_output)
            case "step_finish":  # no record marks the end of the run
                run_output.ended_well = part.get("reason") == "stop"
            case "error":
                run_output.ended_well = False
                run_output.error = text_at(event, "error", "data", "message") or "opencode failed"

    def parse_error_line(self, line: bytes, run_output: RunOutput) -> bool:
        if not line.startswith(b"timestamp="):
            return False
        fields = log_lines.fields_of(line)
        if fields.get("message") == "loop":  # a limit may come before the first event
            run_output.session_id = run_output.session_id or fields.get("session.id")
        failure = log_lines.failure_in(fields, "run")
        if failure:
            run_output.observations.append(failure)
            run_output.is_stuck = True
        return True

    def conclude(self, run_output: RunOutput, plain_output: str, errors: str) -> None:
        # A call that would have asked the user stops the run, and it still exits with 0.
        if run_output.denied_tools and not (run_output.ended_well or run_output.error):
            run_output.declined = Message("call_not_allowed", last_tool=run_output.last_tool)


def _edits_in(folders: Sequence[Path], cwd: Path) -> dict[str, str]:
    """The rules that allow edits in these folders. The last rule that matches a path decides.

    opencode matches a path from the top of the repository, or outside git from the root.
    """
    *_, top = trust.covering(str(cwd))
    rules = {"*": "deny"}
    holders = [folder for folder in folders if Path(top).is_relative_to(folder)]
    if holders:
        outermost = min(holders, key=lambda folder: len(folder.parts))
        depth = len(Path(top).relative_to(outermost).parts)
        rules = {"*": "allow", "../" * (depth + 1) + "*": "deny"}
    for folder in folders:
        if folder not in holders:
            rules[f"{os.path.relpath(folder, top)}/*"] = "allow"
    # git runs what its own folder names, as hooks and filters.
    return rules | dict.fromkeys((".git", ".git/*", "*/.git", "*/.git/*"), "deny")


def _note_call(part: Record, run_output: RunOutput) -> None:
    arguments = record_at(part, "state", "input")
    tool = text_at(part, "tool")
    run_output.note_call(tool, ToolCall(tool or "", arguments).main_argument)
    run_output.answer = ""
    error = text_at(part, "state", "error") or ""
    if any(words in error for words in _DENIALS):
        run_output.note_denied(tool)
