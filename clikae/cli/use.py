"""`clikae use`."""

from __future__ import annotations

import click

from clikae.cli import output, tables
from clikae.cli.parsing import engine_and_tank, json_option
from clikae.cli.request import open_fleet
from clikae.model.json_access import Record
from clikae.ops import use as use_op
from clikae.tanks import shell_integration
from clikae.text.errors import CodedError
from clikae.text.message import Message


@click.command()
@click.argument("words", nargs=-1, metavar="[ENGINE [TANK]]")
@click.option("--best", is_flag=True, help="Start on the best tank by fuel, each time.")
@click.option("--off", is_flag=True, help="Go back to the default login.")
@json_option
def use(words: tuple[str, ...], best: bool, off: bool, as_json: bool) -> None:
    """Set the tank that an engine starts on, in every shell. With no TANK, show it.

    A shell's pin and a directory's binding come first. With no ENGINE, --best and --off apply to
    all.
    """
    fleet = open_fleet()
    if len(words) == 1 and not fleet.engine_meant_by(words[0]):
        words = (fleet.named(words[0]).key,)
    engine_word, name = engine_and_tank(words)
    engines = use_op.engines_for(engine_word)
    if bool(name) + best + off > 1:
        raise CodedError("use_conflict")
    if name == "best" and not any(tank.name == name for tank in fleet.of(engines[0].name)):
        raise CodedError("best_is_a_flag", engine=engines[0].name)
    if name:
        use_op.use_tank(fleet, fleet.get(engines[0].name, name))
    elif best:
        use_op.use_best(fleet, engines)
    elif off:
        use_op.use_none(fleet, engines)
    fleet = fleet.reloaded()
    rows = [
        use_op.status_json(fleet, engine)
        for engine in engines
        if engine_word or fleet.of(engine.name)
    ]
    if as_json:
        output.as_json(rows)
    elif rows:
        output.table(("ENGINE", "SET TO", "STARTS HERE ON"), map(_cells, rows))
        if (name or best) and not shell_integration.is_set_up(fleet.store):
            output.write(Message("needs_integration"))
    else:
        output.write(tables.NO_TANKS)


def _cells(row: Record) -> tuple[str, str, str]:
    setting = row["tank"] or ("the best" if row["best"] else "-")
    start = f"{row['starts_on']} ({row['why']})" if row["starts_on"] else "no tank"
    return row["engine"], setting, start
