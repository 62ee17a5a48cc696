from __future__ import annotations

import click

from clikae.adapters.registry import SPELLINGS, engine_named
from clikae.cli import asking, output
from clikae.cli.verbs import VERBS
from clikae.fleet.tanks import Fleet
from clikae.lifecycle import aliases, takeover
from clikae.lifecycle.init import check_name, create_tank, how_to_sign_in
from clikae.model import phrases
from clikae.model.tank import Tank
from clikae.system import files, shellrc


@click.command()
@click.argument("engine")
@click.argument("name", metavar="TANK")
@click.option("--alias", is_flag=True, help="Also add the shell alias ENGINE-TANK.")
@click.option("--from", "folder", type=click.Path(), metavar="DIR", help="Adopt this folder, where it is.")
@click.option("-y", "--yes", is_flag=True, help="For the first agy tank: agree to the takeover of ~/.gemini.")
def init(engine: str, name: str, alias: bool, folder: str | None, yes: bool) -> None:
    """Make a tank: an empty home for one login of one engine."""
    fleet, wanted = Fleet(), engine_named(engine)
    check_name(name)
    if takeover.is_due(fleet, wanted) and not yes:
        output.aside("\n".join(takeover.explanation(wanted)))
        if not asking.goes_ahead("Go ahead?", "--yes"):
            return
    tank, notes = create_tank(fleet.store, wanted, name, alias=alias, folder=folder)
    where = phrases.place(tank.path)
    if any(other.key == tank.key and other.in_store for other in fleet.tanks):
        output.done(f"{tank.key} is already there.")
    else:
        output.done(f"Made {tank.key} at {where}." if tank.in_store else f"Adopted {where}, in place, as {tank.key}.")
    if alias:
        rc = phrases.place(shellrc.rc_file())
        output.done(f"Added the alias {aliases.default_name(tank)} to {rc}, for new shells.")
    for hidden in fleet.of(tank.engine):
        if hidden.name == name and files.real(hidden.path) != files.real(tank.path):
            output.warn(f"It hides your default login in {phrases.place(hidden.path)}, which is untouched.")
    output.warn(*notes)
    warn_if_ambiguous(tank)
    if tank.in_store:
        output.write(how_to_sign_in(tank))


def warn_if_ambiguous(tank: Tank) -> None:
    if tank.name in VERBS or tank.name in SPELLINGS:
        output.warn(f"'{tank.name}' is also a command or an engine, so name this tank in full: {tank.key}.")
