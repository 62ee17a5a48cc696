"""`clikae login`."""

from __future__ import annotations

from collections.abc import Sequence

import click

from clikae.adapters.registry import engine_named
from clikae.cli import output
from clikae.cli.init import make_tank
from clikae.cli.request import open_fleet
from clikae.model.tank import Tank
from clikae.ops import login as login_op
from clikae.ops import tanks
from clikae.store.fleet import Fleet
from clikae.tanks import shell_integration
from clikae.text.message import Message


@click.command()
@click.argument("engine_name", metavar="ENGINE")
@click.argument("name", metavar="TANK")
@click.pass_obj
def login(args: list[str], /, engine_name: str, name: str) -> None:
    """Sign in to a tank with the vendor's own sign-in, and make the tank first if need be.

    Words after -- go to that sign-in, as in `clikae login codex work -- --device-auth`.
    """
    fleet = open_fleet()
    engine = engine_named(engine_name)
    login_op.check(fleet, engine)
    tank = next((tank for tank in fleet.of(engine.name) if tank.name == name), None)
    tank = tank or make_tank(fleet, tanks.propose_creation(fleet, engine, name), signs_in=True)
    if tank:
        sign_in(fleet.reloaded(), tank, args)
        if engine.has_plain_command and not shell_integration.is_set_up(fleet.store):
            output.write(Message("after_login", engine=engine.name, name=name))


def sign_in(fleet: Fleet, tank: Tank, args: Sequence[str] = ()) -> None:
    signed_in = login_op.sign_in(fleet, tank, args)
    output.done(signed_in.news)
    output.warn(*signed_in.warnings)
