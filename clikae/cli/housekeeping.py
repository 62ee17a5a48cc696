"""`rename` and `remove`. Each is planned once before its question, so that a yes is not followed by a refusal."""

from __future__ import annotations

import click

from clikae.adapters.registry import engine_named
from clikae.cli import output, prompts
from clikae.cli.init import warn_if_ambiguous
from clikae.cli.parsing import force_option
from clikae.cli.request import open_fleet
from clikae.model.formatting import place
from clikae.store.store import is_name
from clikae.system import files
from clikae.system.changes import Changes
from clikae.tanks import remove as removing
from clikae.tanks import rename as renaming
from clikae.tanks.create import stored_tank
from clikae.text.errors import ClikaeError


@click.command()
@click.argument("engine")
@click.argument("old")
@click.argument("new")
@force_option
def rename(engine: str, old: str, new: str, force: bool) -> None:
    """Rename a tank.

    Its login, sessions, place in the burn order, solo mark, shared memory, readings, alias and launcher go with it.
    """
    fleet = open_fleet()
    tank = fleet.get(engine, old)
    warnings = renaming.check(fleet, tank, new)
    output.warn(*warnings)
    if not force and not prompts.goes_ahead(f"Rename {tank.key} to {tank.engine}/{new}?"):
        return
    notes = renaming.rename(fleet, tank, new)
    output.done(f"Renamed {tank.key} to {tank.engine}/{new}. Shells that are open still have the old aliases.")
    if tank.in_store and not files.exists(tank.path):
        now = place(renaming.renamed(fleet, tank, new).path)
        output.write(f"{place(tank.path)} no longer exists. A script or an .envrc that names it must now name {now}.")
    warn_if_ambiguous(tank._replace(name=new))
    output.warn(*(note for note in notes if note not in warnings))


@click.command()
@click.argument("engine")
@click.argument("name", metavar="TANK")
@force_option
@click.option("--keep-data", is_flag=True, help="Remove only the alias and the launcher.")
def remove(engine: str, name: str, force: bool, keep_data: bool) -> None:
    """Move a tank to the trash, and remove every entry about it.

    A folder that was adopted in place is only forgotten.
    """
    fleet, changes, engine_known = open_fleet(), Changes(), engine_named(engine)
    try:
        tank = fleet.get(engine, name)
    except ClikaeError as unknown:
        if not is_name(name):
            raise
        tank = stored_tank(fleet.store, engine_known, name)
        removing.plan(fleet, changes, tank, keep_data)
        if not changes.steps():
            output.warn(f"{unknown.cause}, so there is nothing to remove.")
            return
        question, outcome = f"{tank.key} is gone. Remove what it left behind?", f"Removed what {tank.key} left behind."
    else:
        removing.plan(fleet, changes, tank, keep_data)
        consequence = "Its alias and launcher go. The tank stays." if keep_data else removing.consequence(fleet, tank)
        question = f"Remove {tank.key}? {consequence}"
        outcome = f"Removed the alias and launcher of {tank.key}." if keep_data else removing.outcome(fleet, tank)
    output.warn(*changes.notes)
    if force or prompts.goes_ahead(question):
        notes = removing.remove(fleet, tank, keep_data)
        output.done(outcome)
        output.warn(*(note for note in notes if note not in changes.notes))
