"""The API's functions for tanks and their fuel."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from clikae.adapters.registry import engine_named
from clikae.api.common import PathLike, consents_from, open_fleet, raises_clikae_errors
from clikae.model import json_output
from clikae.ops import fuel, tanks, which_tank
from clikae.ops.results import TankResult
from clikae.store.logins import account_of


@raises_clikae_errors
def list_tanks() -> list[dict[str, Any]]:
    """Every tank, as in `clikae tanks --json`."""
    return [json_output.tank_json(tank, account_of(tank)) for tank in open_fleet().by_name]


@raises_clikae_errors
def read_fuel() -> list[dict[str, Any]]:
    """A reading for every AI tank, in burn order, as in `clikae fuel --json`."""
    return [standing.as_json() for standing in fuel.standings(open_fleet())]


@raises_clikae_errors
def pick_tank(engine: str | None = None, *, cwd: PathLike | None = None) -> str:
    """The tank for new work in `cwd`, as "engine/name". It keeps to bindings, and is never dry."""
    wanted = engine_named(engine) if engine else None
    if wanted:
        wanted.require_ai()
    return which_tank.best(open_fleet(cwd), wanted.name if wanted else None).key


@raises_clikae_errors
def make_tank(
    engine: str,
    name: str,
    *,
    alias: bool = False,
    adopt: PathLike | None = None,
    allow: Iterable[str] = (),
) -> TankResult:
    """Make a tank, as `clikae init --json` does. `adopt` is its `--from`."""
    fleet = open_fleet()
    folder = None if adopt is None else os.fspath(adopt)
    creation = tanks.propose_creation(fleet, engine_named(engine), name, alias=alias, folder=folder)
    return tanks.apply_creation(fleet, creation, consents_from(allow)).as_json()


@raises_clikae_errors
def rename_tank(tank: str, new_name: str) -> TankResult:
    """Rename the tank "engine/name", as `clikae rename --force --json` does."""
    fleet = open_fleet()
    return tanks.apply_rename(
        fleet, tanks.propose_rename(fleet, fleet.named(tank), new_name)
    ).as_json()


@raises_clikae_errors
def remove_tank(tank: str, *, keep_data: bool = False) -> TankResult:
    """Move the tank "engine/name" to the trash, as `clikae remove --force --json` does."""
    fleet = open_fleet()
    removal = tanks.propose_removal(fleet, fleet.named(tank), keep_data=keep_data)
    return tanks.apply_removal(fleet, removal).as_json()
