"""What a user should hear before a session is resumed, and what they can do about it."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence

from clikae.fuel.next_tank import Chooser
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay.carry import possible_targets
from clikae.relay.next_action import Attach, NextAction, Resume, carry_choice
from clikae.relay.route import Source
from clikae.sessions import live
from clikae.store import boundaries
from clikae.store.fleet import Fleet
from clikae.text.message import Message

Way = tuple[str, NextAction]


def ways_to_resume(
    fleet: Fleet, session: Session, readings: Sequence[Reading], *, any_tank: bool = False
) -> tuple[list[str], list[Way]]:
    """Warnings, and the ways on with the best first. `any_tank` adds the engine's other tanks."""
    tank = session.tank
    chooser = Chooser.of(fleet)
    allowed = possible_targets(chooser, readings, tank)

    def carry_to(other: Reading) -> Way:
        return Message(
            "choice_carry", tank=other.tank.key, verdict=formatting.verdict(other, time.time())
        ), carry_choice(fleet, Source(tank, session), other.tank)

    holders = (
        [tank]
        if session.diverged
        else [reading.tank for reading in readings if reading.tank.key in session.copies]
    )
    warnings, before = ways_into_open_session(holders, session)
    own = next((reading for reading in readings if reading.tank == tank), None)
    if own and own.is_stuck:
        warnings.append(formatting.tank_state(own, time.time()))
        reachable = boundaries.within_reach(fleet, tank, readings, session.cwd)
        reserves = [reading for reading in chooser.reserves(reachable, tank) if reading in allowed]
        before += [carry_to(reading) for reading in reserves[:1]]
    if session.cwd and not os.path.isdir(session.cwd):
        warnings.append(Message("resume_directory_gone", path=formatting.place(session.cwd)))
    after = [
        carry_to(reading) for reading in allowed if any_tank and reading.tank.engine == tank.engine
    ]
    here = way_on_own_tank(session, is_warned=bool(warnings))
    return warnings, [*before, here, *(way for way in after if way not in before)]


def ways_into_open_session(tanks: Sequence[Tank], session: Session) -> tuple[list[str], list[Way]]:
    """A warning if the session is open on one of the tanks, and the way to it if it is in tmux."""
    found = live.find_open(tanks, session.id)
    if not found:
        return [], []
    ways: list[Way] = [(Message("choice_attach"), Attach(found.tmux))] if found.tmux else []
    return [Message("already_open", place=live.whereabouts(found))], ways


def way_on_own_tank(session: Session, *, is_warned: bool) -> Way:
    if is_warned:
        return Message("choice_resume_anyway", tank=session.tank.key), Resume(session)
    return Message("choice_resume", tank=session.tank.key), Resume(session)
