"""Directory trees that are tied to tanks. The nearest bound directory decides; tools and AI engines count apart."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from clikae.adapters.registry import ENGINES
from clikae.fleet.tanks import Fleet
from clikae.model.tank import Tank

if TYPE_CHECKING:
    from clikae.model.fuel import Reading


def keys_at(fleet: Fleet, cwd: str | None, engine: str | None = None) -> list[str]:
    """The keys of the AI tanks that are bound here; or, if `engine` is a tool, of its tanks."""

    def counts(key: str) -> bool:
        owner = ENGINES.get(key.partition("/")[0])
        is_tool = engine is not None and not ENGINES[engine].is_ai
        return owner is not None and (owner.name == engine if is_tool else owner.is_ai)

    if not (cwd and fleet.settings.bindings):
        return []
    here = os.path.join(os.path.realpath(cwd), "")
    bound = ((os.path.realpath(os.path.expanduser(folder)), keys) for folder, keys in fleet.settings.bindings.items())
    above = [(folder, [*filter(counts, keys)]) for folder, keys in bound if here.startswith(os.path.join(folder, ""))]
    return max((one for one in above if one[1]), key=lambda one: len(one[0]), default=("", []))[1]


def first_at(fleet: Fleet, cwd: str | None, engine: str | None = None) -> Tank | None:
    tanks = {tank.key: tank for tank in fleet.tanks if engine in (None, tank.engine)}
    return next((tanks[key] for key in keys_at(fleet, cwd, engine) if key in tanks), None)


def within(fleet: Fleet, cwd: str | None, readings: Sequence[Reading], source: Tank) -> list[Reading]:
    """The readings of the tanks that work in this directory may move to by itself, and the source's own."""
    keys = keys_at(fleet, cwd)
    return [one for one in readings if not keys or one.tank.key in (*keys, source.key)]
