"""`clikae usage`."""

from __future__ import annotations

from datetime import date, timedelta
from typing import TYPE_CHECKING

import click

from clikae.cli import output
from clikae.cli.parsing import hosts_option, json_option, project_option
from clikae.cli.request import open_fleet
from clikae.ops import usage as usage_op
from clikae.ops.usage import Report, UsageRequest
from clikae.text.errors import CodedError
from clikae.usage.report import GROUPINGS

if TYPE_CHECKING:
    from clikae.ops.usage_windows import WindowsReport

_DAYS_SHOWN = 30


@click.command()
@click.option(
    "--by",
    multiple=True,
    metavar="WHAT",
    help=f"Group by {', '.join(GROUPINGS)}. It may be repeated [default: day].",
)
@click.option(
    "--since",
    metavar="WHEN",
    help="From then: 12h, 3d, 2w, today, a month such as 2026-11, or a date.",
)
@click.option("--until", metavar="WHEN", help="Up to then. A day or a month is included whole.")
@click.option("--tank", metavar="TANK", help="Only what this tank paid for: NAME, or ENGINE/NAME.")
@click.option("--engine", metavar="ENGINE", help="Only this engine's.")
@project_option
@click.option(
    "--window",
    is_flag=True,
    help="Show which sessions spent each tank's current 5-hour and weekly windows.",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@hosts_option
@json_option
def usage(
    by: tuple[str, ...],
    since: str | None,
    until: str | None,
    tank: str | None,
    engine: str | None,
    project: str | None,
    window: bool,
    as_csv: bool,
    hosts: bool,
    as_json: bool,
) -> None:
    """Show where the tokens went, and what they would have cost at API prices.

    Each response counts once, on the tank that paid for it, and stays counted after its session is
    deleted. Unless you give a time, the table has the last 30 days, and --json and --csv have all.
    """
    if as_csv and as_json:
        raise CodedError("csv_and_json")
    if hosts and window:
        raise CodedError("flag_not_for_hosts", flag="--window")
    fleet = open_fleet()
    is_recent = not (as_json or as_csv or window) and since is None and until is None
    if is_recent:
        since = str(date.today() - timedelta(_DAYS_SHOWN - 1))
    request = UsageRequest(by, since, until, tank, engine, project)
    found: Report | WindowsReport
    if window:
        from clikae.ops.usage_windows import windows

        found = windows(fleet, request)
    elif hosts:
        from clikae.ops import host_usage

        found = host_usage.report(fleet, request)
    else:
        found = usage_op.report(fleet, request)
    if as_json:
        output.as_json(found.as_json())
        return
    from clikae.cli import usage_tables

    if as_csv:
        usage_tables.csv(found)
    elif isinstance(found, Report):
        usage_tables.table(found, days=_DAYS_SHOWN if is_recent else None)
    else:
        usage_tables.windows(found)
