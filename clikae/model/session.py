"""A recorded session: its file, and its row in a list."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from clikae.model.tank import Tank


class SessionFile(NamedTuple):
    """What can be known of a session without opening it. `path` is a string because there are thousands."""

    path: str
    size: int
    changed_ns: int
    title: str | None = None  # for engines that keep these outside the file
    cwd: str | None = None


class Session(NamedTuple):
    id: str
    tank: Tank
    file: str
    cwd: str | None
    title: str
    recap: str | None
    branch: str | None
    updated_at: float
    size: int
    changed_at: float
    copies: tuple[str, ...] = ()  # every tank that holds it, this one first
    snippet: str | None = None
    expires_at: float | None = None  # when the engine would delete it

    @property
    def path(self) -> Path:
        return Path(self.file)
