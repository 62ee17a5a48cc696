from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

import click

from clikae.adapters.registry import ENGINES, engine_named
from clikae.cli import output, prompts
from clikae.cli.parsing import json_option, spelt_out, yes_option
from clikae.cli.request import open_fleet, this_context
from clikae.model.formatting import count
from clikae.model.tank import Tank
from clikae.sharing import mcp as servers
from clikae.sharing import sync
from clikae.text.errors import ClikaeError, CodedError, UnreadableError, with_guess


@click.group(invoke_without_command=True)
@click.pass_context
def mcp(context: click.Context) -> None:
    """Share MCP servers with every tank in the fleet, whatever its engine."""
    if context.invoked_subcommand is None:
        context.invoke(list_servers)


def _ai_engine(word: str) -> str:
    engine = engine_named(word).name
    ENGINES[engine].require_ai()
    return engine


@mcp.command()
@click.argument("name")
@click.argument("words", nargs=-1, metavar="[ENGINE [TANK]]")
@yes_option
def share(name: str, words: tuple[str, ...], yes: bool) -> None:
    """Copy a server to every tank. It is looked for in the tank that you name, or else in all."""
    fleet, (engine, tank), problems = open_fleet(), spelt_out(words), list[str]()
    tanks = fleet.of(_ai_engine(engine)) if engine else fleet.ai_tanks
    tanks = [fleet.get(engine, tank)] if engine and tank else [one for one in tanks if not one.solo]
    if tank and tanks[0].solo:
        raise ClikaeError(f"{tanks[0].key} is solo, so it shares nothing", "Name another tank.")
    try:
        source, server = servers.find(fleet.store, name, tanks, fleet.pinned_in_shell(), this_context().cwd, problems)
    except ClikaeError:
        output.warn(*problems)
        raise
    crossing = servers.on_other_accounts(source, servers.targets(fleet))
    if crossing and (why := servers.why_secret(server)) and not yes:
        cause = f"'{name}' has {why}, and would reach other accounts: {', '.join(one.key for one in crossing)}"
        if not prompts.confirm(f"{cause}. Go ahead?"):
            raise ClikaeError(cause, "Nothing was changed. If you mean it, answer yes, or add --yes.")
    deliveries = servers.share(fleet, server)
    sync.sync_all(fleet, servers.targets(fleet))
    output.done(f"'{name}', from {source.key}, is in {count(sum(one.reached for one in deliveries), 'tank')}.")
    _report(deliveries)


def _report(deliveries: Iterable[servers.Delivery]) -> None:
    for tank, reached, remark in deliveries:
        if reached:
            output.write(f"  {tank.key}", (f"  {remark}" if remark else "", output.DIM))
        else:
            output.warn(f"{tank.key} is skipped: {remark}.")


@mcp.command()
@click.argument("name")
@click.argument("engine", required=False)
@yes_option
def unshare(name: str, engine: str | None, yes: bool) -> None:
    """Stop sharing a server, and offer to take back the copies that nobody has edited.

    With ENGINE, only that engine's copies are taken back.
    """
    fleet = open_fleet()
    tanks, known = (
        fleet.of(_ai_engine(engine)) if engine else fleet.ai_tanks,
        [one.name for one in servers.shared(fleet.store)],
    )
    copies = [tank for tank in tanks if servers.is_unedited_copy(fleet.store, tank, name)]
    if name not in known and not copies:
        error = CodedError("server_not_shared", name=name[:80])
        raise with_guess(error, name, known)
    servers.unshare(fleet.store, name)
    output.done(f"'{name}' is no longer shared.")
    keys = ", ".join(tank.key for tank in copies)
    if copies and (yes or prompts.confirm(f"Take back the unedited copies, from {keys}?")):
        output.write("Taken back from:")
        _report(servers.take_back(fleet.store, copies, name))
    elif copies:
        output.write(f"The copies in {keys} stay. Run it again with --yes to take them back.")
    sync.sync_all(fleet, servers.targets(fleet))


@mcp.command("list")
@click.argument("engine", required=False)
@json_option
def list_servers(engine: str | None = None, as_json: bool = False) -> None:
    """List the shared servers, and the tanks that have each."""
    fleet = open_fleet()
    tanks = [tank for tank in servers.targets(fleet) if not engine or tank.engine == _ai_engine(engine)]
    names = {tank: _names_in(tank) for tank in tanks}
    rows = [
        (
            one,
            [tank.key for tank in tanks if one.name in names[tank]],
            [t.key for t in tanks if one.name not in names[t]],
        )
        for one in servers.shared(fleet.store)
    ]
    if as_json:
        output.as_json(
            [{"name": one.name, "from": one.engine, "tanks": has, "missing": lacks} for one, has, lacks in rows]
        )
    elif rows:
        lines = ((one.name, one.engine, ", ".join(has) or "-", ", ".join(lacks) or "-") for one, has, lacks in rows)
        output.table(("SERVER", "FROM", "IN", "NOT IN"), lines)
    else:
        output.write("No MCP server is shared. Share one with `clikae mcp share NAME`.")


def _names_in(tank: Tank) -> set[str]:
    with suppress(UnreadableError):
        return set(servers.servers_of(tank))
    output.warn(f"The MCP servers of {tank.key} cannot be read: {ENGINES[tank.engine].setup.server_table(tank).path}")
    return set()
