"""Steps and comparisons in a few words, for the terminal and for pages."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from clikae.adapters import tool_calls
from clikae.model import formatting
from clikae.model.conversation import SPEAKERS, Step
from clikae.model.json_access import Record
from clikae.model.plain_text import one_line, shorten
from clikae.text.message import Message

_LENGTH = 160
_MAX_FILES = 30


def step_in_a_line(step: Step, cwd: str | None) -> str:
    call = step.tool
    if call is None:
        words = " ".join(step.text[: 4 * _LENGTH].replace(f"{cwd}/", "").split())
        return shorten(one_line(f"{SPEAKERS[step.kind]}: {words}"), _LENGTH)
    line = shorten(one_line(f"{call.name}: {tool_calls.subject_of(call, cwd)}"), _LENGTH)
    return f"{line} (failed)" if call.failed else line


def divergence(found: Record) -> str:
    first = found["first_divergence"]
    return Message("first_difference", first=first) if first else Message("same_steps")


def facts_of(side: Record) -> Iterator[tuple[str, str]]:
    """One session of a comparison, as labels and values."""
    yield "session", side["id"]
    yield "tank", f"{side['engine']}/{side['tank']}"
    yield "steps", str(side["steps"])
    yield "tools", ", ".join(f"{name} ×{count}" for name, count in side["tools"].items())
    more = len(side["files"]) - _MAX_FILES
    yield "files", "\n".join(side["files"][:_MAX_FILES] + [f"and {more} more"] * (more > 0))
    tokens = side["tokens"]
    yield "tokens", "{input:,} in, {output:,} out".format(**tokens) if tokens else "not recorded"


def worth_showing(rows: Sequence[Record]) -> Sequence[Record]:
    """Of a run of steps that are the same, the last. Of those that differ, all."""
    return rows[-1:] if rows[0]["same"] and len(rows) > 2 else rows


def same_steps(rows: Sequence[Record]) -> str:
    return Message("steps_the_same", steps=formatting.count(len(rows), "step"))


def file_heading(file: Record) -> str:
    notes = {
        "only_in_a": [Message("only_in", side="A")],
        "only_in_b": [Message("only_in", side="B")],
    }
    remarks = notes.get(file["status"], [])
    if file["diff"] is None:
        remarks.append(Message("not_compared"))
    elif file["diff"]:
        added, removed = (sum(line[:1] == sign for line in file["diff"]) for sign in "+-")
        remarks.append(Message("lines_changed", added=added, removed=removed))
    if not file["exact"]:
        remarks.append(Message("file_may_differ"))
    return f"{file['path']} ({'; '.join(remarks)})"


def no_file_differences(found: Record) -> str:
    return Message("files_unknown") if found["files"] is None else Message("files_the_same")
