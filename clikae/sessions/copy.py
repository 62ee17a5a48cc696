"""One copy of a session, as the index has it."""

from __future__ import annotations

from typing import NamedTuple

from clikae.model.tank import Tank


class Copy(NamedTuple):
    """One file's row in the index."""

    key: int
    tank: Tank
    location: str
    id: str
    cwd: str | None
    title: str
    recap: str | None
    branch: str | None
    updated_at: float
    size: int
    changed_ns: int
    model: str | None
    context_tokens: int | None
