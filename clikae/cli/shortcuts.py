"""`alias` and `app`: starting a tank without typing clikae."""

from __future__ import annotations

import click

from clikae.cli import output
from clikae.cli.request import open_fleet
from clikae.model.formatting import place
from clikae.ops import shortcuts
from clikae.tanks import launchers
from clikae.text.errors import CodedError
from clikae.text.message import Message


@click.command()
@click.argument("engine")
@click.argument("tank_name", metavar="TANK")
@click.option("--name", help="The alias's name, in place of ENGINE-TANK.")
def alias(engine: str, tank_name: str, name: str | None) -> None:
    """Add a shell alias that runs the engine on a tank.

    An alias that the tank already has keeps its flags. The start-up file is backed up first.
    """
    fleet = open_fleet()
    added = shortcuts.add_alias(fleet, fleet.get(engine, tank_name), name)
    output.done(Message("alias_written", name=added.name, path=place(added.file)))
    output.warn(*added.notes)


@click.command()
@click.argument("words", nargs=-1, metavar="[ENGINE TANK]")
@click.option("--board", is_flag=True, help="Open the board, not a tank.")
@click.option(
    "-t",
    "--terminal",
    type=click.Choice(list(launchers.TERMINALS), case_sensitive=False),
    help="On macOS, open this.",
)
@click.option("-f", "--force", is_flag=True, help="Replace a launcher that is there.")
@click.option("-o", "--out", type=click.Path(), metavar="DIR", help="Put it in this folder.")
def app(
    words: tuple[str, ...], board: bool, terminal: str | None, force: bool, out: str | None
) -> None:
    """Make a launcher that opens a tank in a terminal: an app on macOS, a desktop entry on
    Linux.
    """
    if len(words) != (0 if board else 2):
        raise CodedError("app_usage")
    fleet = open_fleet()
    tank = None if board else fleet.get(*words)
    path = shortcuts.add_launcher(fleet, tank, terminal=terminal, folder=out, force=force)
    output.done(Message("launcher_made", path=place(path)))
