"""`clikae remove`."""

from __future__ import annotations

import click

from clikae.adapters.registry import engine_named
from clikae.cli import output, prompts
from clikae.cli.parsing import force_option, json_option
from clikae.cli.request import open_fleet
from clikae.ops import tanks
from clikae.text.message import Message


@click.command()
@click.argument("engine")
@click.argument("name", metavar="TANK")
@force_option
@click.option("--keep-data", is_flag=True, help="Remove only the alias and the launcher.")
@json_option
def remove(engine: str, name: str, force: bool, keep_data: bool, as_json: bool) -> None:
    """Move a tank to the trash, and remove every entry about it.

    A folder that was adopted in place is only forgotten.
    """
    fleet = open_fleet()
    wanted = engine_named(engine)
    removal = tanks.propose_removal_by_name(fleet, wanted, name, keep_data=keep_data)
    if removal is None:
        output.warn(Message("nothing_to_remove", engine=wanted.name, name=name))
        if as_json:
            output.as_json(None)
        return
    output.warn(*removal.warnings)
    if removal.is_gone:
        question = Message("ask_remove_leftovers", tank=removal.tank.key)
    else:
        question = Message("ask_remove", tank=removal.tank.key, consequence=removal.consequence)
    if not force and not prompts.goes_ahead(question, as_json=as_json):
        return
    removed = tanks.apply_removal(fleet, removal)
    output.done(removal.outcome, to_stderr=as_json)
    output.warn(*(note for note in removed.notes if note not in removal.warnings))
    if as_json:
        output.as_json(removed.as_json())
