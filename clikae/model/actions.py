"""What a tool call did, as the index keeps it: the commands it ran and the files it touched."""

from __future__ import annotations

import os
from collections.abc import Iterable

COMMAND = "$"
FILE = "@"
SEPARATOR = "\x1d"
_MAX_LENGTH = 4000


def packed(commands: Iterable[str], files: Iterable[str]) -> str:
    """One call's actions as one text. Each begins with the mark of its kind."""
    marked = [COMMAND + command for command in commands] + [FILE + path for path in files]
    return SEPARATOR.join([shortened(text).replace(SEPARATOR, " ") for text in marked])


def of_file(path: str) -> str:
    """The same as `packed([], [path])`, which most calls need."""
    return shortened(FILE + path).replace(SEPARATOR, " ")


def shortened(text: str) -> str:
    """Both ends of a long command. Its middle is usually a file's contents."""
    if len(text) <= _MAX_LENGTH:
        return text
    return f"{text[: _MAX_LENGTH // 2]} … {text[3 - _MAX_LENGTH // 2 :]}"


def unpacked(text: str) -> list[tuple[str, str]]:
    """Each action's kind and text."""
    return [(action[0], action[1:]) for action in text.split(SEPARATOR) if action]


def full_path(path: str, cwd: str | None) -> str:
    """A file's path from the root. With no directory on record, it only starts with a slash."""
    return os.path.normpath(os.path.join("/", cwd or "", path))


def short_path(path: str, cwd: str | None) -> str:
    """A file's path from the session's directory, if it is in there."""
    return path.removeprefix(f"{cwd}/")
