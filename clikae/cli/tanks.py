"""`clikae tanks`."""

from __future__ import annotations

import click

from clikae.adapters.registry import ENGINES
from clikae.cli import output, tables
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.model import formatting, json_output
from clikae.store.logins import account_of


@click.command()
@click.option("-p", "--paths", is_flag=True, help="Show each tank's folder.")
@json_option
def tanks(paths: bool, as_json: bool) -> None:
    """List the tanks, by engine and name."""
    found = open_fleet().by_name
    if as_json:
        output.as_json([json_output.tank_json(tank, account_of(tank)) for tank in found])
    elif not found:
        output.write(tables.NO_TANKS)
    else:
        columns = 4 if paths else 3
        rows = [
            (t.engine, t.name, account_of(t).email or "-", str(t.path))[:columns] for t in found
        ]
        output.table(("ENGINE", "TANK", "ACCOUNT", "PATH")[:columns], rows)
        for engine in sorted({tank.engine for tank in found if ENGINES[tank.engine].machine_wide}):
            output.write((f"\n{engine} has {formatting.MACHINE_WIDE}.", output.DIM))
