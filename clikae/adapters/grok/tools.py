"""grok's tools."""

from __future__ import annotations

from clikae.adapters.abilities.tools import TodoList, ToolVocabulary, todo_list
from clikae.model.conversation import ToolCall
from clikae.model.json_access import records_at, value_at


class GrokTools(ToolVocabulary):
    """The names and shapes of grok's tools."""

    editors = ("search_replace", "write")
    readers = ("read_file", "list_dir", "grep")
    shells = ("run_terminal_command",)
    planners = ("todo_write",)
    questions = ("ask_user_question",)
    plans = ("exit_plan_mode",)
    withheld = ("use_tool", "web_search", "web_fetch")
    subagents = ("spawn_subagent",)
    replacement_keys = ("old_string", "new_string")
    content_key = "content"
    path_keys = ("file_path", "target_file", "target_directory", "path")
    command_keys = ("command",)
    output_heading = r"exit: \d+(?:\n|$)"

    def tasks_after(self, call: ToolCall, tasks: TodoList) -> TodoList | None:
        if call.name != "todo_write":
            return None
        kept = tasks if value_at(call.input, "merge") else {}
        return todo_list(records_at(call.input, "todos"), "content", kept)
