"""The PreToolUse hook, which claude, codex and grok all speak alike."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from clikae.adapters.tool_calls import EDITORS, PLANNERS
from clikae.model.conversation import ToolCall
from clikae.model.json_access import Record, text_at

_SHELLS = ("Bash", "run_terminal_command")
_FILE_TOOLS = (*EDITORS, "Read", "Glob", "Grep", "read_file", "list_dir", "grep", "view_image")
_HARMLESS = (*PLANNERS, "TaskGet", "TaskList", "ToolSearch")
_WITHHELD = ("use_tool", "web_search", "web_fetch", "Task", "Agent")
_PATH_KEYS = ("file_path", "notebook_path", "target_file", "target_directory", "path")
_TIMEOUT_SECONDS = 3600  # an engine runs the tool if the hook times out, so the hook keeps its own, shorter time


class Call(NamedTuple):
    tool: str
    arguments: Any
    cwd: str | None
    is_cut_short: bool


def call_in(payload: Record) -> Call:
    cut_short = bool(payload.get("toolInputTruncated") or payload.get("tool_input_truncated"))
    return Call(payload["tool_name"], payload["tool_input"], text_at(payload, "cwd"), cut_short)


def withheld_tool(call: ToolCall) -> str | None:
    """The tool that was called, if it is one that a replay does not offer. codex calls them from a script."""
    if isinstance(call.input, str) and (found := re.search(r"\btools\.(mcp__\w+|web__run)", call.input)):
        return found[1]
    return call.name if call.name.startswith("mcp__") or call.name in _WITHHELD else None


def settings(command: str) -> Record:
    """Any exit code but 2 would let the tool run."""
    refusing = f"{command} 2>/dev/null || {{ echo 'Refused: the hook of this replay failed.' >&2; exit 2; }}"
    return {"PreToolUse": [{"hooks": [{"type": "command", "command": refusing, "timeout": _TIMEOUT_SECONDS}]}]}


def shell_command(tool: str, arguments: object) -> str | None:
    return text_at(arguments, "command") if tool in _SHELLS else None


def files_touched(tool: str, arguments: object) -> list[str] | None:
    """None for a tool that may do more than touch files."""
    if tool in _HARMLESS or not isinstance(arguments, dict):
        return [] if tool in _HARMLESS else None
    if tool == "apply_patch":
        patch = "\n".join(value for value in arguments.values() if isinstance(value, str))
        return [
            path.strip() for path in re.findall(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)", patch)
        ] or None
    if tool not in _FILE_TOOLS:
        return None
    paths = [path for key in _PATH_KEYS if (path := text_at(arguments, key))]
    if tool == "Glob" and (pattern := text_at(arguments, "pattern")):
        base = paths[0] if paths else "."
        paths += [part if part.startswith(("/", "~")) else f"{base}/{part}" for part in re.split(r"^\{|,", pattern)]
    return paths if paths or tool not in EDITORS else None


def refusal(reason: str) -> Record:
    return _answer(permissionDecision="deny", permissionDecisionReason=reason)


def substitution(arguments: Record, command: str) -> Record:
    """The model sees its own call, with the output of this command."""
    return _answer(
        permissionDecision="allow",
        updatedInput={"command": command} | {key: arguments[key] for key in arguments.keys() & {"description"}},
    )


def _answer(**fields: object) -> Record:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}
