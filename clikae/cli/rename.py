"""`clikae rename`."""

from __future__ import annotations

import click

from clikae.cli import output, prompts
from clikae.cli.init import warn_if_ambiguous
from clikae.cli.parsing import force_option, json_option
from clikae.cli.request import open_fleet
from clikae.model.formatting import place
from clikae.ops import tanks
from clikae.system import files
from clikae.text.message import Message


@click.command()
@click.argument("engine")
@click.argument("old")
@click.argument("new")
@force_option
@json_option
def rename(engine: str, old: str, new: str, force: bool, as_json: bool) -> None:
    """Rename a tank.

    Its login, sessions, place in the burn order, solo mark, shared memory, readings, alias and
    launcher go with it.
    """
    fleet = open_fleet()
    tank = fleet.get(engine, old)
    renaming = tanks.propose_rename(fleet, tank, new)
    output.warn(*renaming.warnings)
    question = Message("ask_rename", tank=tank.key, engine=tank.engine, new=new)
    if not force and not prompts.goes_ahead(question, as_json=as_json):
        return
    renamed = tanks.apply_rename(fleet, renaming)
    output.done(Message("tank_renamed", tank=tank.key, new=renamed.tank.key), to_stderr=as_json)
    if tank.in_store and not files.exists(tank.path):
        say = output.err if as_json else output.write
        say(Message("old_folder_gone", old=place(tank.path), new=place(renamed.tank.path)))
    warn_if_ambiguous(renamed.tank)
    output.warn(*(note for note in renamed.notes if note not in renaming.warnings))
    if as_json:
        output.as_json(renamed.as_json())
