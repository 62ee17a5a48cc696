"""What a user should hear before a session is resumed where it is."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from clikae.adapters.abilities import RESUME
from clikae.fleet import reserve
from clikae.model import phrases
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay.carry import possible_targets
from clikae.sessions import live


class Cautions(NamedTuple):
    warnings: list[str]
    reserve: Tank | None  # where it could go instead, if its own tank cannot take it


def cautions(session: Session, readings: Sequence[Reading]) -> Cautions:
    tank = session.tank
    RESUME.require(
        tank.engine, f"Run {tank.engine} directly, or read it with `clikae show {session.id[:8]}`."
    )
    warnings, instead = [], None
    own = next((reading for reading in readings if reading.tank == tank), None)
    if own and own.state in ("dry", "signed_out"):
        warnings.append(f"{tank.key} is {phrases.verdict(own, time.time())}.")
        allowed = [] if tank.solo else possible_targets(readings, tank)
        instead = next((one.tank for one in reserve.reserves(readings, tank) if one in allowed), None)
    if found := live.find_open([one.tank for one in readings if one.tank.key in session.copies], session.id):
        warnings.append(f"This session is already open on {live.whereabouts(found)}.")
    if session.cwd and not os.path.isdir(session.cwd):
        warnings.append(f"Its directory, {phrases.place(session.cwd)}, is gone. It will resume in this one.")
    return Cautions(warnings, instead)
