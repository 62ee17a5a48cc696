"""Which tank a command means, if none is named. `starting_tank.py` chooses for a launch."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Literal

from clikae.adapters.plain_commands import PLAIN_COMMANDS
from clikae.adapters.registry import ENGINES
from clikae.model.tank import Tank
from clikae.store import bindings, boundaries
from clikae.store.fleet import DEFAULT, Fleet
from clikae.text.errors import ClikaeError, CodedError

Purpose = Literal["launch", "agent", "memory", "watch", "share", "status_line"]
Clue = Literal["pinned", "active", "bound", "newest", "only", "only_if_free", "default", "first"]

# For each purpose, the clues in the order that they are tried.
_CLUES: dict[Purpose, tuple[Clue, ...]] = {
    # For a tool or a machine-wide engine. `starting_tank` chooses for the others.
    "launch": ("bound", "only", "active"),
    "agent": ("bound", "only_if_free"),
    "memory": ("pinned", "bound", "only"),
    # The session to watch was started without clikae, so it went by the pin.
    "watch": ("pinned", "newest", "bound", "only"),
    "share": ("default",),
    "status_line": ("pinned", "bound", "default", "first"),
}


def find(fleet: Fleet, engine: str, purpose: Purpose) -> Tank | None:
    for clue in _CLUES[purpose]:
        tank = _follow(fleet, engine, clue)
        if tank:
            return tank
    return None


def require(fleet: Fleet, engine: str, purpose: Purpose, name: str | None = None) -> Tank:
    """The named tank, or else the one that the clues point to."""
    tank = fleet.get(engine, name) if name else find(fleet, engine, purpose)
    if tank is None:
        raise not_clear(fleet, engine)
    return tank


def not_clear(fleet: Fleet, engine: str) -> ClikaeError:
    names = [tank.name for tank in fleet.of(engine)]
    if not names:
        return CodedError("no_tank_yet", engine=engine)
    return CodedError("which_tank", engine=engine, names=", ".join(names))


def for_status_line(fleet: Fleet, engine: str | None) -> list[Tank]:
    """With no engine, a shell may be pinned to a tank of each."""
    if engine is None:
        pinned = fleet.pinned_in_shell()
        if pinned:
            return pinned
        bound = bindings.first_at(fleet, fleet.context.cwd)
        if bound:
            return [bound]
        used = list(filter(None, (_by_use(fleet, name) for name in fleet.settings.used)))
        defaults = [tank for tank in fleet.ai_tanks if tank.is_default]
        return (used or defaults or fleet.ai_tanks)[:1]
    tank = _by_use(fleet, engine) or find(fleet, engine, "status_line")
    return [tank] if tank else []


def _by_use(fleet: Fleet, name: str) -> Tank | None:
    """What the plain command would start on, if `clikae use` has been set for the engine."""
    if name not in fleet.settings.used or name not in PLAIN_COMMANDS:
        return None
    from clikae.ops import starting_tank

    choice = starting_tank.for_named_engine(fleet, ENGINES[name], [])
    return choice.tank if choice else None


def _follow(fleet: Fleet, engine: str, clue: Clue) -> Tank | None:
    tanks = fleet.of(engine)
    match clue:
        case "pinned":
            return fleet.pinned(ENGINES[engine])
        case "active":
            return fleet.pinned(ENGINES[engine]) if ENGINES[engine].machine_wide else None
        case "bound":
            return bindings.first_at(fleet, fleet.context.cwd, engine)
        case "newest":
            from clikae.sessions.index import Filter, Index

            newest = Index(fleet).sessions(Filter(cwd=fleet.context.cwd, engine=engine), 1)
            return newest[0].tank if newest else None
        case "only":
            return fleet.only(engine)
        case "only_if_free":
            only = fleet.only(engine)
            # "bound" was tried first, so if this tank is kept for a directory, it is another.
            return None if only and bindings.kept_for(fleet, only) else only
        case "default":
            return next((tank for tank in tanks if tank.is_default or tank.name == DEFAULT), None)
        case "first":
            return tanks[0] if tanks else None


def best(
    fleet: Fleet, engine: str | None, folders: Sequence[str] = (), *, is_unattended: bool = False
) -> Tank:
    """The tank for new work in this directory: the shell's own if it has fuel, or else the best.

    In a bound directory only its tanks count, and a solo one may be among them. Elsewhere a solo
    tank counts only if the shell is pinned to it. The bindings of any further `folders` hold too.
    Unattended work gets no tank that costs money, or whose engine is not installed. If all are dry,
    it gets the one that is back first, and may wait there.
    """
    from clikae.fuel import next_tank
    from clikae.fuel.read import read_fuel

    bound = bindings.keys_at(fleet, fleet.context.cwd)
    pinned = fleet.pinned_in_shell()

    def is_offered(tank: Tank) -> bool:
        if boundaries.binding_against(fleet, tank, folders):
            return False
        if is_unattended and not fleet.context.find_program(tank.engine):
            return False
        if is_unattended and not engine and not ENGINES[tank.engine].headless.may_write_with(()):
            return False
        if bound:
            return tank.key in bound
        if bindings.kept_for(fleet, tank):
            return tank in pinned
        is_active = ENGINES[tank.engine].machine_wide and fleet.pinned(ENGINES[tank.engine]) == tank
        return (
            tank in pinned
            or next_tank.in_rotation(tank)
            or (is_active and bool(engine) and not tank.solo)
        )

    tanks = [tank for tank in fleet.ai_tanks if engine in (None, tank.engine) and is_offered(tank)]
    if not tanks and bound:
        raise CodedError("no_bound_tank", bound=", ".join(bound))
    if not tanks:
        raise CodedError("no_tank_to_pick")
    readings = read_fuel(fleet, tanks)
    chooser = next_tank.Chooser.of(fleet, may_bill=not is_unattended)
    usable = [reading.tank for reading in chooser.best_first(readings)]
    if not usable and is_unattended:
        first = next_tank.first_back(readings)
        usable = [first.tank] if first else []
    if not usable:
        raise next_tank.no_fuel(readings, time.time())
    return next((tank for tank in usable if tank in pinned), usable[0])
