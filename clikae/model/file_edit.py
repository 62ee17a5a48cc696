"""What a session recorded of one change to a file, in a form that is the same for every engine."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Contents(NamedTuple):
    """A whole file at one moment."""

    data: bytes | None  # None if there was no such file
    has_own_line_ends: bool = True  # claude and git may have turned each CRLF into LF

    @classmethod
    def of_text(cls, text: str, *, has_own_line_ends: bool = True) -> Contents:
        return cls(text.encode("utf-8", "replace"), has_own_line_ends)


NO_FILE = Contents(None)


class Replacement(NamedTuple):
    """One text in a file, and what took its place."""

    old: str
    new: str
    line: int | None = None  # where it begins, once the replacements before it have been made
    is_everywhere: bool = False


class FileEdit(NamedTuple):
    """One change to one file. What the record does not say is None or empty."""

    path: str
    before: Contents | None = None
    after: Contents | None = None
    # Each of these describes the whole change. The first that fits the file is used.
    diffs: Sequence[Sequence[Replacement]] = ()
    moved_from: str | None = None
    may_be_new: bool = False  # it probably made the file, but could have written over one

    @classmethod
    def seen(cls, path: str, contents: Contents) -> FileEdit:
        """No change: the engine only read the file, or kept a copy."""
        return cls(path, contents, contents)

    @property
    def is_change(self) -> bool:
        return self.before is None or self.before != self.after


class FileRecord(NamedTuple):
    """An edit, and what places it among the steps: its call's id, or else its time."""

    edit: FileEdit
    call_id: str | None
    at: float | None


def hunk(lines: Iterable[str], line: int | None = None) -> Replacement:
    """The replacement that the lines of one hunk of a unified diff make."""
    old: list[str] = []
    new: list[str] = []
    sides: list[list[str]] = []
    for text in lines:
        if text.startswith("\\"):  # "No newline at end of file", of the line before it
            for side in sides:
                side[-1] = side[-1].removesuffix("\n")
            continue
        sides = {"-": [old], "+": [new]}.get(text[:1], [old, new])
        for side in sides:
            side.append(f"{text[1:]}\n")
    return Replacement("".join(old), "".join(new), line)
