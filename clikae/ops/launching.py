"""Checking that an engine can start, for a choice that was made some time ago."""

from __future__ import annotations

from clikae.launch.start import program_of
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.store.tank_folder import require_folder


def ready_for(fleet: Fleet, tank: Tank) -> Fleet:
    """The fleet as it is now. It is an error if an engine could not start on that tank."""
    current = fleet.reloaded()
    current.require_same(tank)
    program_of(current, tank.engine)
    require_folder(tank, may_be_empty=True)
    return current
