from __future__ import annotations

import click

from clikae.cli import output
from clikae.cli.request import open_fleet
from clikae.ops import tanks
from clikae.text.errors import ClikaeError


@click.command()
@click.argument("words", nargs=-1, metavar="[ENGINE TANK [REASON]...]")
@click.option("--off", is_flag=True, help="Put the tank back in the fleet.")
def solo(words: tuple[str, ...], off: bool) -> None:
    """Take a tank out of the fleet. With no tank, list the solo ones.

    A solo tank shares nothing. Nothing is carried to it, and its work never moves by itself.
    """
    fleet = open_fleet()
    if not words and not off:
        rows = [(tank.key, tank.solo_reason or "") for tank in fleet.by_name if tank.solo]
        output.table((), rows or [("No tank is solo.",)])
        return
    if len(words) < 2:
        raise ClikaeError("solo needs an engine and a tank", "See `clikae help solo`.")
    if off and words[2:]:
        raise ClikaeError("--off takes no reason", "Leave one of them out.")
    tank = fleet.get(*words[:2])
    news = tanks.set_solo(fleet, tank, None if off else " ".join(words[2:]))
    output.done(f"{tank.key} is in the fleet." if off else f"{tank.key} is solo.")
    output.warn(*news)
