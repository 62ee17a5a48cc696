"""What a user can choose to do with a session, in `clikae resume` or on the board."""

from __future__ import annotations

from typing import NamedTuple

from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay.route import Source, crossing_from
from clikae.store import boundaries
from clikae.store.fleet import Fleet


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


NextAction = Resume | CarryTo | BranchAt | Attach


def tank_started(outcome: NextAction) -> Tank | None:
    match outcome:
        case Resume(Session(tank=tank)) | CarryTo(target=tank) | BranchAt(Session(tank=tank)):
            return tank
    return None


def carry_choice(fleet: Fleet, source: Source, target: Tank, *, full: bool = False) -> CarryTo:
    """The choice of that carry, to offer to a user who is looking at this fleet."""
    boundary = boundaries.between(fleet, *crossing_from(fleet, source, target))
    return CarryTo(source, target, full, boundary is not None)
