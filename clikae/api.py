"""The functions that `clikae.__all__` offers. Each returns what its command prints with `--json`."""

from __future__ import annotations

from typing import Any

from clikae.fleet import gauge
from clikae.fleet.logins import account_of
from clikae.fleet.tanks import Fleet
from clikae.model import shapes
from clikae.model.errors import ClikaeError

__all__ = ["ClikaeError", "list_tanks", "read_fuel"]


def list_tanks() -> list[dict[str, Any]]:
    """Every tank, as in `clikae tanks --json`."""
    return [shapes.tank_json(tank, account_of(tank)) for tank in Fleet().by_name]


def read_fuel() -> list[dict[str, Any]]:
    """A reading for every AI tank, in burn order, as in `clikae fuel --json`."""
    return [shapes.reading_json(reading) for reading in gauge.read_fuel(Fleet())]
