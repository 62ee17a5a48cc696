"""The next tank that can take work."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.adapters.registry import ENGINES
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.tank import Tank
from clikae.text.errors import ClikaeError

_PREFERENCE = ("ready", "unknown", "low")


def in_rotation(tank: Tank) -> bool:
    return not (tank.solo or tank.standby or ENGINES[tank.engine].machine_wide)


def may_have_fuel(reading: Reading) -> bool:
    """Whether it is worth trying. A tank with no reading because its files cannot be read is not."""
    unreadable = reading.state == "unknown" and reading.problems
    return reading.state in _PREFERENCE and not unreadable


def reserves(readings: Sequence[Reading], source: Tank) -> list[Reading]:
    """The tanks that could take over from `source`, best first. `readings` is in burn order."""
    after = next((n + 1 for n, reading in enumerate(readings) if reading.tank.key == source.key), 0)
    usable = [
        reading
        for reading in [*readings[after:], *readings[:after]]
        if reading.tank.key != source.key and in_rotation(reading.tank) and may_have_fuel(reading)
    ]
    return sorted(usable, key=lambda one: (one.tank.engine != source.engine, _PREFERENCE.index(one.state)))


def first_back(readings: Sequence[Reading]) -> Reading | None:
    dry = (one for one in readings if one.state == "dry" and one.resets_at and in_rotation(one.tank))
    return min(dry, key=lambda one: one.resets_at or 0, default=None)


def no_reserve(readings: Sequence[Reading], source: Tank, now: float) -> ClikaeError:
    cause = f"No tank can take over from {source.key}"
    if (back := first_back(readings)) and back.resets_at:
        who = "it" if back.tank == source else back.tank.key
        cause += f"; {who} is back at {formatting.when(back.resets_at, now)}"
    for reading in readings:
        if reading.tank.standby and reading.tank.engine == source.engine and reading.tank != source:
            return ClikaeError(cause, f"To use your default login, run `clikae to {source.engine} default`.")
    return ClikaeError(cause, f"See `clikae fuel`, or add one with `clikae init {source.engine} NAME`.")
