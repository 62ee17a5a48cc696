"""Making a recorded edit to a file's contents, and undoing it."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.model.file_edit import FileEdit, Replacement


def made(edit: FileEdit, data: bytes | None) -> bytes | None:
    """The contents after the edit. None if it does not fit these."""
    return _first_that_fits(edit.diffs, data)


def undone(edit: FileEdit, data: bytes | None) -> bytes | None:
    """The contents before the edit. None if it does not fit these, or fits in several places."""
    opposites = [
        [Replacement(new, old, line) for old, new, line, _ in reversed(diff)] for diff in edit.diffs
    ]
    return _first_that_fits(opposites, data)


def with_line_ends_of(model: bytes | None, data: bytes) -> bytes:
    """`data` with CRLF for each LF, if `model` ends its lines that way and `data` does not."""
    has_crlf = model and model.count(b"\r\n") * 2 > model.count(b"\n")
    return data.replace(b"\n", b"\r\n") if has_crlf and b"\r\n" not in data else data


def _first_that_fits(diffs: Sequence[Sequence[Replacement]], data: bytes | None) -> bytes | None:
    for diff in diffs:
        result = data
        for replacement in diff:
            if result is not None:
                result = _replaced(result, replacement)
        if result is not None:
            return result
    return None


def _replaced(data: bytes, replacement: Replacement) -> bytes | None:
    old = replacement.old.encode("utf-8", "replace")
    new = replacement.new.encode("utf-8", "replace")
    if b"\r" in data:
        old = with_line_ends_of(data, old)
        new = with_line_ends_of(data, new)
    if replacement.is_everywhere:
        return data.replace(old, new) if old in data else None
    start = _position(data, old, replacement.line)
    return None if start is None else data[:start] + new + data[start + len(old) :]


def _position(data: bytes, text: bytes, line: int | None) -> int | None:
    """Where the text is: its only place, or else the one that is nearest to that line."""
    first = data.find(text)
    if first < 0:
        return None
    if first == data.rfind(text):
        return first
    if line is None:
        return None
    before = data.split(b"\n", line - 1)[:-1]
    line_start = sum(map(len, before)) + len(before)
    later = data.find(text, line_start)
    if later >= 0 and b"\n" not in data[line_start:later]:
        return later
    places = (later, data.rfind(text, 0, line_start + len(text)))
    return min((place for place in places if place >= 0), key=lambda at: abs(at - line_start))
