"""The steps at which a file can change with no record: a shell command, or the user's turn."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Mapping

_WRITES = re.compile(
    r"(?<![0-9&=-])>(?!&|\s*/dev/null)|\s(?:-p?i|--in-place|--fix|--write)\b"
    r"|\b(?:cp|fmt|format|mv|patch|rm|tee|touch|write|write_text|git (?:checkout|restore))\b"
)


class UnrecordedChanges:
    """`commands` has each such step's commands, by its number. A prompt's are empty."""

    def __init__(self, commands: Mapping[int, str]) -> None:
        self._commands = commands
        self._steps = sorted(commands)
        self._writers = [step for step in self._steps if _WRITES.search(commands[step])]

    def are_possible(self, after: int, until: int) -> bool:
        return bisect_right(self._steps, after) < bisect_right(self._steps, until)

    def has_command_after(self, step: int) -> bool:
        return any(self._commands[later] for later in self._steps if later > step)

    def command_that_writes(self, path: str, after: int, until: int) -> int | None:
        """The last step between those two whose command names the file, and seems to write."""
        name = os.path.basename(path)
        writers = reversed(_between(self._writers, after, until))
        return next((step for step in writers if name in self._commands[step]), None)

    def likeliest(self, after: int, until: int) -> int | None:
        """The last command that seems to write, or else the last command, or else a prompt."""
        steps = _between(self._steps, after, until)
        commands = [step for step in steps if self._commands[step]]
        return max(_between(self._writers, after, until) or commands or steps, default=None)


def _between(steps: list[int], after: int, until: int) -> list[int]:
    return steps[bisect_right(steps, after) : bisect_right(steps, until)]
