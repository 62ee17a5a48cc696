"""The names and shapes of an engine's own tools."""

from __future__ import annotations

from typing import NamedTuple

from clikae.model.conversation import CommandResult, ToolCall
from clikae.model.json_access import Record, text_at


class TodoItem(NamedTuple):
    """One entry in the list of tasks that a model keeps."""

    text: str
    status: str | None


TodoList = dict[str, TodoItem]  # by the item's id


class ToolVocabulary:
    """What an engine's tool calls mean. `tool_calls.py` asks every engine's in turn.

    So a method is also given other engines' calls, and returns None or nothing for those.
    """

    editors: tuple[str, ...] = ()  # they write the file that one of `path_keys` names
    readers: tuple[str, ...] = ()  # they only read files
    shells: tuple[str, ...] = ()  # they run a command, and a hook knows them by this name
    planners: tuple[str, ...] = ()  # they change the list of tasks
    harmless: tuple[str, ...] = ()  # others that touch nothing
    questions: tuple[str, ...] = ()  # they ask the user something
    plans: tuple[str, ...] = ()  # they ask the user to approve a plan
    withheld: tuple[str, ...] = ()  # a replay does not offer them
    subagents: tuple[str, ...] = ()  # they hand work to a subagent
    # The arguments of an editor that hold the text as it was and as it is to be, and that hold
    # a whole file.
    replacement_keys: tuple[str, str] | None = None
    content_key: str | None = None
    replace_all_key = "replace_all"  # the argument that has an editor replace every match
    path_keys: tuple[str, ...] = ()  # the arguments that name a file or folder
    command_keys: tuple[str, ...] = ()  # the arguments that hold a shell command
    lasting_marks: tuple[bytes, ...] = ()  # bytes in other calls that change a file or the tasks
    output_heading: str | None = None  # a pattern for what it puts before a command's output

    def commands(self, call: ToolCall) -> list[str] | None:
        """The shell commands of a call, where `command_keys` would not find them rightly."""
        return None

    def changed_files(self, call: ToolCall) -> list[str]:
        """The files that a call of any tool but the `editors` changed."""
        return []

    def patch(self, call: ToolCall) -> list[str]:
        """The lines of the diff that a call applies, for a tool that takes one."""
        return []

    def printed(self, call: ToolCall) -> str | None:
        """What a call's commands printed, if the engine wrapped that in something."""
        return None

    def results(self, call: ToolCall, commands: list[str]) -> list[CommandResult] | None:
        """The result of each command, for a call that can run several."""
        return None

    def refusal_reason(self, call: ToolCall) -> str | None:
        """What the user said in refusing the call."""
        return None

    def tasks_after(self, call: ToolCall, tasks: TodoList) -> TodoList | None:
        """The list of tasks, if this call changed it."""
        return None

    def withheld_tool(self, call: ToolCall) -> str | None:
        """A tool that a replay does not offer, if the call used it under another name."""
        return None

    def more_paths(self, tool: str, arguments: Record, paths: list[str]) -> list[str]:
        """The places that a call touches, besides the `paths` that `path_keys` found."""
        return []


def todo_list(items: list[Record], text_key: str, earlier: TodoList) -> TodoList:
    """A list that a call gives whole, on top of the earlier items that it keeps."""
    tasks = dict(earlier)
    for position, item in enumerate(items):
        key = str(item.get("id", position))
        known_text = earlier[key].text if key in earlier else ""
        tasks[key] = TodoItem(text_at(item, text_key) or known_text, text_at(item, "status"))
    return tasks
