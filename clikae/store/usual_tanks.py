"""The tank that `clikae use` has set for each engine."""

from __future__ import annotations

from collections.abc import Iterator

from clikae.adapters.registry import ENGINES
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, CodedError

BEST = "best"  # in place of a tank's key


def is_best(fleet: Fleet, engine: str) -> bool:
    return fleet.settings.used.get(engine, "").strip().lower() == BEST


def tank_for(fleet: Fleet, engine: str) -> Tank | None:
    word = fleet.settings.used.get(engine)
    if not word or is_best(fleet, engine):
        return None
    tank = fleet.meant_by(word if "/" in word else f"{engine}/{word}")
    return tank if tank and tank.engine == engine else None


def problems(fleet: Fleet) -> Iterator[ClikaeError]:
    """An error for each line that names no tank of its engine."""
    for engine, word in fleet.settings.used.items():
        if engine not in ENGINES or not (is_best(fleet, engine) or tank_for(fleet, engine)):
            yield CodedError(
                "use_not_understood", path=fleet.settings.path, engine=engine, word=word
            )
