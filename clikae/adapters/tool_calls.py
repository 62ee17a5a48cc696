"""What a tool call did, whichever engine made it.

An imported session holds another engine's calls, so each question goes to every engine's
vocabulary, and the first that knows the call answers.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeVar

from clikae.adapters.abilities.tools import TodoList, ToolVocabulary
from clikae.adapters.registry import ai_engines
from clikae.model import actions
from clikae.model.conversation import CommandResult, ToolCall
from clikae.model.json_access import text_at

_CLOSED = ("completed", "cancelled", "deleted", "done")

_VOCABULARIES = [engine.tools for engine in ai_engines()]
_EDITORS = {name for tools in _VOCABULARIES for name in tools.editors}
_READERS = {name for tools in _VOCABULARIES for name in tools.readers}
_SHELLS = {name for tools in _VOCABULARIES for name in tools.shells}
_PLANNERS = {name for tools in _VOCABULARIES for name in tools.planners}
_HARMLESS = {name for tools in _VOCABULARIES for name in tools.harmless}
_QUESTIONS = {name for tools in _VOCABULARIES for name in tools.questions}
_PLANS = {name for tools in _VOCABULARIES for name in tools.plans}
_WITHHELD = {name for tools in _VOCABULARIES for name in tools.withheld}
_SUBAGENTS = {name for tools in _VOCABULARIES for name in tools.subagents}
_PATH_KEYS = list(dict.fromkeys(key for tools in _VOCABULARIES for key in tools.path_keys))
_COMMAND_KEYS = [key for tools in _VOCABULARIES for key in tools.command_keys]
_HEADING = "|".join(tools.output_heading for tools in _VOCABULARIES if tools.output_heading)
_LASTING_NAMES = {name.encode() for name in _EDITORS | _PLANNERS | _PLANS}
_LASTING_MARKS = [mark for tools in _VOCABULARIES for mark in tools.lasting_marks]

_FILE_TOOLS = _EDITORS | _READERS
# Some engines have no tool for reading, and their models print a file with one of these commands.
_PRINTS_FILES = re.compile(r"(?:^|[;&|\n])\s*(?:cat|head|tail|nl|sed -n)\s([^;&|<>\n]+)")

T = TypeVar("T")


def _first_answer(ask: Callable[[ToolVocabulary], T | None]) -> T | None:
    for tools in _VOCABULARIES:
        answer = ask(tools)
        if answer is not None:
            return answer
    return None


def _texts_at(arguments: object, keys: Iterable[str]) -> list[str]:
    return list(filter(None, (text_at(arguments, key) for key in keys)))


def _first_text(arguments: object, keys: Iterable[str]) -> str | None:
    if isinstance(arguments, dict):
        for key in keys:
            value = arguments.get(key)
            if value and isinstance(value, str):
                return value
    return None


def is_lasting(head: bytes) -> bool:
    """Whether the start of a call's record shows that it changes a file or the list of tasks."""
    after_key = head.partition(b'"name":"')[2] or head.partition(b'"title":"')[2]
    if after_key.partition(b'"')[0] in _LASTING_NAMES:
        return True
    for mark in _LASTING_MARKS:  # noqa: SIM110  (this runs for every call in a huge session)
        if mark in head:
            return True
    return False


def commands(call: ToolCall) -> list[str]:
    """The shell commands that a call ran."""
    known = _first_answer(lambda tools: tools.commands(call))
    return _texts_at(call.input, _COMMAND_KEYS)[:1] if known is None else known


def changed_files(call: ToolCall) -> list[str]:
    if call.failed:
        return []
    if call.name in _EDITORS:
        return _texts_at(call.input, _PATH_KEYS)[:1]
    return [path for tools in _VOCABULARIES for path in tools.changed_files(call)]


def actions_of(name: str | None, arguments: object) -> str:
    """The commands that a call ran and the files that it read or changed, packed for the index."""
    if name in _FILE_TOOLS:
        path = _first_text(arguments, _PATH_KEYS)
        return actions.of_file(path) if path else ""
    command = _first_text(arguments, ("command", "cmd"))
    if command and "*** Begin Patch" not in command:  # most calls, which need no vocabulary
        return _actions_of_command(actions.shortened(command))
    call = ToolCall(name or "", arguments)
    ran = commands(call)
    read = [path for command in ran for path in _files_printed_by(command)]
    return actions.packed(ran, read + changed_files(call))


@lru_cache(maxsize=256)  # a session runs the same few commands many times
def _actions_of_command(command: str) -> str:
    return actions.packed([command], _files_printed_by(command))


