"""`alias` and `app`: starting a tank without typing clikae."""

from __future__ import annotations

import click

from clikae.cli import output, paths
from clikae.cli.request import open_fleet, this_context
from clikae.model.formatting import place
from clikae.store.fleet import Fleet
from clikae.store.transaction import perform
from clikae.tanks import aliases, launchers
from clikae.text.errors import ClikaeError


@click.command()
@click.argument("engine")
@click.argument("tank_name", metavar="TANK")
@click.option("--name", help="The alias's name, in place of ENGINE-TANK.")
def alias(engine: str, tank_name: str, name: str | None) -> None:
    """Add a shell alias that runs the engine on a tank.

    An alias that the tank already has keeps its flags. The start-up file is backed up first.
    """
    tank, written = open_fleet().get(engine, tank_name), []
    notes = perform(
        Fleet(this_context()), f"alias {tank.key}", lambda _, changes: written.append(aliases.put(changes, tank, name))
    )
    output.done(f"The alias {written[0][0]} is in {place(written[0][1])}, for new shells.")
    output.warn(*notes)


@click.command()
@click.argument("words", nargs=-1, metavar="[ENGINE TANK]")
@click.option("--board", is_flag=True, help="Open the board, not a tank.")
@click.option(
    "-t", "--terminal", type=click.Choice(list(launchers.TERMINALS), case_sensitive=False), help="On macOS, open this."
)
@click.option("-f", "--force", is_flag=True, help="Replace a launcher that is there.")
@click.option("-o", "--out", type=click.Path(), metavar="DIR", help="Put it in this folder.")
def app(words: tuple[str, ...], board: bool, terminal: str | None, force: bool, out: str | None) -> None:
    """Make a launcher that opens a tank in a terminal: an app on macOS, a desktop entry on Linux."""
    if len(words) != (0 if board else 2):
        raise ClikaeError("app needs either an engine and a tank, or --board", "See `clikae help app`.")
    if terminal and not launchers.makes_apps():
        raise ClikaeError("--terminal is for macOS: here the desktop chooses the terminal", "Leave it out.")
    tank = None if board else open_fleet().get(*words)
    folder = paths.for_output(Fleet(this_context()), out) if out else launchers.usual_folder()
    paths.for_output(Fleet(this_context()), launchers.path_of(tank, folder))
    opens = terminal or launchers.preferred_terminal(this_context())
    perform(
        Fleet(this_context()), "app", lambda fleet, changes: launchers.plan(fleet, changes, tank, folder, opens, force)
    )
    output.done(f"Made {place(launchers.path_of(tank, folder))}.")
