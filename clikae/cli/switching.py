"""What `clikae ENGINE` does differently for an engine that has one login for the whole machine."""

from __future__ import annotations

from clikae.adapters.engine import Engine
from clikae.cli import output
from clikae.fleet import switch
from clikae.fleet.tanks import Fleet
from clikae.lifecycle import takeover
from clikae.model.errors import ClikaeError
from clikae.model.phrases import place
from clikae.model.tank import Tank


def release(engine: Engine, named: Tank | None) -> None:
    if named and Fleet().pinned(engine) not in (named, None):
        raise ClikaeError(f"Only the active tank is released, and {named.key} is not it", "Switch to it first.")
    tank = takeover.release(engine)
    home = place(switch.link_of(engine))
    output.done(f"{home} is a real folder again: a copy of {tank.key}, with its login. The tanks are kept.")


def only_switch(tank: Tank) -> None:
    switch.switch(tank)
    output.done(f"{tank.key} is active, in every shell.")
