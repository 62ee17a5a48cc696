"""codex's tools. Its newer models call them from JavaScript, so a call's input may be a script."""

from __future__ import annotations

import json
import re
import shlex

from clikae.adapters.abilities.tools import TodoItem, TodoList, ToolVocabulary, todo_list
from clikae.model.conversation import CommandResult, ToolCall
from clikae.model.json_access import Record, records_at, value_at

_STRING = r'"(?:[^"\\]|\\.)*"'
_PATCH_OPENING = "*** Begin Patch"
_PATCH = r"\*\*\* Begin Patch\n(.*?)\n?(?:\*\*\* End Patch|\Z)"
_PATCHED_FILE = r"\*\*\* (?:(?:Add|Update|Delete) File|Move to):"


class CodexTools(ToolVocabulary):
    """The names and shapes of codex's tools."""

    editors = ()  # a patch names its files in its text
    readers = ("view_image",)
    shells = ("Bash",)
    planners = ("update_plan",)
    questions = ("request_user_input",)
    subagents = ("spawn_agent",)
    path_keys = ("path",)
    command_keys = ("command", "cmd")
    lasting_marks = (b"apply_patch", b"update_plan")
    output_heading = r"(?:Chunk ID: |Exit code: |Wall time|Script )(?:.*\n){1,5}?Output:\n\n?"

    def commands(self, call: ToolCall) -> list[str] | None:
        if isinstance(call.input, str):
            literals = re.findall(rf'\bcmd"?\s*:\s*({_STRING})', call.input)
            return [_unquoted(literal) for literal in literals]
        command = value_at(call.input, "command") or value_at(call.input, "cmd")
        if isinstance(command, list):
            words = [str(word) for word in command]
            is_shell_line = len(words) == 3 and words[1] in ("-c", "-lc")
            command = words[2] if is_shell_line else shlex.join(words)
        if not isinstance(command, str):
            return None
        return [] if _PATCH_OPENING in command else [command]

    def changed_files(self, call: ToolCall) -> list[str]:
        return re.findall(rf'{_PATCHED_FILE} ([^\n\\"`]+)', call.arguments)

    def patch(self, call: ToolCall) -> list[str]:
        if _PATCH_OPENING not in call.arguments:
            return []
        # A patch is the whole input, or else a string in the JSON or in the script.
        literals = [_unquoted(literal) for literal in re.findall(_STRING, call.arguments)]
        is_bare = call.arguments.lstrip().startswith(_PATCH_OPENING)
        texts = [] if is_bare else [text for text in literals if _PATCH_OPENING in text]
        patches = re.findall(_PATCH, "\n".join(texts) or call.arguments, re.S)
        lines = (line for patch in patches for line in patch.split("\n"))
        return [re.sub(r"^\*\*\* ", "@@ ", line) for line in lines if line != "*** End of File"]

    def printed(self, call: ToolCall) -> str | None:
        if not isinstance(call.input, str):
            return None
        literals = re.findall(rf'"output":\s*({_STRING})', call.output or "")
        return "\n".join(map(_unquoted, literals)) if literals else None

    def results(self, call: ToolCall, commands: list[str]) -> list[CommandResult] | None:
        pattern = rf'"exit_code":\s*(\d{{1,3}}),.{{0,99}}?"output":\s*({_STRING})'
        endings = re.findall(pattern, call.output or "")
        if not isinstance(call.input, str) or len(endings) != len(commands):
            return None
        return [
            CommandResult(command, _unquoted(literal), int(code))
            for command, (code, literal) in zip(commands, endings, strict=True)
        ]

    def tasks_after(self, call: ToolCall, tasks: TodoList) -> TodoList | None:
        if call.name == "update_plan":
            return todo_list(records_at(call.input, "plan"), "step", {})
        if not (isinstance(call.input, str) and "tools.update_plan" in call.input):
            return None
        steps = re.findall(
            rf'\bstep"?\s*:\s*({_STRING})\s*,\s*"?status"?\s*:\s*"(\w+)"', call.input
        )
        return {
            str(position): TodoItem(_unquoted(literal), status)
            for position, (literal, status) in enumerate(steps)
        }

    def withheld_tool(self, call: ToolCall) -> str | None:
        script = call.input if isinstance(call.input, str) else ""
        found = re.search(r"\btools\.(mcp__\w+|web__run)", script)
        return found[1] if found else None

    def more_paths(self, tool: str, arguments: Record, paths: list[str]) -> list[str]:
        if tool != "apply_patch":
            return []
        patch = "\n".join(value for value in arguments.values() if isinstance(value, str))
        return [path.strip() for path in re.findall(rf"{_PATCHED_FILE}(.+)", patch)]


def _unquoted(literal: str) -> str:
    try:
        return str(json.loads(literal))
    except ValueError:  # JavaScript has escapes that JSON lacks
        return literal[1:-1]
