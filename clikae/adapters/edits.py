"""The change that a tool call makes to a file, as a diff, whichever engine made it."""

from __future__ import annotations

import difflib
from collections.abc import Iterator

from clikae.adapters.abilities.tools import ToolVocabulary
from clikae.adapters.registry import ai_engines
from clikae.model.conversation import ToolCall
from clikae.model.json_access import Record, record_at, records_at, text_at

# Comparing takes time in proportion to the square of this. Longer texts are shown whole.
_MAX_COMPARED_LINES = 1000


def diff_of(call: ToolCall) -> list[str]:
    """Lines that start with "+", "-", a space, or "@@" for a heading. Empty for any other call."""
    for engine in ai_engines():
        tools = engine.tools
        lines = _of_editor(tools, call) if call.name in tools.editors else tools.patch(call)
        if lines:
            return lines
    return []


def _of_editor(tools: ToolVocabulary, call: ToolCall) -> list[str]:
    lines = []
    for old, new in _replacements(tools, record_at(call.input)):
        lines += ["@@", *_compared(old.splitlines(), new.splitlines())]
    return lines[1:]


def _replacements(tools: ToolVocabulary, arguments: Record) -> Iterator[tuple[str, str]]:
    """Each text that is replaced, with its replacement. A call may hold a list of them."""
    content = text_at(arguments, tools.content_key or "")
    if content:
        yield "", content
    if tools.replacement_keys:
        old_key, new_key = tools.replacement_keys
        listed = [edit for value in arguments.values() for edit in records_at(value)]
        for edit in [arguments, *listed]:
            if old_key in edit:
                yield text_at(edit, old_key) or "", text_at(edit, new_key) or ""


def _compared(old: list[str], new: list[str]) -> list[str]:
    if max(len(old), len(new)) > _MAX_COMPARED_LINES:
        return [f"-{line}" for line in old] + [f"+{line}" for line in new]
    # The first three lines name the files and the first hunk, by numbers that are not the file's.
    lines = list(difflib.unified_diff(old, new, lineterm=""))[3:]
    return ["@@" if line.startswith("@@") else line for line in lines]
