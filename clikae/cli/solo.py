"""`clikae solo`."""

from __future__ import annotations

import click

from clikae.cli import output
from clikae.cli.request import open_fleet
from clikae.ops import tanks
from clikae.text.errors import CodedError
from clikae.text.message import Message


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
        output.table((), rows or [(Message("no_solo_tanks"),)])
        return
    if len(words) < 2:
        raise CodedError("solo_usage")
    if off and words[2:]:
        raise CodedError("off_takes_no_reason")
    tank = fleet.get(*words[:2])
    news = tanks.set_solo(fleet, tank, None if off else " ".join(words[2:]))
    output.done(
        Message("now_in_fleet", tank=tank.key) if off else Message("now_solo", tank=tank.key)
    )
    output.warn(*news)
