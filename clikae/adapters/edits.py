"""The change that a tool call makes to a file, whichever engine made it."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence

from clikae.adapters import tool_calls
from clikae.adapters.abilities.tools import ToolVocabulary
from clikae.adapters.registry import ai_engines
from clikae.model.conversation import ToolCall
from clikae.model.file_edit import NO_FILE, Contents, FileEdit, Replacement, hunk
from clikae.model.json_access import Record, record_at, records_at, text_at

# Comparing takes time in proportion to the square of this. Longer texts are shown whole.
_MAX_COMPARED_LINES = 1000
_FILE_HEADING = re.compile(r"^@@ (Add|Update|Delete) File: (.+)\n(?:@@ Move to: (.+)\n)?", re.M)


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
    for old, new, *_ in _replacements(tools, record_at(call.input)):
        lines += ["@@", *_compared(old.splitlines(), new.splitlines())]
    return lines[1:]


def _replacements(tools: ToolVocabulary, arguments: Record) -> Iterator[Replacement]:
    """Each text that is replaced, with its replacement. A call may hold a list of them."""
    content = text_at(arguments, tools.content_key or "")
    if content:
        yield Replacement("", content)
    if tools.replacement_keys:
        old_key, new_key = tools.replacement_keys
        listed = [edit for value in arguments.values() for edit in records_at(value)]
        for edit in [arguments, *listed]:
            if old_key in edit:
                yield Replacement(
                    text_at(edit, old_key) or "",
                    text_at(edit, new_key) or "",
                    is_everywhere=edit.get(tools.replace_all_key) is True,
                )


def _compared(old: list[str], new: list[str]) -> list[str]:
    if max(len(old), len(new)) > _MAX_COMPARED_LINES:
        return [f"-{line}" for line in old] + [f"+{line}" for line in new]
    # The first three lines name the files and the first hunk, by numbers that are not the file's.
    lines = list(difflib.unified_diff(old, new, lineterm=""))[3:]
    return ["@@" if line.startswith("@@") else line for line in lines]


def edits_of(call: ToolCall) -> list[FileEdit]:
    """The edits that a call's own arguments describe, for when the engine recorded no more."""
    if call.failed or call.output is None:
        return []
    for engine in ai_engines():
        tools = engine.tools
        if call.name in tools.editors:
            edits = _edits_of_editor(tools, call)
        else:
            edits = _edits_of_patch(tools.patch(call))
        if edits:
            return edits
    # Such as a notebook's: the file changed, and the call does not say how.
    return [FileEdit(path) for path in tool_calls.changed_files(call)]


def _edits_of_editor(tools: ToolVocabulary, call: ToolCall) -> list[FileEdit]:
    arguments = record_at(call.input)
    paths = tool_calls.changed_files(call)
    replacements = list(_replacements(tools, arguments))
    if not (paths and replacements):
        return []
    if replacements[0].old:
        return [FileEdit(paths[0], diffs=[replacements])]
    after = Contents.of_text(replacements[0].new)
    was_there = re.search(r"(?i)\b(updated|overwr)", call.output or "")
    return [FileEdit(paths[0], after=after, may_be_new=not was_there)]


def _edits_of_patch(lines: Sequence[str]) -> list[FileEdit]:
    """`lines` are as `ToolVocabulary.patch` gives them: under a heading for each file."""
    _, *parts = _FILE_HEADING.split("".join(f"{line}\n" for line in lines))
    edits = []
    for start in range(0, len(parts), 4):
        action, path, moved_to, body = parts[start : start + 4]
        hunks = [
            hunk(text.removesuffix("\n").split("\n"))
            for text in re.split(r"(?m)^@@.*\n", body)
            if text
        ]
        if action == "Add":
            after = Contents.of_text("".join(part.new for part in hunks))
            edits.append(FileEdit(path, after=after, may_be_new=True))
        elif action == "Delete":
            edits.append(FileEdit(path, after=NO_FILE))
        else:
            edits.append(FileEdit(moved_to or path, diffs=[hunks], moved_from=moved_to and path))
    return edits
