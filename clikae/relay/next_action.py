"""What a user can choose to do next.

The board and the verbs both offer these, and one function does them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay.route import Source, crossing_from
from clikae.store import boundaries
from clikae.store.fleet import Fleet


class Launch(NamedTuple):
    """The choice to start an engine on a tank."""

    tank: Tank
    ephemeral: bool = False


class Resume(NamedTuple):
    """The choice to resume a session on its own tank."""

    session: Session


class CarryTo(NamedTuple):
    """The choice to carry a session to another tank."""

    source: Source
    target: Tank
    full: bool = False  # to another engine: an import, not a brief
    leaves_boundary: bool = False  # as of when it was offered. One that appears later holds.
    was_warned: bool = False  # whether the offer showed that boundary


class BranchAt(NamedTuple):
    """The choice to branch a session at a step, and resume the branch."""

    session: Session
    step: int


class Attach(NamedTuple):
    """The choice to attach to a tmux session."""

    tmux_session: str


class AttachAgent(NamedTuple):
    """The choice to attach to an agent."""

    name: str


class Clean:
    """The choice to clean sessions away."""


class SignIn(NamedTuple):
    """The choice to sign in to a tank. `hints` are to be shown afterwards."""

    tank: Tank
    hints: Sequence[str] = ()


class SetUp:
    """The choice to run the guided set-up."""


NextAction = SignIn | SetUp | Launch | Resume | CarryTo | BranchAt | Attach | AttachAgent | Clean


def tank_started(outcome: NextAction) -> Tank | None:
    match outcome:
        case (
            Launch(tank)
            | Resume(Session(tank=tank))
            | CarryTo(target=tank)
            | BranchAt(Session(tank=tank))
        ):
            return tank
    return None


def carry_choice(fleet: Fleet, source: Source, target: Tank, *, full: bool = False) -> CarryTo:
    """The choice of that carry, to offer to a user who is looking at this fleet."""
    boundary = boundaries.between(fleet, *crossing_from(fleet, source, target))
    return CarryTo(source, target, full, boundary is not None)
