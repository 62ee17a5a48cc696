"""A made-up tank, described the same way for every engine."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clikae.model.fuel import Observation


class SampleSession(NamedTuple):
    """A made-up session, for the demo."""

    id: str
    title: str
    cwd: str
    at: float
    turns: Sequence[tuple[str, str]]  # each prompt, and its reply
    recap: str | None = None

    def tokens_in(self, turn: int) -> tuple[int, int, int]:
        """Made-up counts that grow with each turn: the input, the output, and those read from the
        cache.
        """
        size = len(self.title)
        return 400 * size, 90 * size, 700 * size * turn


class Sample(NamedTuple):
    """A made-up tank, for the demo."""

    email: str
    plan: str
    sessions: Sequence[SampleSession] = ()
    usage: Sequence[Observation] = ()
    dry_until: float | None = None  # its first session then ends on a limit
