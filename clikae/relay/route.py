"""Where a carry starts, and where it goes."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from clikae.adapters.registry import SPELLINGS
from clikae.fleet import bindings, reserve
from clikae.fleet.tanks import Fleet
from clikae.model import phrases
from clikae.model.errors import ClikaeError, unknown_name
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.sessions.index import Filter, Index
from clikae.system.handover import working_directory


class Source(NamedTuple):
    tank: Tank
    session: Session | None


def find_source(
    fleet: Fleet, index: Index, session_id: str | None = None, tank: Tank | None = None, engine: str | None = None
) -> Source:
    """The named session; else the newest one here, on the named or pinned tank if there is one."""
    pinned = [tank] if tank else [one for one in fleet.pinned_in_shell() if engine in (None, one.engine)]
    if session_id is not None:
        scope = [tank] if tank else fleet.of(engine) if engine else []
        session = index.by_id(session_id, [one.key for one in scope])
        if own := [one.key for one in pinned if one.key in session.copies]:
            session = index.by_id(session.id, own)
        return Source(session.tank, session)
    if len(pinned) > 1:
        cause = f"This shell is pinned to several tanks: {', '.join(one.key for one in pinned)}"
        raise ClikaeError(cause, "Choose with `--session ID`, or `clikae relay ENGINE FROM TO`.")
    here = working_directory()
    found = index.sessions(Filter(cwd=here, engine=engine, tanks=[one.key for one in pinned]), 1) if here else []
    if found:
        return Source(found[0].tank, found[0])
    if pinned:
        return Source(pinned[0], None)
    cause = f"No session was recorded in {phrases.place(here)}, and this shell is not pinned to a tank"
    raise ClikaeError(cause, "Go to the project's directory, or pass `--session ID`.")


def find_target(
    fleet: Fleet, readings: Sequence[Reading], source: Tank, words: Sequence[str], cwd: str | None = None
) -> Tank:
    """The tank that the words name. With none, or only an engine, the reserve for work in `cwd`, by default here."""
    cwd = cwd or working_directory()
    if len(words) == 2:
        return fleet.get(*words)
    if words and "/" in words[0]:
        return fleet.named(words[0])
    if words and words[0] not in SPELLINGS:
        return _tank_named(fleet, source.engine, words[0])
    if source.solo:
        raise ClikaeError(f"{source.key} is solo, so its work never moves by itself", "Name the tank to carry to.")
    if words:
        engine = SPELLINGS[words[0]].name
        active = fleet.pinned(SPELLINGS[engine]) if SPELLINGS[engine].machine_wide else None
        if (only := fleet.only(engine) or active) and only != source:
            return only
        if not fleet.of(engine):
            raise ClikaeError(f"There is no {engine} tank", f"Make one with `clikae init {engine} NAME`.")
        if SPELLINGS[engine].machine_wide:
            raise ClikaeError(f"The reserve never switches {engine}", f"Name the tank: `clikae to {engine} TANK`.")
        readings = [reading for reading in readings if reading.tank.engine == engine]
    if best := reserve.reserves(bindings.within(fleet, cwd, readings, source), source):
        return best[0].tank
    if reserve.reserves(readings, source):
        cause = f"No tank that this directory is bound to can take over from {source.key}"
        raise ClikaeError(cause, "Name the tank to carry to, or see `clikae bind`.")
    raise reserve.no_reserve(readings, source, time.time())


def _tank_named(fleet: Fleet, engine: str, name: str) -> Tank:
    """A bare name is a tank of the source's engine."""
    others = [tank for tank in fleet.tanks if tank.name == name]
    if any(tank.engine == engine for tank in others):
        return fleet.get(engine, name)
    if others:
        raise ClikaeError(
            f"There is no {engine} tank named '{name}'", f"Did you mean `clikae to {others[0].engine} {name}`?"
        )
    known = [*(tank.name for tank in fleet.of(engine)), *SPELLINGS]
    raise unknown_name(f"engine or {engine} tank", name, known, "Run `clikae tanks` to list them.")
