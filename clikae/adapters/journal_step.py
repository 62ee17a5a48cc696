"""The journal's step that asks an adapter to repair a folder that has moved."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from clikae.adapters.abilities import MOVE
from clikae.system.journal import JournalStep
from clikae.text.errors import ClikaeError


@dataclass(frozen=True)
class Follow(JournalStep):
    engine: str
    folder: str
    old: str
    new: str

    def do(self) -> None:
        MOVE.require(self.engine).follow(Path(self.folder), self.old, self.new)

    def undo(self) -> None:
        with suppress(ClikaeError):  # a database that refused the change has none to undo
            MOVE.require(self.engine).follow(Path(self.folder), self.new, self.old)
