"""`clikae env`."""

from __future__ import annotations

import os

import click

from clikae.adapters.registry import engine_named
from clikae.cli import output
from clikae.cli.request import open_fleet
from clikae.launch.environment import borrowed_identity, git_identity, unwanted_for
from clikae.store.tank_folder import require_folder
from clikae.system import shellrc, shellwords
from clikae.text.errors import CodedError
from clikae.text.message import Message


@click.command()
@click.argument("engine_name", metavar="ENGINE")
@click.argument("name", metavar="TANK")
def env(engine_name: str, name: str) -> None:
    """Print the variables that pin a shell to a tank.

    \b
    eval "$(clikae env claude work)"
    """
    fleet = open_fleet()
    engine = engine_named(engine_name)
    if not engine.variable:
        why = (
            Message("one_login_for_all")
            if engine.machine_wide
            else Message("takes_flag_instead", selector=engine.selector)
        )
        raise CodedError("no_variable_to_pin", engine=engine.name, why=why, name=name)
    tank = fleet.get(engine.name, name)
    fish = shellrc.shell_name() == "fish"
    require_folder(tank, may_be_empty=True)  # or the engine would make it anew, under a mount point
    # Setting the variable to the default home is not the same as leaving it unset.
    for variable in (
        *([engine.variable] if tank.is_default else []),
        *borrowed_identity(fleet, tank),
    ):
        output.verbatim(f"{'set -e' if fish else 'unset'} {variable}")
    for variable, value in (engine.variables_for(tank) | git_identity(fleet, tank)).items():
        output.verbatim(f"export {variable}={shellwords.quote(value, fish)}")
    names = unwanted_for(tank, os.environ, fleet.settings.keep_env)
    if names:
        output.warn(Message("shell_overrides_login", names=", ".join(names), engine=engine.name))
