from __future__ import annotations

import click

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES, engine_named
from clikae.cli import output, tables
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.model import formatting
from clikae.model.json_access import Record
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of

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
    """Show which tank this shell points each engine at, and the last carries."""
    fleet = open_fleet()
    if engine:
        rows = [_row(fleet, engine_named(engine))]
    else:
        rows = [_row(fleet, one) for one in ENGINES.values() if fleet.of(one.name)]
        rows += [_shape(name, "noadapter") for name in fleet.unknown_engines()]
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
    if history := fleet.store.history(5):
        output.write(("\nRecent carries", output.BOLD))
        for line in history:
            output.write("  ", line)


def _shape(engine: str, state: str) -> Record:
    return {"cli": engine, "state": state} | dict.fromkeys(("profile", "account", "envVar", "envValue"))


def _row(fleet: Fleet, engine: Engine) -> Record:
    value, tank = fleet.pointer(engine), fleet.pinned(engine)
    if engine.variable:
        state = "active" if tank else "external" if value else "default"
    else:
        state = "global" if engine.machine_wide else "flag"
    in_use = next((one for one in fleet.of(engine.name) if one.is_default), None) if state == "default" else tank
    return _shape(engine.name, state) | {
        "profile": tank and tank.name,
        "account": in_use and account_of(in_use).email,
        "envVar": engine.variable,
        "envValue": value,
    }
