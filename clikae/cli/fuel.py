"""`clikae fuel`."""

from __future__ import annotations

import click

from clikae.cli import output
from clikae.cli.parsing import Number, json_option
from clikae.cli.request import open_fleet
from clikae.fuel.read import read_fuel
from clikae.model import json_output
from clikae.text.errors import CodedError


@click.command()
@click.option(
    "--refresh", is_flag=True, help="First ask the engines themselves. No model is called."
)
@click.option(
    "--timeout", type=Number(0.1, 600), metavar="SECS", help="How long each may take [default: 20]."
)
@json_option
def fuel(refresh: bool, timeout: float | None, as_json: bool) -> None:
    """Show how much quota each tank has, in burn order.

    A reading is what the engine itself recorded or reported, and comes with its age and source.
    """
    fleet = open_fleet()
    if refresh:
        from clikae.launch import refresh as engines

        for failure in engines.refresh(fleet, fleet.ai_tanks, timeout or engines.TIMEOUT_SECONDS):
            output.warn(failure)
    elif timeout:
        raise CodedError("timeout_without_refresh")
    readings = read_fuel(fleet)
    if as_json:
        output.as_json([json_output.reading_json(reading) for reading in readings])
    else:
        from clikae.cli import tables

        tables.fuel(readings)
