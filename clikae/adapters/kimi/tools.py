"""kimi's tools. Most have the names of claude's, with other arguments."""

from __future__ import annotations

from clikae.adapters.abilities.tools import TodoList, ToolVocabulary, todo_list
from clikae.model.conversation import ToolCall
from clikae.model.json_access import records_at, value_at

_REASON = "rejected the approval request. Reason: "


class KimiTools(ToolVocabulary):
    """The names and shapes of kimi's tools."""

    editors = ("Edit", "Write")
    readers = ("Glob", "Grep", "Read", "ReadMediaFile")
    shells = ("Bash",)
    planners = ("TodoList",)
    questions = ("AskUserQuestion",)
    plans = ("ExitPlanMode",)
    withheld = ("FetchURL", "WebSearch")
    subagents = ("Agent", "AgentSwarm")
    replacement_keys = ("old_string", "new_string")
    content_key = "content"
    path_keys = ("path",)
    command_keys = ("command",)

    def refusal_reason(self, call: ToolCall) -> str | None:
        _, _, reason = (call.output or "").partition(_REASON)
        return reason if call.failed and reason else None

    def tasks_after(self, call: ToolCall, tasks: TodoList) -> TodoList | None:
        if call.name != "TodoList" or value_at(call.input, "todos") is None:  # it only reads them
            return None
        return todo_list(records_at(call.input, "todos"), "title", {})
