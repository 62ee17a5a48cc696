"""Putting a session into a tank: a copy, an import or a branch."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.model.branch_point import BranchPoint, NotNativeError

if TYPE_CHECKING:
    from clikae.adapters.copies import Relation
    from clikae.model.imported import Import
    from clikae.model.sample import Sample
    from clikae.model.session import Session
    from clikae.model.tank import Tank


class SessionWriter(ABC):
    """Writes sessions in the engine's own format. The caller holds the store's lock."""

    can_import = False
    can_branch = False  # needs `can_import` too: a branch that cannot be copied is imported

    @abstractmethod
    def relation(self, session: Session, target: Tank) -> Relation:
        """What the target's copy of the session is, compared with this one."""

    def inherited_marks(self, session: Session) -> list[str]:
        """For each other session that this one continues, text that its location holds."""
        return []

    @abstractmethod
    def set_aside(self, session: Session, target: Tank) -> str:
        """Duplicate the target's copy as a session of its own, and return its id."""

    @abstractmethod
    def copy(self, session: Session, target: Tank, replace: bool) -> str:
        """Copy a session into the target, and return its location there.

        It takes effect all at once, in its last step, and every earlier step can be repeated.
        """

    def pass_on_trust(self, source: Tank, target: Tank, cwd: str) -> None:
        """If the user told the engine to trust the directory on the source, do so on the target."""

    def write_import(self, tank: Tank, imported: Import) -> str:
        """If `can_import`: write another engine's conversation as a new session."""
        raise NotImplementedError

    def write_branch(self, source: str, tank: Tank, point: BranchPoint) -> str:
        """If `can_branch`: write the source's own records, up to that point, as a new session.

        By default every branch is imported instead.
        """
        raise NotNativeError

    def write_sample(self, home: Path, sample: Sample) -> None:
        """Fill a folder with what the engine would have written, for the demo."""
