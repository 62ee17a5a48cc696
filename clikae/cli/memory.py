from __future__ import annotations

import click

from clikae.adapters.registry import ENGINES, USUAL, engine_named
from clikae.cli import output, prompts
from clikae.cli.parsing import json_option, spelt_out, yes_option
from clikae.cli.request import open_fleet, this_context
from clikae.model.formatting import count, place
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.sharing import groups, merging
from clikae.sharing import memory as memories
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.store.transaction import perform
from clikae.system import files
from clikae.system.changes import Changes
from clikae.text.errors import ClikaeError


@click.group(invoke_without_command=True)
@click.pass_context
def memory(context: click.Context) -> None:
    """Let tanks of any engines share one long-term memory. `clikae solo` takes a tank out again."""
    if context.invoked_subcommand is None:
        context.invoke(status)


@memory.command()
@click.argument("group")
@click.argument("words", nargs=-1, metavar="[ENGINE [TANK]]")
@yes_option
@click.option("--no-merge", is_flag=True, help="Leave the tank's own memory out of the group's.")
def share(group: str, words: tuple[str, ...], yes: bool, no_merge: bool) -> None:
    """Put a tank in a memory group, which is made if need be. ENGINE is claude unless named."""
    fleet, (engine, name) = open_fleet(), spelt_out(words)
    join(fleet, fleet.get(engine, name) if engine and name else _usual(fleet, engine or USUAL), group, yes, no_merge)


def _usual(fleet: Fleet, word: str) -> Tank:
    engine = engine_named(word)
    if (
        tank := fleet.pinned(engine)
        or bindings.first_at(fleet, this_context().cwd, engine.name)
        or fleet.only(engine.name)
    ):
        return tank
    raise ClikaeError(f"Which {engine.name} tank is not clear", f"Name it: `clikae memory share GROUP {word} TANK`.")


def join(fleet: Fleet, tank: Tank, group: str, yes: bool = False, no_merge: bool = False) -> None:
    memories.check_can_join(fleet, tank, group)
    folder, before = groups.folder_of(fleet.store, group), groups.group_of(fleet.store, tank)
    if before != group and (others := memories.other_accounts(fleet, tank, group)) and not yes:
        cause = f"{tank.key} ({account_of(tank).email}) would share its memory with {', '.join(others)}"
        if not prompts.confirm(f"{cause}. Go ahead?"):
            raise ClikaeError(cause, "If you mean it, add --yes, with --no-merge to keep its own memory out.")
    own = [] if no_merge else merging.own_memories(tank)
    if not (unmerged := merging.merge(Changes(), tank, own, folder)):
        own = []
    elif not yes and prompts.can_ask():
        own = own if prompts.confirm(f"Also copy its own memory, {count(unmerged, 'file')}, into the group?") else []
    elif not yes:  # as in the bash clikae, this directory's memory seeds an empty group
        is_empty = not (files.read_text(folder / memories.INDEX) or "").strip()
        own = merging.own_memories(tank, this_context().cwd or "/") if is_empty else []

    def plan(fleet: Fleet, changes: Changes) -> None:
        memories.join(fleet, changes, tank, group)
        merging.merge(changes, tank, own, folder)

    notes = perform(Fleet(this_context()), f"memory share {group}", plan)
    left = f", and has left '{before}'" if before not in (None, group) else ""
    output.done(f"{tank.key} shares the memory '{group}', in {place(folder)}{left}.")
    if unmerged:
        rest = merging.merge(Changes(), tank, merging.own_memories(tank), folder)
        output.write("Its own memory stays where it is, " + ("and --yes merges it." if rest else "and is merged."))
    if ENGINES[tank.engine].setup.memory_note(tank) is None:
        output.write(
            f"This holds when clikae starts {tank.engine}. Under an alias or `clikae env`, it has its own memory."
        )
    if not account_of(tank).email and len(groups.members(fleet.store, group)) > 1:
        output.warn("Its account is not known yet. Whoever signs in to it will see this memory.")
    output.warn(*notes)


@memory.command()
@click.argument("words", nargs=-1, metavar="[ENGINE [TANK]]")
@json_option
def status(words: tuple[str, ...] = (), as_json: bool = False) -> None:
    """Show each tank's group, and where the disk does not agree. With --json, ENGINE is claude unless named."""
    fleet, (engine, name) = open_fleet(), spelt_out(words)
    tanks = fleet.ai_tanks
    if engine or as_json:
        engine = engine_named(engine or USUAL).name
        ENGINES[engine].require_ai()
        tanks = [fleet.get(engine, name)] if name else sorted(fleet.of(engine))
    rows = [_row(fleet, tank) for tank in tanks]
    if as_json:
        output.as_json(rows)
        return
    lines = [
        (
            tank.key,
            row["group"] or ("solo" if tank.solo else "-"),
            row["account"] or "-",
            (row["fault"] or "", output.YELLOW),
        )
        for tank, row in zip(tanks, rows, strict=True)
    ]
    output.table(("TANK", "GROUP", "ACCOUNT", ""), lines)


def _row(fleet: Fleet, tank: Tank) -> Record:
    group = groups.group_of(fleet.store, tank)
    return {
        "cli": ENGINES[tank.engine].folder,
        "tank": tank.name,
        "group": group,
        "account": account_of(tank).email,
        "solo": tank.solo,
        "inconsistent": tank.solo and group is not None,
        "dispatchable": not tank.solo,
        "fault": memories.wiring_fault(fleet, tank, group),
    }


@memory.command(hidden=True, context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1)
def isolate(words: tuple[str, ...]) -> None:
    raise ClikaeError("`memory isolate` is retired", "Use `clikae solo ENGINE TANK`.")
