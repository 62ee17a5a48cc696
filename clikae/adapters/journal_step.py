"""The journal's step that asks an adapter to repair a folder that has moved."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.system import log
from clikae.system.journal import JournalStep
from clikae.text.errors import ClikaeError


@dataclass(frozen=True)
class RepairAfterMove(JournalStep):
    """Has an engine's adapter correct the paths in a folder that has moved."""

    engine: str
    folder: str
    old: str
    new: str

    @classmethod
    def stored_name(cls) -> str:
        return "Follow"

    def do(self) -> None:
        ENGINES[self.engine].login.repair_after_move(Path(self.folder), self.old, self.new)

    def undo(self) -> None:
        with log.ignoring(ClikaeError):  # a database that refused the change has none to undo
            ENGINES[self.engine].login.repair_after_move(Path(self.folder), self.new, self.old)
