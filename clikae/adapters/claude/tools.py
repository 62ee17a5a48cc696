"""claude's tools."""

from __future__ import annotations

import re

from clikae.adapters.abilities.tools import TodoItem, TodoList, ToolVocabulary, todo_list
from clikae.model.conversation import ToolCall
from clikae.model.json_access import Record, records_at, text_at, value_at


class ClaudeTools(ToolVocabulary):
    """The names and shapes of claude's tools."""

    editors = ("Edit", "MultiEdit", "NotebookEdit", "Write")
    readers = ("Read", "Glob", "Grep")
    shells = ("Bash",)
    planners = ("TodoWrite", "TaskCreate", "TaskUpdate")
    harmless = ("TaskGet", "TaskList", "ToolSearch")
    questions = ("AskUserQuestion",)
    plans = ("ExitPlanMode",)
    withheld = ("Task", "Agent")
    subagents = ("Task", "Agent")
    replacement_keys = ("old_string", "new_string")
    content_key = "content"
    path_keys = ("file_path", "notebook_path", "path")
    command_keys = ("command",)
    output_heading = r"Exit code \d+(?:\n|$)"

    def refusal_reason(self, call: ToolCall) -> str | None:
        output = call.output or ""
        if not (call.failed and output.startswith("The user doesn't want to proceed")):
            return None
        return output.partition("the user said:")[2].partition("\n\nNote:")[0].strip() or None

    def tasks_after(self, call: ToolCall, tasks: TodoList) -> TodoList | None:
        if call.name == "TodoWrite":
            return todo_list(records_at(call.input, "todos"), "content", {})
        subject = text_at(call.input, "subject")
        if call.name == "TaskCreate":
            number = re.search(r"#(\d+)", call.output or "")
            key = number[1] if number else str(len(tasks) + 1)
            return tasks | {key: TodoItem(subject or "", "pending")}
        key = str(value_at(call.input, "taskId"))
        if call.name == "TaskUpdate" and key in tasks:
            status = text_at(call.input, "status") or tasks[key].status
            return tasks | {key: TodoItem(subject or tasks[key].text, status)}
        return None

    def more_paths(self, tool: str, arguments: Record, paths: list[str]) -> list[str]:
        pattern = text_at(arguments, "pattern")
        if tool != "Glob" or not pattern:
            return []
        base = paths[0] if paths else "."
        parts = re.split(r"^\{|,", pattern)
        return [part if part.startswith(("/", "~")) else f"{base}/{part}" for part in parts]
