"""`clikae mcp` and its subcommands."""

from __future__ import annotations

from collections.abc import Iterable

import click

from clikae.cli import output, prompts
from clikae.cli.bound_sharing import decider
from clikae.cli.parsing import engine_and_tank, json_option, yes_option
from clikae.cli.request import open_fleet
from clikae.model.consent import ConsentError
from clikae.model.formatting import count
from clikae.ops import mcp as mcp_op
from clikae.sharing.mcp import Delivery
from clikae.text.errors import with_next_step
from clikae.text.message import Message


@click.group(invoke_without_command=True)
@click.pass_context
def mcp(context: click.Context) -> None:
    """Share MCP servers with every tank in the fleet, whatever its engine."""
    if context.invoked_subcommand is None:
        context.invoke(list_servers)


@mcp.command()
@click.argument("name")
@click.argument("words", nargs=-1, metavar="[ENGINE [TANK]]")
@yes_option
def share(name: str, words: tuple[str, ...], yes: bool) -> None:
    """Copy a server to every tank. It is looked for in the tank that you name, or else in all."""
    fleet = open_fleet()
    engine, tank = engine_and_tank(words)
    offer = mcp_op.propose(fleet, name, engine, tank)
    try:
        consents = prompts.consents_to_share(offer.consents, yes=yes)
        deliveries = mcp_op.apply(fleet, offer, consents, decider(name, yes=yes))
    except ConsentError as error:
        advice = Message("server_consent_advice")
        raise with_next_step(error, advice) from None
    reached = [delivery for delivery in deliveries if delivery.reached]
    output.done(
        Message(
            "server_shared", name=name, source=offer.source.key, tanks=count(len(reached), "tank")
        )
    )
    _report(deliveries)


def _report(deliveries: Iterable[Delivery]) -> None:
    for tank, reached, remark in deliveries:
        if reached:
            output.write(f"  {tank.key}", (f"  {remark}" if remark else "", output.DIM))
        else:
            output.warn(Message("tank_skipped", tank=tank.key, remark=remark))


@mcp.command()
@click.argument("name")
@click.argument("engine", required=False)
@yes_option
def unshare(name: str, engine: str | None, yes: bool) -> None:
    """Stop sharing a server, and offer to take back the copies that nobody has edited.

    With ENGINE, only that engine's copies are taken back.
    """
    fleet = open_fleet()
    copies = mcp_op.unshare(fleet, name, engine)
    output.done(Message("server_unshared", name=name))
    if not copies:
        return
    tanks = ", ".join(tank.key for tank in copies)
    if yes or prompts.confirm(Message("ask_take_back", tanks=tanks)):
        deliveries = mcp_op.take_back(fleet, name, copies)
        output.write(Message("taken_back_from"))
        _report(deliveries)
    else:
        output.write(Message("copies_stay", tanks=tanks))


@mcp.command("list")
@click.argument("engine", required=False)
@json_option
def list_servers(engine: str | None = None, as_json: bool = False) -> None:
    """List the shared servers, and the tanks that have each."""
    rows = mcp_op.list_json(open_fleet(), engine)
    if as_json:
        output.as_json(rows)
    elif rows:
        lines = [
            (
                row["name"],
                row["from"],
                ", ".join(row["tanks"]) or "-",
                ", ".join(row["missing"]) or "-",
            )
            for row in rows
        ]
        output.table(("SERVER", "FROM", "IN", "NOT IN"), lines)
    else:
        output.write(Message("no_shared_servers"))
