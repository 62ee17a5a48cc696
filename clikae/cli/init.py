from __future__ import annotations

import click

from clikae.adapters.registry import SPELLINGS, engine_named
from clikae.cli import output
from clikae.cli.verbs import VERBS
from clikae.fleet.tanks import Fleet
from clikae.lifecycle.init import alias_name, create_tank, how_to_sign_in
from clikae.model import phrases
from clikae.system import shellrc


@click.command()
@click.argument("engine")
@click.argument("name", metavar="TANK")
@click.option("--alias", is_flag=True, help="Also add the shell alias ENGINE-TANK.")
def init(engine: str, name: str, alias: bool) -> None:
    """Make a tank: an empty home for one login of one engine."""
    fleet = Fleet()
    tank = create_tank(fleet.store, engine_named(engine), name, alias=alias)
    output.done(f"Made {tank.key} at {phrases.place(tank.path)}.")
    if alias:
        output.done(f"Added the alias {alias_name(tank)} to {phrases.place(shellrc.rc_file())}, for new shells.")
    for hidden in fleet.of(tank.engine):
        if hidden.is_default and hidden.name == name:
            output.warn(f"It hides your default login in {phrases.place(hidden.path)}, which is untouched.")
    if name in VERBS or name in SPELLINGS:
        output.warn(f"'{name}' is also a command or an engine, so name this tank in full: {tank.key}.")
    output.write(how_to_sign_in(tank))
