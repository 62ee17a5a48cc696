"""`share` and `unshare`: the parts of a set-up, within one engine."""

from __future__ import annotations

import click

from clikae.adapters.registry import ENGINES, USUAL, engine_named
from clikae.cli import output, tables
from clikae.cli.parsing import json_option, spelt_out
from clikae.cli.request import open_fleet
from clikae.model.formatting import count
from clikae.model.json_access import Record, record_at
from clikae.model.setup import ITEMS
from clikae.model.tank import Tank
from clikae.sharing import groups, items, ledger, mcp, sync
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, UnreadableError

_ITEM = click.Choice(ITEMS, case_sensitive=False)


@click.command()
@click.argument("item", type=_ITEM, required=False, metavar="[ITEM]")
@click.argument("words", nargs=-1, metavar="[ENGINE [TANK]]")
@json_option
def share(item: str | None, words: tuple[str, ...], as_json: bool) -> None:
    """Give an engine's other tanks an item from one tank. With no ITEM, show who has what.

    ITEM is instructions, skills, commands, agents, plugins or settings. ENGINE is claude, and TANK the default login,
    unless named. What a tank has of its own stays, and nothing that holds or replaces a login is shared.
    """
    fleet, (engine, name) = open_fleet(), spelt_out(words)
    if item is None:
        _show(fleet, as_json)
        return
    if as_json:
        raise ClikaeError("--json is for the table", "Leave out either it or the item.")
    engine = engine_named(engine or USUAL).name
    default = next((tank.name for tank in fleet.of(engine) if tank.is_default or tank.name == "default"), None)
    if not (name := name or default):
        raise ClikaeError(
            f"{engine} has no default login to share from", f"Name a tank: `clikae share {item} {engine} TANK`."
        )
    results = sync.share(fleet, source := fleet.get(engine, name), item)
    reached = [one for one in results if not one.problems]
    output.done(f"{source.key} shares its {item} with {count(len(reached), 'tank')}, and with new ones.")
    output.table(
        (),
        [(one.tank.key, ("; ".join(dict.fromkeys(one.remarks.get(item, []))), output.DIM)) for one in reached],
        indent="  ",
    )
    output.warn(*(message for one in results for message in one.messages))


@click.command()
@click.argument("item", type=_ITEM, metavar="ITEM")
@click.argument("engine", default=USUAL)
def unshare(item: str, engine: str) -> None:
    """Stop sharing an item, and take it away from the tanks that were given it. What they have edited stays."""
    results = sync.unshare(open_fleet(), engine := engine_named(engine).name, item)
    output.done(f"{engine} tanks no longer share {item}.")
    output.warn(*(f"{one.tank.key}: {remark}." for one in results for remark in one.remarks.get(item, [])))
    output.warn(*(message for one in results for message in one.messages))


def _show(fleet: Fleet, as_json: bool) -> None:
    rows = [_row(fleet, tank) for tank in fleet.ai_tanks]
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
                ("solo" * row["solo"], output.DIM),
            )
            for row in rows
        )
        output.table(("TANK", *(name.upper() for name in columns), ""), lines)


def _cell(value: str | list[str] | None) -> output.Cell:
    return (value if isinstance(value, str) else str(len(value)), output.GREEN) if value else ("-", output.DIM)


def _row(fleet: Fleet, tank: Tank) -> Record:
    sources, received = sync.sources(fleet, tank.engine), ledger.load(fleet.store, tank, ledger.RECEIVED)
    own: Record = {}
    try:
        own = mcp.servers_of(tank)
    except UnreadableError as error:
        output.warn(str(error))

    def state(item: str) -> str | None:
        if sources.get(item) == tank:
            return "source"
        known = ENGINES[tank.engine].setup.shareables().get(item)
        given = record_at(received, item)
        arrived = known and item in sources and given.get("shared") and items.is_there(known, tank, given)
        return "shared" if arrived or sync.has_link_from_init(tank, item) else None

    servers = [one.name for one in mcp.shared(fleet.store) if one.name in own]
    facts = {"engine": tank.engine, "tank": tank.name, "solo": tank.solo, "memory": groups.group_of(fleet.store, tank)}
    return facts | {"mcp": servers} | {item: state(item) for item in ITEMS}
