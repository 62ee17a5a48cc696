"""`share` and `unshare`: the parts of a set-up, within one engine."""

from __future__ import annotations

import click

from clikae.adapters.registry import USUAL, engine_named
from clikae.cli import output, prompts, tables
from clikae.cli.bound_sharing import decider
from clikae.cli.parsing import engine_and_tank, json_option, yes_option
from clikae.cli.request import open_fleet
from clikae.model.formatting import count
from clikae.model.setup import ITEMS
from clikae.ops import share as share_op
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message

_ITEM = click.Choice(ITEMS, case_sensitive=False)


@click.command()
@click.argument("item", type=_ITEM, required=False, metavar="[ITEM]")
@click.argument("words", nargs=-1, metavar="[ENGINE [TANK]]")
@yes_option
@json_option
def share(item: str | None, words: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Give an engine's other tanks an item from one tank. With no ITEM, show who has what.

    ITEM is instructions, skills, commands, agents, plugins or settings. ENGINE is claude, and TANK
    the default login, unless named. What a tank has of its own stays, and nothing that holds or
    replaces a login is shared. A bound tank is given it only if you say yes.
    """
    fleet = open_fleet()
    if item is None:
        _show(fleet, as_json)
        return
    if as_json:
        raise CodedError("share_json_conflict")
    engine, name = engine_and_tank(words)
    source = share_op.find_source(fleet, engine_named(engine or USUAL).name, name, item)
    consents = prompts.consents_to_share(share_op.consents_needed(fleet, source, item), yes=yes)
    results = share_op.share(
        fleet, source, item, consents, decider(f"{source.key}'s {item}", yes=yes)
    )
    reached = [synced for synced in results if not synced.problems]
    output.done(
        Message("item_shared", source=source.key, item=item, tanks=count(len(reached), "tank"))
    )
    rows = []
    for synced in reached:
        remarks = dict.fromkeys(synced.remarks.get(item, []))
        rows.append((synced.tank.key, ("; ".join(remarks), output.DIM)))
    output.table((), rows, indent="  ")
    output.warn(*(message for synced in results for message in synced.messages))


@click.command()
@click.argument("item", type=_ITEM, metavar="ITEM")
@click.argument("engine", default=USUAL)
def unshare(item: str, engine: str) -> None:
    """Stop sharing an item, and take it away from the tanks that were given it.

    What they have edited stays.
    """
    engine = engine_named(engine).name
    results = share_op.unshare(open_fleet(), engine, item)
    output.done(Message("item_unshared", engine=engine, item=item))
    output.warn(
        *(
            f"{result.tank.key}: {remark}."
            for result in results
            for remark in result.remarks.get(item, [])
        )
    )
    output.warn(*(message for result in results for message in result.messages))


def _show(fleet: Fleet, as_json: bool) -> None:
    rows = [share_op.status_json(fleet, tank) for tank in fleet.ai_tanks]
    if as_json:
        output.as_json(rows)
    elif not rows:
        output.write(tables.NO_TANKS)
    else:
        columns = ("memory", "mcp", *ITEMS)
        lines = (
            (
                f"{row['engine']}/{row['tank']}",
                *(_cell(row[name]) for name in columns),
                ("solo" if row["solo"] else "", output.DIM),
            )
            for row in rows
        )
        output.table(("TANK", *(name.upper() for name in columns), ""), lines)


def _cell(value: str | list[str] | None) -> output.Cell:
    return (
        (value if isinstance(value, str) else str(len(value)), output.GREEN)
        if value
        else ("-", output.DIM)
    )