def _files_printed_by(command: str) -> list[str]:
    found = _PRINTS_FILES.findall(actions.shortened(command))
    words = [word.strip("'\"") for arguments in found for word in arguments.split()]
    moved = re.match(r"cd ([\w./-]+) *(?:&&|;)", command) if words else None
    folder = moved[1] if moved else ""
    # The other words are options, numbers of lines, and sed's scripts.
    return [
        os.path.join(folder, word)
        for word in words
        if re.fullmatch(r"(?![-+]|\d+p?$|/.*/p$)[^,$*]+", word)
    ]


def printed(call: ToolCall) -> str:
    """What a call's commands printed."""
    unwrapped = _first_answer(lambda tools: tools.printed(call))
    return call.output or "" if unwrapped is None else unwrapped


def results(call: ToolCall) -> list[CommandResult]:
    """Each command of a call, with its output and exit code, without the engine's wrapping."""
    if call.output is None:
        return []
    wanted = commands(call)
    found = _first_answer(lambda tools: tools.results(call, wanted))
    if found is None:
        found = [_only_result(call, wanted[0], call.output)] if len(wanted) == 1 else []
    recorded_apart = {result.command for result in call.ran}
    return [*call.ran, *(result for result in found if result.command not in recorded_apart)]


def _only_result(call: ToolCall, command: str, output: str) -> CommandResult:
    heading = re.match(_HEADING, output)
    code = re.search(r"(?:exit:|[Cc]ode:?) (\d{1,3})\b", heading[0]) if heading else None
    return CommandResult(
        command, without_heading(output), int(code[1]) if code else int(call.failed)
    )


def without_heading(output: str) -> str:
    """A command's output without the engine's heading, which holds the time that it took."""
    heading = re.match(_HEADING, output)
    return output[heading.end() :] if heading else output


def output_of(call: ToolCall) -> str:
    """A call's result as a person would want to read it."""
    return without_heading(printed(call))


def subject_of(call: ToolCall, cwd: str | None) -> str:
    """What a call was about: its files, its commands, or the task of a subagent."""
    paths = [actions.short_path(path, cwd) for path in changed_files(call)]
    task = text_at(call.input, "description") or text_at(call.input, "message")
    words = ", ".join(paths) or "; ".join(commands(call)) or task or call.main_argument
    return " ".join(actions.short_path(words[:1000], cwd).split())


def users_answer(call: ToolCall) -> str | None:
    """What the user said in place of a result: an answer, or why they refused the call."""
    if call.name in _QUESTIONS and not call.failed:
        return call.output
    return _first_answer(lambda tools: tools.refusal_reason(call))


def approved_plan(call: ToolCall) -> str | None:
    if call.name not in _PLANS or call.failed:
        return None
    return text_at(call.input, "plan") or text_at(call.input, "planContent") or call.output


def open_tasks(calls: Iterable[ToolCall]) -> list[str]:
    """What is left on the model's list of tasks after these calls."""
    tasks: TodoList = {}
    for call in calls:
        for tools in () if call.failed else _VOCABULARIES:
            changed = tools.tasks_after(call, tasks)
            if changed is not None:
                tasks = changed
                break
    return [
        f"{task.text} (in progress)" if task.status == "in_progress" else task.text
        for task in tasks.values()
        if task.text and task.status not in _CLOSED
    ]


def withheld_tool(call: ToolCall) -> str | None:
    """The tool that was called, if it is one that a replay does not offer."""
    if call.name.startswith("mcp__") or call.name in _WITHHELD:
        return call.name
    return _first_answer(lambda tools: tools.withheld_tool(call))


def shell_command(tool: str, arguments: object) -> str | None:
    """The command of a call that a hook reports, if it is a shell's."""
    return text_at(arguments, "command") if tool in _SHELLS else None


def files_touched(tool: str, arguments: object) -> list[str] | None:
    """The places that a call would touch. None for a tool that may do more than touch files."""
    if tool in _HARMLESS or tool in _PLANNERS:
        return []
    if not isinstance(arguments, dict):
        return None
    named = _texts_at(arguments, _PATH_KEYS) if tool in _FILE_TOOLS else []
    more = [path for tools in _VOCABULARIES for path in tools.more_paths(tool, arguments, named)]
    # A reader that names nothing reads the working directory.
    return named + more if named or more or tool in _READERS else None


def unknown_effects(call: ToolCall) -> list[str]:
    """The call's name, if it may change files that it does not name, as a subagent may."""
    return [call.name] if starts_subagent(call) or call.name.startswith("mcp__") else []


def starts_subagent(call: ToolCall) -> bool:
    return call.name in _SUBAGENTS


def only_reads(tool: str) -> bool:
    return tool in _READERS
