"""agy's tools."""

from __future__ import annotations

import re

from clikae.adapters.abilities.tools import TodoItem, TodoList, ToolVocabulary
from clikae.model.conversation import ToolCall
from clikae.model.json_access import text_at

_STATUSES = {" ": "pending", "/": "in_progress"}


class AgyTools(ToolVocabulary):
    """The names and shapes of agy's tools."""

    editors = ("multi_replace_file_content", "replace_file_content", "write_file", "write_to_file")
    readers = ("view_file",)
    replacement_keys = ("TargetContent", "ReplacementContent")
    content_key = "CodeContent"
    replace_all_key = "AllowMultiple"
    path_keys = ("TargetFile", "AbsolutePath")
    command_keys = ("CommandLine",)

    def tasks_after(self, call: ToolCall, tasks: TodoList) -> TodoList | None:
        """agy keeps its tasks as a checklist in a file."""
        checklist = text_at(call.input, "CodeContent")
        if not checklist or not (text_at(call.input, "TargetFile") or "").endswith("/task.md"):
            return None
        items = re.findall(r"^\s*- \[(.)\] (.+)", checklist, re.M)
        return {text: TodoItem(text, _STATUSES.get(mark, "completed")) for mark, text in items}
