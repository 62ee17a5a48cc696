"""Running claude headless.

`--restricted` sets aside the settings files, which could approve any write.
"""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters import message_stream
from clikae.adapters.abilities.headless import HeadlessRunner
from clikae.adapters.claude import fuel
from clikae.adapters.claude.launch import private_file
from clikae.model.fuel import Observation
from clikae.model.job import Command, ReplayTask, RunOutput, Task
from clikae.model.json_access import (
    Record,
    instant_at,
    joined_text,
    number_at,
    record_at,
    records_at,
    text_at,
    value_at,
)
from clikae.model.tank import Tank
from clikae.system import files
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.system.stdio_rpc import StartEngine


_MAX_PROMPT_BYTES = 10 * 10**6
_OWN_RULES = ("--permission-mode", "--dangerously-skip-permissions")
# Besides these, every setting that names a command for getting a login is kept: `apiKeyHelper`,
# `gcpAuthRefresh`...
_STILL_WANTED = ("effortLevel", "env", "model")
_LOGIN_HELPER = r"(?:KeyHelper|AuthHelper|AuthRefresh|CredentialExport)$"
_READING = "Read,Glob,Grep"
_WRITING = f"{_READING},Edit,Write,NotebookEdit,Bash,Task,WebFetch,WebSearch"
_NO_SUCH_TOOL = r"<tool_use_error>Error: No such tool available: ([\w-]{1,100})"
_WINDOWS = {"five_hour": fuel.FIVE_HOURS, "seven_day": fuel.SEVEN_DAYS}


class ClaudeHeadless(HeadlessRunner):
    """Runs claude with no one watching."""

    can_replay = True

    def why_too_long(self, prompt: str) -> str | None:
        return (
            Message("claude_prompt_limit")
            if len(prompt.encode(errors="replace")) > _MAX_PROMPT_BYTES
            else None
        )

    def command(self, tank: Tank, task: Task, run_id: str) -> Command:
        args = printing(task)
        if task.has_flag(*_OWN_RULES):
            return Command([*args, *task.extra], task.cwd, task.prompt)
        # acceptEdits would let it write in its working directory as well.
        at_home = not task.read_only and any(
            task.cwd.is_relative_to(files.real(folder)) for folder in task.folders
        )
        args += restricted(
            tank,
            task,
            "acceptEdits" if at_home else "dontAsk",
            _READING if task.read_only else _WRITING,
        )
        if task.read_only or task.without_servers:
            args.append("--strict-mcp-config")
        if task.read_only:
            args.append("--no-session-persistence")
        return Command([*args, *task.extra], task.cwd, task.prompt)

    def parse_event(self, event: Record, run_output: RunOutput) -> None:
        message_stream.parse_event(event, run_output)
        for tool in _denied_tools(event):
            run_output.note_denied(tool)
        now = time.time()
        if event.get("type") == "rate_limit_event":
            for name, minutes in _WINDOWS.items():
                window = record_at(event, "rate_limit_info", "unifiedWindows", name)
                used = number_at(window, "utilization")
                if used is not None:
                    resets_at = instant_at(window, "resetsAt")
                    run_output.observations.append(
                        Observation("usage", now, "run", None, minutes, 100 * used, resets_at)
                    )
        elif event.get("type") == "assistant" and (
            seen := fuel.observation(_as_in_transcript(event, now))
        ):
            run_output.observations.append(seen._replace(source="run"))

    def refuses_session(self, words: str) -> bool:
        return bool(
            re.search(
                (
                    r"--allow-account-switch|belongs to another account|a different account or "
                    r"organization"
                ),
                words,
            )
        )

    def replay_command(self, tank: Tank, replay: ReplayTask, start: StartEngine) -> Command:
        from clikae.adapters.claude.replay import command

        return command(tank, replay, start)


def printing(task: Task) -> list[str]:
    folders = (word for folder in task.folders for word in ("--add-dir", str(files.real(folder))))
    return ["-p", "--output-format", "stream-json", *folders, "--verbose"]


def restricted(tank: Tank, task: Task, mode: str, tools: str, **more_settings: object) -> list[str]:
    settings = _settings(tank, task, more_settings)
    return [
        "--restricted",
        "--permission-mode",
        mode,
        "--tools",
        tools,
        "--settings",
        settings,
        *_instructions(tank, task),
    ]


def _settings(tank: Tank, task: Task, more: Record) -> str:
    """The settings that a restricted run still needs: the login, the model and each deny rule."""
    own = files.read_json(tank.path / "settings.json")
    # A file that cannot be read may hold a deny rule, so it stops the run.
    project = (
        files.read_json(task.cwd / f".claude/settings{kind}.json") for kind in ("", ".local")
    )
    denied = [
        *_denied(own, tank.path),
        *(rule for layer in project for rule in _denied(layer, task.cwd)),
    ]
    folders = [] if task.read_only else sorted({*task.folders, *map(files.real, task.folders)})
    settings = {
        key: own[key] for key in own if key in _STILL_WANTED or re.search(_LOGIN_HELPER, key)
    } | more
    text = json.dumps(
        settings
        | {"permissions": {"deny": denied, "allow": [_edits_in(folder) for folder in folders]}}
    )
    return private_file(text, text)


def _denied(settings: Record, root: Path) -> list[str]:
    """A settings file's deny rules, with their paths made absolute.

    A path with one leading slash is relative to where its rule is kept, which is about to change.
    """
    rules = value_at(settings, "permissions", "deny")
    listed = [rule for rule in rules if isinstance(rule, str)] if isinstance(rules, list) else []
    return [
        re.sub(r"^(?!Bash)(\w+)\(/(?!/)", lambda found: f"{found[1]}({_literal(root)}/", rule)
        for rule in listed
    ]


def _instructions(tank: Tank, task: Task) -> list[str]:
    """`--restricted` leaves these out too."""
    names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    folders = [
        folder for folder in (*reversed(task.cwd.parents), task.cwd) if folder != Path.home()
    ]
    paths = [tank.path / names[0], *(folder / name for folder in folders for name in names)]
    text = "\n\n".join(
        f"Instructions from {path}:\n\n{files.read_text(path)}" for path in paths if path.is_file()
    )
    is_wanted = text and not task.has_flag("--append-system-prompt", "--append-system-prompt-file")
    return ["--append-system-prompt-file", private_file(text, text)] if is_wanted else []


def _edits_in(folder: Path) -> str:
    return f"Edit({_literal(folder)}/**)"


def _literal(folder: Path) -> str:
    return "/" + re.sub(r"([*?[\]()\\])", r"\\\1", str(folder).rstrip("/"))


def _denied_tools(event: Record) -> Iterator[str | None]:
    """The tools whose calls were denied.

    The result lists the denials, but a run that is cut off has no result, and it omits tools that
    were withheld.
    """
    if event.get("subtype") == "permission_denied":
        yield text_at(event, "tool_name")
    yield from (text_at(denial, "tool_name") for denial in records_at(event, "permission_denials"))
    for block in records_at(event, "message", "content"):
        withheld = (
            re.match(_NO_SUCH_TOOL, joined_text(block.get("content")))
            if block.get("is_error")
            else None
        )
        if withheld:
            yield withheld[1]


def _as_in_transcript(event: Record, now: float) -> Record:
    """A record of the stream, in the transcript's spelling. The stream uses underscores."""
    record = {
        re.sub(r"_(\w)", lambda found: found[1].upper(), key): value for key, value in event.items()
    }
    return record | {"timestamp": datetime.fromtimestamp(now, UTC).isoformat()}
