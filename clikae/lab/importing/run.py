"""A run as it was read from a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from clikae.model.conversation import Step


class RecordedRun(NamedTuple):
    """A conversation from elsewhere, and what its file held that a session cannot."""

    steps: Sequence[Step]
    title: str | None
    cwd: str | None
    left_out: Counter[str]  # by the noun for each kind of thing
    notes: Sequence[str] = ()  # other losses, as sentences
