"""What `clikae ENGINE` does differently for an engine that has one login for the whole machine."""

from __future__ import annotations

from clikae.adapters.engine import Engine
from clikae.cli import output
from clikae.cli.request import this_context
from clikae.model.formatting import place
from clikae.model.tank import Tank
from clikae.store import global_login
from clikae.store.fleet import Fleet
from clikae.tanks import global_home
from clikae.text.errors import ClikaeError


def release(engine: Engine, named: Tank | None) -> None:
    if named and Fleet(this_context()).pinned(engine) not in (named, None):
        raise ClikaeError(f"Only the active tank is released, and {named.key} is not it", "Switch to it first.")
    tank = global_home.release(Fleet(this_context()), engine)
    home = place(global_login.link_of(engine))
    output.done(f"{home} is a real folder again: a copy of {tank.key}, with its login. The tanks are kept.")


def only_switch(tank: Tank) -> None:
    global_login.switch(Fleet(this_context()), tank)
    output.done(f"{tank.key} is active, in every shell.")
