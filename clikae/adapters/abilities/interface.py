"""An engine's interface that runs in the user's terminal, as an adapter is shown it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from clikae.model.tank import Tank
from clikae.system.pane_screen import PaneScreen


class Interface(NamedTuple):
    """One launch that is under way."""

    tank: Tank
    argv: Sequence[str]
    environment: Mapping[str, str]
    cwd: str
    pid: int
    started: float
    screen: PaneScreen | None  # None unless it has a tmux pane to itself
