"""`clikae fuel`."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import click

from clikae.cli import output
from clikae.cli.parsing import Number, hosts_option, json_option
from clikae.cli.request import open_fleet
from clikae.ops import fuel as fuel_op
from clikae.ops.fuel import Standing
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message


@click.command()
@click.argument("words", nargs=-1, metavar="[ENGINE] [TANK]")
@click.option("--why", is_flag=True, help="Say why each tank is next, or is not.")
@click.option("--check", is_flag=True, help="Print no table, and exit 1 if there is no fuel.")
@click.option(
    "--refresh", is_flag=True, help="First ask the engines themselves. No model is called."
)
@click.option(
    "--timeout", type=Number(0.1, 600), metavar="SECS", help="How long each may take [default: 20]."
)
@hosts_option
@json_option
def fuel(
    words: tuple[str, ...],
    why: bool,
    check: bool,
    refresh: bool,
    timeout: float | None,
    hosts: bool,
    as_json: bool,
) -> None:
    """Show how much quota each tank has, in burn order, and which of each engine is next.

    A reading is what the engine itself recorded or reported, and comes with its age and source.
    """
    if len(words) > 2:
        raise CodedError("unexpected_word", word=words[2])
    if hosts and (words or check or refresh):
        raise CodedError("fuel_hosts_stands_alone")
    fleet = open_fleet()
    tanks = fuel_op.named(fleet, words) if words else fleet.ai_tanks
    if refresh:
        from clikae.launch import refresh as engines

        for failure in engines.refresh(fleet, tanks, timeout or engines.TIMEOUT_SECONDS):
            output.warn(failure)
    elif timeout:
        raise CodedError("timeout_without_refresh")
    if hosts:
        _show_hosts(fleet, why=why, as_json=as_json)
        return
    standings = [row for row in fuel_op.standings(fleet) if row.reading.tank in tanks]
    readings = [standing.reading for standing in standings]
    if as_json:
        output.as_json([standing.as_json() for standing in standings])
    elif why and standings:
        _show_why(standings)
    elif not check:
        from clikae.cli import tables

        tables.fuel(readings, next_tanks=[row.reading.tank for row in standings if row.is_next])
        if sys.stdout.isatty() and any(reading.state == "dry" for reading in readings):
            output.write((Message("see_what_spent_it"), output.DIM))
    if check:
        fuel_op.require_fuel(fleet, words, readings)


def _show_hosts(fleet: Fleet, *, why: bool, as_json: bool) -> None:
    from clikae.cli import tables
    from clikae.ops import host_listings

    found = host_listings.fuel(fleet)
    if as_json:
        output.as_json([standing.as_json() | {"host": host} for host, standing in found])
        return
    standings = [_named_with_host(standing, host) for host, standing in found]
    if why:
        _show_why(standings)
    else:
        next_tanks = [one.reading.tank for one in standings if one.is_next]
        tables.fuel([one.reading for one in standings], next_tanks=next_tanks)


def _named_with_host(standing: Standing, host: str | None) -> Standing:
    """So that its tank is written as `clikae to` takes it: ENGINE/TANK@HOST."""
    tank = standing.reading.tank
    tank = tank._replace(name=f"{tank.name}@{host}") if host else tank
    return standing._replace(reading=standing.reading._replace(tank=tank))


def _show_why(standings: Sequence[Standing]) -> None:
    rows = [
        (
            standing.reading.tank.key,
            ("next" if standing.is_next else "", output.GREEN),
            standing.why,
        )
        for standing in standings
    ]
    output.table((), rows)
