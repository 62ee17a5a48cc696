"""Setting the tank that an engine starts on when nothing else decides."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.adapters.engine import Engine
from clikae.adapters.registry import engine_named, engines_that, plain_engines
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.ops import starting_tank
from clikae.store import boundaries, usual_tanks
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message


def engines_for(word: str | None) -> list[Engine]:
    """The named engine, or else all that can have such a tank."""
    if word is None:
        return plain_engines()
    engine = engine_named(word)
    if not engine.has_plain_command:
        able = engines_that(lambda other: other.has_plain_command)
        raise CodedError("cannot_use", able=able, engine=engine.name)
    return [engine]


def use_tank(fleet: Fleet, tank: Tank) -> None:
    with fleet.locked() as current:
        current.settings.update(("use",), **{tank.engine: current.require_same(tank).key})
    kept = boundaries.bound_elsewhere(fleet, tank, [])
    if kept:
        fleet.context.reporter.warn(Message("used_but_bound", reason=kept.reason))


def use_best(fleet: Fleet, engines: Sequence[Engine]) -> None:
    fleet.settings.update(("use",), **{engine.name: usual_tanks.BEST for engine in engines})


def use_none(fleet: Fleet, engines: Sequence[Engine]) -> None:
    names = [engine.name for engine in engines if engine.name in fleet.settings.used]
    if names:
        fleet.settings.update(("use",), **dict.fromkeys(names))


def status_json(fleet: Fleet, engine: Engine) -> Record:
    """What is set, and what the plain command would start on here and now."""
    tank = usual_tanks.tank_for(fleet, engine.name)
    has_own_payer = starting_tank.callers_own_payer(fleet, engine)
    start = None if has_own_payer else starting_tank.for_plain_command(fleet, engine, [])
    choice = start if isinstance(start, starting_tank.Choice) else None
    return {
        "engine": engine.name,
        "tank": tank.name if tank else None,
        "best": usual_tanks.is_best(fleet, engine.name),
        "starts_on": choice.tank.key if choice else None,
        "why": str(choice.why) if choice else None,
    }
