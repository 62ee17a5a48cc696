"""What a tool call did. One table serves all engines, since an imported session holds another's tools."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress

from clikae.model.conversation import CommandResult, ToolCall
from clikae.model.json_access import records_at, text_at, value_at

EDITORS = tuple(
    """Edit MultiEdit NotebookEdit Write search_replace write multi_replace_file_content replace_file_content
    write_file write_to_file""".split()
)
PLANNERS = ("TodoWrite", "todo_write", "update_plan", "TaskCreate", "TaskUpdate")
_PATH_KEYS = ("file_path", "notebook_path", "target_file", "TargetFile", "path")
_QUESTIONS = ("AskUserQuestion", "ask_user_question", "request_user_input")
_PLANS = ("ExitPlanMode", "exit_plan_mode")
_STRING = r'"(?:[^"\\]|\\.)*"'
_HEADING = r"(?:Exit code|exit:) \d+(?:\n|$)|(?:Chunk ID: |Exit code: |Wall time|Script )(?:.*\n){1,5}?Output:\n\n?"
_CLOSED = ("completed", "cancelled", "deleted")

_LASTING_NAMES = {name.encode() for name in EDITORS + PLANNERS + _PLANS}


def is_lasting(head: bytes) -> bool:
    """Whether the start of a call's record shows that it changes a file or the task list."""
    name = (head.partition(b'"name":"')[2] or head.partition(b'"title":"')[2]).partition(b'"')[0]
    return name in _LASTING_NAMES or b"apply_patch" in head or b"update_plan" in head


def commands(call: ToolCall) -> list[str]:
    if isinstance(call.input, str):  # codex's models call their tools from JavaScript
        return [_unquoted(text) for text in re.findall(rf'\bcmd"?\s*:\s*({_STRING})', call.input)]
    command = next(filter(None, (value_at(call.input, key) for key in ("command", "cmd", "CommandLine"))), None)
    if isinstance(command, list):
        words = [str(word) for word in command]
        command = words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
    return [command] if isinstance(command, str) and "*** Begin Patch" not in command else []


def changed_files(call: ToolCall) -> list[str]:
    if call.failed:
        return []
    if call.name in EDITORS:
        return [path for key in _PATH_KEYS if (path := text_at(call.input, key))][:1]
    return re.findall(r'\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\n\\"`]+)', call.arguments)


def printed(call: ToolCall) -> str:
    """What a command printed. codex wraps that in JSON."""
    wrapped = re.findall(rf'"output":\s*({_STRING})', call.output or "") if isinstance(call.input, str) else []
    return "\n".join(map(_unquoted, wrapped)) if wrapped else call.output or ""


def results(call: ToolCall) -> list[CommandResult]:
    """Each command of a call, with its output and exit code, less what the engine wrapped them in."""
    if call.output is None:
        return []
    wanted, wrapped = (
        commands(call),
        re.findall(rf'"exit_code":\s*(\d{{1,3}}),.{{0,99}}?"output":\s*({_STRING})', call.output),
    )
    if isinstance(call.input, str) and len(wrapped) == len(wanted):
        found = [
            CommandResult(one, _unquoted(text), int(code)) for one, (code, text) in zip(wanted, wrapped, strict=True)
        ]
    elif len(wanted) == 1:
        head = re.match(_HEADING, call.output)
        code = re.search(r"(?:exit:|[Cc]ode:?) (\d{1,3})\b", head[0]) if head else None
        found = [
            CommandResult(
                wanted[0], call.output[head.end() if head else 0 :], int(code[1]) if code else int(call.failed)
            )
        ]
    else:
        found = []
    exact = {one.command for one in call.ran}
    return [*call.ran, *(one for one in found if one.command not in exact)]


def without_heading(output: str) -> str:
    """It holds the time that the call took."""
    return output[head.end() :] if (head := re.match(_HEADING, output)) else output


def users_answer(call: ToolCall) -> str | None:
    """What the user said in place of a result: the answer to a question, or why they refused the call."""
    if call.name in _QUESTIONS and not call.failed:
        return call.output
    if not (call.failed and call.output and call.output.startswith("The user doesn't want to proceed")):
        return None
    return call.output.partition("the user said:")[2].partition("\n\nNote:")[0].strip() or None


def approved_plan(call: ToolCall) -> str | None:
    if call.name not in _PLANS or call.failed:
        return None
    return text_at(call.input, "plan") or text_at(call.input, "planContent") or call.output


def open_tasks(calls: Iterable[ToolCall]) -> list[str]:
    tasks: dict[str, tuple[str, str | None]] = {}
    for call in calls:
        if call.failed:
            continue
        if call.name == "TaskCreate":
            number = re.search(r"#(\d+)", call.output or "")
            tasks[number[1] if number else str(len(tasks) + 1)] = (text_at(call.input, "subject") or "", "pending")
        elif call.name == "TaskUpdate" and (key := str(value_at(call.input, "taskId"))) in tasks:
            tasks[key] = (
                text_at(call.input, "subject") or tasks[key][0],
                text_at(call.input, "status") or tasks[key][1],
            )
        elif (listed := _task_list(call)) is not None:
            kept = tasks if value_at(call.input, "merge") else {}
            tasks = kept | {key: (text or kept.get(key, ("",))[0], status) for key, text, status in listed}
    return [
        text + " (in progress)" * (status == "in_progress")
        for text, status in tasks.values()
        if text and status not in _CLOSED
    ]


def _task_list(call: ToolCall) -> list[tuple[str, str, str | None]] | None:
    if call.name in ("TodoWrite", "todo_write", "update_plan"):
        items = records_at(call.input, "todos") or records_at(call.input, "plan")
        return [
            (str(item.get("id", n)), text_at(item, "content") or text_at(item, "step") or "", text_at(item, "status"))
            for n, item in enumerate(items)
        ]
    if isinstance(call.input, str) and "tools.update_plan" in call.input:
        steps = re.findall(rf'\bstep"?\s*:\s*({_STRING})\s*,\s*"?status"?\s*:\s*"(\w+)"', call.input)
        return [(str(n), _unquoted(text), status) for n, (text, status) in enumerate(steps)]
    if (text_at(call.input, "TargetFile") or "").endswith("/task.md") and (text := text_at(call.input, "CodeContent")):
        marks = {" ": "pending", "/": "in_progress"}  # agy keeps a checklist in a file
        return [
            (item, item, marks.get(mark, "completed")) for mark, item in re.findall(r"^\s*- \[(.)\] (.+)", text, re.M)
        ]
    return None


def _unquoted(literal: str) -> str:
    with suppress(ValueError):
        return str(json.loads(literal))
    return literal[1:-1]
