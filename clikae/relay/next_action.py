"""What a user can choose to do next. The board and the verbs both offer these, and one function does them."""

from __future__ import annotations

from typing import NamedTuple

from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay.route import Source


class Launch(NamedTuple):
    tank: Tank
    ephemeral: bool = False


class Resume(NamedTuple):
    session: Session


class CarryTo(NamedTuple):
    source: Source
    target: Tank
    full: bool = False  # to another engine: an import, not a brief


class BranchAt(NamedTuple):
    session: Session
    step: int


class Attach(NamedTuple):
    tmux_session: str


class AttachAgent(NamedTuple):
    name: str


class Clean:
    pass


NextAction = Launch | Resume | CarryTo | BranchAt | Attach | AttachAgent | Clean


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
