"""`clikae init`."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

import click

from clikae.adapters.registry import SPELLINGS, engine_named
from clikae.cli import output, prompts
from clikae.cli.memory import join_group
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.cli.verbs import VERBS
from clikae.model import formatting
from clikae.model.consent import Consents
from clikae.model.tank import Tank
from clikae.ops import mcp, memory, tanks
from clikae.ops.tanks import Creation
from clikae.store.fleet import Fleet
from clikae.tanks import aliases
from clikae.text.message import Message


@click.command()
@click.argument("engine")
@click.argument("name", metavar="TANK")
@click.option("--alias", is_flag=True, help="Also add the shell alias ENGINE-TANK.")
@click.option(
    "--from", "folder", type=click.Path(), metavar="DIR", help="Adopt this folder, where it is."
)
@click.option(
    "-y", "--yes", is_flag=True, help="For the first agy tank: agree to the takeover of ~/.gemini."
)
@json_option
def init(engine: str, name: str, alias: bool, folder: str | None, yes: bool, as_json: bool) -> None:
    """Make a tank: an empty home for one login of one engine."""
    fleet = open_fleet()
    creation = tanks.propose_creation(fleet, engine_named(engine), name, alias=alias, folder=folder)
    make_tank(fleet, creation, yes=yes, as_json=as_json)


def make_tank(
    fleet: Fleet,
    creation: Creation,
    *,
    yes: bool = False,
    as_json: bool = False,
    signs_in: bool = False,
    is_for_client: bool = False,
) -> Tank | None:
    """Make it and say so. None if the user said no.

    `signs_in` says that a sign-in comes next. A client's tank is not offered memory or secrets.
    """
    if creation.consents and not yes:
        output.err(textwrap.fill(f"{creation.consents[0].reason}.", 100, break_on_hyphens=False))
        if not prompts.goes_ahead(Message("ask_plainly"), "--yes", as_json=as_json):
            return None
    made = tanks.apply_creation(
        fleet, creation, Consents(consent.kind for consent in creation.consents)
    )
    tank = made.tank
    output.done(_what_was_made(fleet, tank), to_stderr=as_json)
    if creation.alias:
        added = Message(
            "alias_added",
            alias=aliases.default_name(tank),
            path=formatting.place(aliases.usual_file()),
        )
        output.done(added, to_stderr=as_json)
    output.warn(*made.notes)
    warn_if_ambiguous(tank)
    say = output.err if as_json else output.write
    if not is_for_client:
        for hint in _offer_what_is_private(fleet.reloaded(), tank, as_json):
            say(hint)
    for hint in tanks.first_steps(fleet, tank, signs_in=signs_in):
        say(hint)
    if as_json:
        output.as_json(made.as_json())
    return tank


def _offer_what_is_private(fleet: Fleet, tank: Tank, as_json: bool) -> Iterator[str]:
    """Ask before the new tank gets memory or secrets.

    Yields a hint for each that it did not get.
    """
    group = memory.group_to_offer(fleet, tank)
    if (
        group
        and not as_json
        and prompts.confirm(Message("ask_join_memory", tank=tank.key, group=group))
    ):
        join_group(fleet, tank, group)
    elif group:
        yield memory.hint_for(tank, group)
    for private in mcp.private_servers(fleet, tank):
        question = Message(
            "ask_give_server", tank=tank.key, server=private.server.name, secret=private.secret
        )
        if not prompts.confirm(question):
            yield private.hint
            continue
        delivery = mcp.give(fleet, tank, private, Consents(["other_account"]))
        if delivery.remark:
            output.warn(f"{tank.key}: {delivery.remark}.")


def _what_was_made(before: Fleet, tank: Tank) -> Message:
    path = formatting.place(tank.path)
    if any(other.key == tank.key and other.in_store for other in before.tanks):
        return Message("tank_already_there", tank=tank.key)
    if tank.in_store:
        return Message("tank_made", tank=tank.key, path=path)
    return Message("tank_adopted", path=path, tank=tank.key)


def warn_if_ambiguous(tank: Tank) -> None:
    if tank.name in VERBS and VERBS[tank.name].is_new:
        output.warn(Message("name_hides_a_verb", name=tank.name))
    elif tank.name in SPELLINGS and SPELLINGS[tank.name].is_new:
        output.warn(Message("name_hides_an_engine", name=tank.name))
    elif tank.name in VERBS or tank.name in SPELLINGS:
        output.warn(Message("name_is_ambiguous", name=tank.name, tank=tank.key))
