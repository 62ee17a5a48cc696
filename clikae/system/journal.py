"""The journal, which makes an operation of several steps happen whole or not at all.

The plan is written down before the first step. Progress is kept in that file's name, `do-N` or
`undo-N`, because a rename is atomic and needs no room on a full disk. A failure undoes the steps;
after a kill, `resume` goes on. The caller holds a lock.
"""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from clikae.system import files
from clikae.text.errors import ClikaeError, CodedError, UnreadableError, explained
from clikae.text.message import Message

FORMAT = 1


@dataclass(frozen=True)
class JournalStep:
    """One step of an operation, which can be done and undone.

    Its class name and fields are stored as JSON. Each method may be cut short, and is then called
    again.
    """

    @classmethod
    def stored_name(cls) -> str:
        return cls.__name__

    def do(self) -> None:
        pass

    def undo(self) -> None:
        """Also called when `do` failed, or never began."""

    def finish(self) -> None:
        """What cannot be undone. Called once every step is done."""


class Resumed(NamedTuple):
    """What became of an operation that was found cut short."""

    title: str
    finished: bool  # or else undone
    warnings: list[str]


def run(folder: Path, title: str, steps: Sequence[JournalStep]) -> list[str]:
    """Returns what could not be tidied up afterwards."""
    plan = {
        "format": FORMAT,
        "title": title,
        "steps": [[step.stored_name(), asdict(step)] for step in steps],
    }
    try:
        files.write_text(folder / "do-0", json.dumps(plan))
    except BaseException:
        # No step has begun, and the first error is the one to show.
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return _Operation(folder / "do-0", title, steps).forward(0)


def resume(folder: Path, kinds: Sequence[type[JournalStep]]) -> Resumed | None:
    """Finish or undo the operation that was cut short, if there is one."""
    marks = (re.fullmatch(r"(do|undo)-(\d+)", entry.name) for entry in files.entries(folder))
    mark = next(filter(None, marks), None)
    if mark is None:
        shutil.rmtree(folder, ignore_errors=True)  # at most the draft of a plan that never began
        return None
    operation = _load(folder / mark[0], {kind.stored_name(): kind for kind in kinds})
    if mark[1] == "undo":
        operation.backward(int(mark[2]))
        return Resumed(operation.title, False, [])
    try:
        return Resumed(operation.title, True, operation.forward(int(mark[2])))
    except (ClikaeError, OSError) as error:
        if files.exists(folder):
            raise
        return Resumed(operation.title, False, [str(explained(error))])


def _load(path: Path, kinds: dict[str, type[JournalStep]]) -> _Operation:
    plan = files.read_json(path)
    try:
        if plan["format"] == FORMAT:
            return _Operation(
                path, plan["title"], [kinds[kind](**fields) for kind, fields in plan["steps"]]
            )
    except (KeyError, TypeError, ValueError):
        pass
    raise UnreadableError(path, Message("unknown_journal"))


class _Operation:
    def __init__(self, path: Path, title: str, steps: Sequence[JournalStep]) -> None:
        self._path = path
        self.title = title
        self._steps = steps

    def _mark(self, direction: str, position: int) -> None:
        self._path = self._path.rename(self._path.with_name(f"{direction}-{position}"))

    def forward(self, start: int) -> list[str]:
        for position in range(start, len(self._steps)):
            try:
                self._steps[position].do()
            except (ClikaeError, OSError, KeyboardInterrupt):
                self.backward(position)
                raise
            self._mark("do", position + 1)
        warnings = []
        for step in self._steps:
            try:
                step.finish()
            except (ClikaeError, OSError) as error:
                warnings.append(str(explained(error)))
        shutil.rmtree(self._path.parent)
        return warnings

    def backward(self, start: int) -> None:
        try:
            for position in range(start, -1, -1):
                self._mark("undo", position)
                self._steps[position].undo()
        except (ClikaeError, OSError) as error:
            raise CodedError(
                "undo_failed", title=self.title, cause=explained(error).cause
            ) from None
        shutil.rmtree(self._path.parent)
