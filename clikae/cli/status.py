"""`clikae status`."""

from __future__ import annotations

from collections.abc import Sequence

import click

from clikae.adapters.registry import engine_named, plain_engines
from clikae.cli import output, tables
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.model import formatting
from clikae.ops import use
from clikae.ops.status import status_json
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.tanks import shell_integration
from clikae.text.message import Message

_MEANINGS = {
    "active": "{envVar} is set",
    "default": "{envVar} is unset, so the engine uses its own login",
    "external": "{envVar} points at {envValue}, which is no tank",
    "flag": "chosen by a flag, one launch at a time",
    "global": formatting.MACHINE_WIDE,
    "noadapter": "clikae does not know this engine",
}


@click.command()
@click.argument("engine", required=False)
@json_option
def status(engine: str | None, as_json: bool) -> None:
    """Show which tank this shell points each engine at, the bindings, and the last carries."""
    fleet = open_fleet()
    rows = status_json(fleet, engine_named(engine) if engine else None)
    if as_json:
        output.as_json(rows)
        return
    if not rows:
        output.write(tables.NO_TANKS)
        return
    lines = [
        (
            row["cli"],
            row["state"],
            row["profile"] or "-",
            row["account"] or "-",
            (_MEANINGS[row["state"]].format(**row), output.DIM),
        )
        for row in rows
    ]
    output.table(("ENGINE", "STATE", "TANK", "ACCOUNT", ""), lines)
    _show_plain_commands(fleet, [row["cli"] for row in rows])
    _show_bindings(fleet)
    history = fleet.store.history(5)
    if history:
        output.write(("\nRecent carries", output.BOLD))
        for line in history:
            output.write("  ", line)


def _show_bindings(fleet: Fleet) -> None:
    if fleet.settings.bindings:
        output.write(("\nBindings", output.BOLD))
        output.table((), tables.binding_rows(fleet), indent="  ")
    here = bindings.keys_at(fleet, fleet.context.cwd)
    if here:
        output.write("  ", Message("bound_here", tanks=", ".join(here)))


def _show_plain_commands(fleet: Fleet, names: Sequence[str]) -> None:
    """With the shell integration, an unset variable no longer means the default login."""
    if not (fleet.settings.used or shell_integration.is_set_up(fleet.store)):
        return
    rows = [use.status_json(fleet, engine) for engine in plain_engines() if engine.name in names]
    starts = [(row["engine"], f"{row['starts_on']} ({row['why']})") for row in rows if row["why"]]
    if starts:
        output.write(("\nThrough clikae, here", output.BOLD))
        output.table((), starts, indent="  ")
