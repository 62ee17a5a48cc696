"""Where agy keeps a conversation, and how two copies of one relate."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clikae.adapters import copies
from clikae.adapters.agy.sessions import is_bookkeeping
from clikae.adapters.copies import Relation
from clikae.model.tank import Tank


def compare(this: Path, other: Path) -> Relation:
    return copies.compare(this, other, is_bookkeeping)


def folder_for(tank: Tank, cwd: str) -> Path:
    """Conversations are filed by id, whatever their directory."""
    return tank.path / "antigravity-cli/brain"


def recorded_user(path: Path, tanks: Sequence[Tank]) -> tuple[list[Tank], float]:
    """A transcript names no account."""
    return [], 0
