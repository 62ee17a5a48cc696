"""`clikae env`."""

from __future__ import annotations

import os

import click

from clikae.adapters.engine import Engine
from clikae.adapters.registry import engine_named
from clikae.cli import output
from clikae.cli.parsing import shell_option
from clikae.cli.request import open_fleet
from clikae.launch.environment import borrowed_identity, git_identity, unwanted_for
from clikae.store.tank_folder import require_folder
from clikae.system import shellrc
from clikae.system.shell_quoting import literal
from clikae.text.errors import CodedError
from clikae.text.message import Message


@click.command()
@click.argument("engine_name", metavar="ENGINE")
@click.argument("name", metavar="TANK")
@shell_option
def env(engine_name: str, name: str, shell: str | None) -> None:
    """Print the variables that pin a shell to a tank.

    \b
    eval "$(clikae env claude work)"
    clikae env claude work | source             # fish
    clikae env claude work | Invoke-Expression  # PowerShell
    """
    fleet = open_fleet()
    engine = engine_named(engine_name)
    if not engine.own_variable:
        why = _why_no_pin(engine)
        raise CodedError("no_variable_to_pin", engine=engine.name, why=why, name=name)
    tank = fleet.get(engine.name, name)
    require_folder(tank, may_be_empty=True)  # or the engine would make it anew, under a mount point
    shell = shell or shellrc.shell_in_use()
    stale = borrowed_identity(fleet, tank)
    if engine.default_pin in os.environ and not tank.is_default:
        stale.append(engine.default_pin)
    for variable in stale:
        output.verbatim(_line(shell, variable, None))
    for variable, value in (engine.pin_for(tank) | git_identity(fleet, tank)).items():
        output.verbatim(_line(shell, variable, value))
    names = unwanted_for(tank, os.environ, fleet.settings.keep_env)
    if names:
        output.warn(Message("shell_overrides_login", names=", ".join(names), engine=engine.name))


def _why_no_pin(engine: Engine) -> Message:
    if engine.machine_wide:
        return Message("one_login_for_all")
    if engine.shares_variable:
        return Message("variable_is_shared", variable=engine.variable)
    return Message("takes_flag_instead", selector=engine.selector)


def _line(shell: str, variable: str, value: str | None) -> str:
    """The command that sets a variable, or unsets it."""
    if value is None:
        unset = {"fish": f"set -e {variable}", "pwsh": f"$env:{variable} = $null"}
        return unset.get(shell, f"unset {variable}")
    word = literal(shell, value)
    return f"$env:{variable} = {word}" if shell == "pwsh" else f"export {variable}={word}"
