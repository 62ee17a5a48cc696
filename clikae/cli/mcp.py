"""`clikae mcp` and its subcommands."""

from __future__ import annotations

import os
from collections.abc import Iterable

import click

from clikae.cli import output, prompts
from clikae.cli.bound_sharing import decider
from clikae.cli.parsing import engine_and_tank, json_option, yes_option
from clikae.cli.request import open_fleet, this_context
from clikae.model.consent import ConsentError, Consents
from clikae.model.formatting import count
from clikae.ops import mcp as mcp_op
from clikae.ops import own_server
from clikae.sharing.mcp import Delivery
from clikae.store.fleet import Fleet
from clikae.text.errors import with_next_step
from clikae.text.message import Message


@click.group(invoke_without_command=True)
@click.pass_context
def mcp(context: click.Context) -> None:
    """Share MCP servers with every tank in the fleet, whatever its engine.

    `install` gives the tanks clikae's own server, through which a model can use clikae.
    """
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
    fleet = open_fleet()
    rows = mcp_op.list_json(fleet, engine)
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
    if not as_json and fleet.settings.own_server().is_installed:
        output.write(Message("own_server_is_installed"))


@mcp.command()
@click.option(
    "--other-vendors/--no-other-vendors",
    default=None,
    help="Whether a model may read the sessions of other engines [default: ask, or else no].",
)
def install(other_vendors: bool | None) -> None:
    """Give clikae's own server to every tank, so that models can use clikae.

    A model can then read fuel, usage and past sessions, and send mail. A job, a second opinion and
    a carry each wait for your yes.
    """
    fleet = open_fleet()
    own_server.check_may_install(fleet)
    if other_vendors is None:
        other_vendors = fleet.settings.own_server().other_vendors
        if prompts.can_ask() and len({tank.engine for tank in fleet.ai_tanks}) > 1:
            question = Message("ask_allow_that", reason=own_server.other_vendors_consent().reason)
            other_vendors = prompts.confirm(question, default=other_vendors)
    deliveries = own_server.install(fleet, Consents(["other_vendor"]), other_vendors=other_vendors)
    tanks = count(sum(delivery.reached for delivery in deliveries), "tank")
    scope = Message("reads_all_engines") if other_vendors else Message("reads_own_engine")
    output.done(Message("own_server_installed", tanks=tanks, scope=scope))
    _report(deliveries)


@mcp.command()
def uninstall() -> None:
    """Take clikae's own server out of every tank."""
    deliveries = own_server.uninstall(open_fleet())
    removed = sum(delivery.reached for delivery in deliveries)
    if removed:
        output.done(Message("own_server_removed", tanks=count(removed, "tank")))
    elif not deliveries:
        output.done(Message("own_server_was_nowhere"))
    _report(deliveries)


@mcp.command()
@click.option("--tank", required=True, metavar="ENGINE/TANK", help="The tank whose model asks.")
def serve(tank: str) -> None:
    """Run clikae's own server on stdin and stdout. An engine starts this; see `install`."""
    from clikae.ops import asker
    from clikae.sessions.enclosing import enclosing_engine

    parent = enclosing_engine()
    if parent:  # codex passes few of its variables on, and not the one that names its tank
        os.environ.update(parent.environment | dict(os.environ))
    identified = asker.identify(Fleet(this_context().quiet()), tank, parent)

    from clikae.mcp_server import tools  # the SDK takes a second to load, so a refusal comes first

    tools.serve(identified)
