from __future__ import annotations

import click

from clikae.adapters.registry import ENGINES, SPELLINGS, engine_named
from clikae.cli import memory, output, prompts
from clikae.cli.request import open_fleet
from clikae.cli.verbs import VERBS
from clikae.model import formatting
from clikae.model.tank import Tank
from clikae.sharing import groups, mcp
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.system import paths, shellrc
from clikae.tanks import aliases, global_home
from clikae.tanks.create import caveat, create_tank, how_to_sign_in
from clikae.tanks.names import check_name
from clikae.text.errors import UnreadableError


@click.command()
@click.argument("engine")
@click.argument("name", metavar="TANK")
@click.option("--alias", is_flag=True, help="Also add the shell alias ENGINE-TANK.")
@click.option("--from", "folder", type=click.Path(), metavar="DIR", help="Adopt this folder, where it is.")
@click.option("-y", "--yes", is_flag=True, help="For the first agy tank: agree to the takeover of ~/.gemini.")
def init(engine: str, name: str, alias: bool, folder: str | None, yes: bool) -> None:
    """Make a tank: an empty home for one login of one engine."""
    fleet, wanted = open_fleet(), engine_named(engine)
    check_name(name)
    if global_home.is_due(fleet, wanted) and not yes:
        output.err("\n".join(global_home.explanation(wanted)))
        if not prompts.goes_ahead("Go ahead?", "--yes"):
            return
    tank, notes = create_tank(fleet, wanted, name, alias=alias, folder=folder)
    where = formatting.place(tank.path)
    if any(other.key == tank.key and other.in_store for other in fleet.tanks):
        output.done(f"{tank.key} is already there.")
    else:
        output.done(f"Made {tank.key} at {where}." if tank.in_store else f"Adopted {where}, in place, as {tank.key}.")
    if alias:
        rc = formatting.place(shellrc.rc_file())
        output.done(f"Added the alias {aliases.default_name(tank)} to {rc}, for new shells.")
    for hidden in fleet.of(tank.engine):
        if hidden.name == name and not paths.is_same(hidden.path, tank.path):
            output.warn(f"It hides your default login in {formatting.place(hidden.path)}, which is untouched.")
    output.warn(*notes)
    warn_if_ambiguous(tank)
    if ENGINES[tank.engine].is_ai and not tank.solo:
        _offer_what_is_private(fleet.reloaded(), tank)
    if text := caveat(tank):
        output.write(text)
    if tank.in_store and not account_of(tank).email:
        output.write(how_to_sign_in(fleet, tank))


def _offer_what_is_private(fleet: Fleet, tank: Tank) -> None:
    """The new tank may be a client's account."""
    if (group := groups.default_group(fleet.store)) and not groups.group_of(fleet.store, tank):
        if prompts.confirm(f"Let {tank.key} read and write the shared memory '{group}'?"):
            memory.join(fleet, tank, group)
        else:
            output.write(f"It has a memory of its own. To share one: `clikae memory share {group} {tank.key}`.")
    try:
        private = [(one, why) for one in mcp.shared(fleet.store) if (why := mcp.why_secret(one))]
    except UnreadableError:  # making the tank has reported it
        return
    for server, why in private:
        if prompts.confirm(f"Give {tank.key} the MCP server '{server.name}', which has {why}?"):
            with fleet.store.writing():
                if remark := mcp.deliver(fleet.store, tank, server).remark:
                    output.warn(f"{tank.key}: {remark}.")
        else:
            output.write(f"It lacks the MCP server '{server.name}', which has {why}. See `clikae mcp share --help`.")


def warn_if_ambiguous(tank: Tank) -> None:
    if tank.name in VERBS or tank.name in SPELLINGS:
        output.warn(f"'{tank.name}' is also a command or an engine, so name this tank in full: {tank.key}.")
