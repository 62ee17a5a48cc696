"""The steps at which a file can change with no record: a shell command, or the user's turn."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Mapping

_WRITES = re.compile(
    r"""
      (?<![0-9&=-]) > (?! & | \s*/dev/null )
    | \b (?:sed|perl) \b [^|;\n]*? \s -[a-zA-Z]*i
    | \s --(?:in-place|fix|write) \b
    | (?<![\w=-]) (?:cp|fmt|format|mv|patch|rm|tee|touch|write|write_text) \b
    | \b git \s (?:checkout|restore) \b
    """,
    re.VERBOSE,
)
# Each ends with the path that the command makes, if it was not there.
_CREATES = re.compile(
    r"""(?: (?<![0-9&=>-])> | \b(?:touch|tee)\s | \b(?:cp|mv)\s+\S+\s ) \s* ["']? ([\w./@+-]+)""",
    re.VERBOSE,
)
_NAME = re.compile(r"[\w.@+-]+")


def seems_to_write(command: str) -> bool:
    return bool(_WRITES.search(command))


class UnrecordedChanges:
    """`commands` has each such step's commands, by its number. A prompt's are empty."""

    def __init__(self, commands: Mapping[int, str]) -> None:
        self._commands = commands
        self._steps = sorted(commands)
        self._writers = [step for step in self._steps if seems_to_write(commands[step])]
        self._last_writers = {
            name: step for step in self._writers for name in _NAME.findall(commands[step])
        }

    def are_possible(self, after: int, until: int) -> bool:
        return bisect_right(self._steps, after) < bisect_right(self._steps, until)

    def commands_between(self, after: int, until: int, *, with_word: str = "") -> list[int]:
        steps = _between(self._steps, after, until)
        return [
            step for step in steps if self._commands[step] and with_word in self._commands[step]
        ]

    def command_that_writes(self, path: str, after: int, until: int) -> int | None:
        """The last step between those two whose command names the file, and seems to write."""
        name = os.path.basename(path)
        writers = reversed(_between(self._writers, after, until))
        return next((step for step in writers if name in self._commands[step]), None)

    def last_writer_of(self, path: str) -> int:
        """The same over the whole session, or 0. It is quick enough to ask of every file."""
        return self._last_writers.get(os.path.basename(path), 0)

    def creator_of(self, path: str) -> int | None:
        """The step of the first command that names the file, if that one seems to make it."""
        name = os.path.basename(path)
        if name not in self._last_writers:
            return None
        first = next(step for step in self._steps if name in _NAME.findall(self._commands[step]))
        made = map(os.path.basename, _CREATES.findall(self._commands[first]))
        return first if name in made else None

    def likeliest(self, after: int, until: int) -> int | None:
        """The last command that seems to write, or else the last command, or else a prompt."""
        writers = _between(self._writers, after, until)
        steps = writers or self.commands_between(after, until)
        return max(steps or _between(self._steps, after, until), default=None)


def _between(steps: list[int], after: int, until: int) -> list[int]:
    return steps[bisect_right(steps, after) : bisect_right(steps, until)]
