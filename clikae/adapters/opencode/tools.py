"""opencode's tools. Its `apply_patch` takes codex's patches, whose vocabulary reads them."""

from __future__ import annotations

from clikae.adapters.abilities.tools import TodoList, ToolVocabulary, todo_list
from clikae.model.conversation import ToolCall
from clikae.model.json_access import records_at

_FEEDBACK = "tool call with the following feedback: "


class OpencodeTools(ToolVocabulary):
    """The names and shapes of opencode's tools."""

    editors = ("edit", "write")
    readers = ("glob", "grep", "read")
    shells = ("bash",)
    planners = ("todowrite",)
    harmless = ("skill",)
    questions = ("question",)
    withheld = ("webfetch", "websearch")
    subagents = ("task",)
    replacement_keys = ("oldString", "newString")
    content_key = "content"
    replace_all_key = "replaceAll"
    path_keys = ("filePath", "path")
    command_keys = ("command",)

    def refusal_reason(self, call: ToolCall) -> str | None:
        _, _, reason = (call.output or "").partition(_FEEDBACK)
        return reason if call.failed and reason else None

    def tasks_after(self, call: ToolCall, tasks: TodoList) -> TodoList | None:
        if call.name != "todowrite":
            return None
        return todo_list(records_at(call.input, "todos"), "content", {})
