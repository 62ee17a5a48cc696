"""Choosing the next tank that can take work."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from clikae.adapters.registry import ENGINES
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.tank import Tank
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

_PREFERENCE = ("ready", "unknown", "low")


def in_rotation(tank: Tank) -> bool:
    """Whether work may move to a tank that nobody named."""
    return not (tank.solo or tank.standby or ENGINES[tank.engine].machine_wide)


def following(readings: Sequence[Reading], source: Tank) -> list[Reading]:
    """The other tanks in burn order, from the one after the source round to the one before it."""
    keys = [reading.tank.key for reading in readings]
    if source.key not in keys:
        return list(readings)
    position = keys.index(source.key)
    return [*readings[position + 1 :], *readings[:position]]


def may_have_fuel(reading: Reading) -> bool:
    """Whether it is worth trying.

    A tank with no reading because its files cannot be read is not.
    """
    unreadable = reading.state == "unknown" and reading.problems
    return reading.state in _PREFERENCE and not unreadable


def reserves(readings: Sequence[Reading], source: Tank) -> list[Reading]:
    """The tanks that could take over from `source`, best first. `readings` is in burn order."""
    offered = [reading for reading in following(readings, source) if in_rotation(reading.tank)]
    return sorted(best_first(offered), key=lambda reading: reading.tank.engine != source.engine)


def best_first(readings: Iterable[Reading]) -> list[Reading]:
    """Those that may have fuel: the ready ones, then those with no reading, then the low ones."""
    usable = filter(may_have_fuel, readings)
    return sorted(usable, key=lambda reading: _PREFERENCE.index(reading.state))


def first_back(readings: Sequence[Reading]) -> Reading | None:
    dry = (
        reading
        for reading in readings
        if reading.state == "dry" and reading.resets_at and in_rotation(reading.tank)
    )
    return min(dry, key=lambda reading: reading.resets_at or 0, default=None)


def no_reserve(readings: Sequence[Reading], source: Tank, now: float) -> ClikaeError:
    """The error for work that has nowhere to go."""
    back = first_back(readings)
    outlook = ""
    if back and back.resets_at:
        time = formatting.when(back.resets_at, now)
        if back.tank == source:
            outlook = Message("it_is_back_at", time=time)
        else:
            outlook = Message("tank_is_back_at", tank=back.tank.key, time=time)
    tanks = [reading.tank for reading in readings if reading.tank != source]
    advice = None
    if any(tank.standby and tank.engine == source.engine for tank in tanks):
        advice = Message("use_default_login", engine=source.engine)
    return CodedError(
        "no_reserve", source=source.key, outlook=outlook, engine=source.engine, next_step=advice
    )
