"""`clikae memory` and its subcommands."""

from __future__ import annotations

import click

from clikae.adapters.registry import ENGINES, USUAL, engine_named
from clikae.cli import output, prompts
from clikae.cli.parsing import engine_and_tank, json_option, yes_option
from clikae.cli.request import open_fleet
from clikae.model.consent import ConsentError
from clikae.model.formatting import count, place
from clikae.model.tank import Tank
from clikae.ops import memory as memory_op
from clikae.ops import which_tank
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError, with_next_step
from clikae.text.message import Message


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
    fleet = open_fleet()
    engine, name = engine_and_tank(words)
    tank = which_tank.require(fleet, engine_named(engine or USUAL).name, "memory", name)
    join_group(fleet, tank, group, yes=yes, no_merge=no_merge)


def join_group(
    fleet: Fleet, tank: Tank, group: str, *, yes: bool = False, no_merge: bool = False
) -> None:
    joining = memory_op.propose(fleet, tank, group)
    consents = prompts.consents_to_share(joining.consents, yes=yes)
    try:
        consents.require(joining.consents)  # before the question about merging
    except ConsentError as error:
        advice = Message("memory_consent_advice")
        raise with_next_step(error, advice) from None
    merge = "none" if no_merge else _what_to_merge(joining.unmerged, yes)
    notes = memory_op.apply(fleet, joining, consents, merge)

    if joining.leaves:
        output.done(
            Message(
                "memory_changed",
                tank=tank.key,
                group=group,
                path=place(joining.folder),
                old=joining.leaves,
            )
        )
    else:
        output.done(
            Message("memory_joined", tank=tank.key, group=group, path=place(joining.folder))
        )
    if joining.unmerged and not no_merge:
        if memory_op.count_unmerged(tank, joining.folder):
            output.write(Message("memory_not_merged"))
        else:
            output.write(Message("memory_merged"))
    if ENGINES[tank.engine].setup.memory_note(tank) is None:
        output.write(Message("memory_needs_launch", engine=tank.engine))
    output.warn(*notes)


def _what_to_merge(unmerged: int, yes: bool) -> memory_op.Merge:
    if not unmerged:
        return "none"
    if yes:
        return "all"
    if not prompts.can_ask():
        return "seed"
    question = Message("ask_merge_memory", files=count(unmerged, "file"))
    return "all" if prompts.confirm(question) else "none"


@memory.command()
@click.argument("words", nargs=-1, metavar="[ENGINE [TANK]]")
@json_option
def status(words: tuple[str, ...] = (), as_json: bool = False) -> None:
    """Show each tank's group, and where the disk does not agree.

    With --json, ENGINE is claude unless named.
    """
    fleet = open_fleet()
    engine, name = engine_and_tank(words)
    tanks = fleet.ai_tanks
    if engine or as_json:
        engine = engine_named(engine or USUAL).name
        ENGINES[engine].require_ai()
        tanks = [fleet.get(engine, name)] if name else sorted(fleet.of(engine))
    rows = [memory_op.status_json(fleet, tank) for tank in tanks]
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


@memory.command(hidden=True, context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1)
def isolate(words: tuple[str, ...]) -> None:
    raise CodedError("isolate_retired")
