"""What `clikae ENGINE` does differently for an engine that has one login for the whole machine."""

from __future__ import annotations

from clikae.adapters.engine import Engine
from clikae.cli import output
from clikae.model.formatting import place
from clikae.model.tank import Tank
from clikae.ops import tanks
from clikae.store import global_login
from clikae.store.fleet import Fleet
from clikae.text.message import Message


def release(fleet: Fleet, engine: Engine, named: Tank | None) -> None:
    tank = tanks.release(fleet, engine, named)
    home = place(global_login.link_of(engine))
    output.done(Message("released", home=home, tank=tank.key))


def only_switch(fleet: Fleet, tank: Tank) -> None:
    tanks.switch(fleet, tank)
    output.done(Message("now_active", tank=tank.key))
