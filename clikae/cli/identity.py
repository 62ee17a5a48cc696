"""`git-id` and `bind`: who you are on a tank, and which tank you are in a directory."""

from __future__ import annotations

import click

from clikae.adapters.registry import ENGINES
from clikae.cli import output, tables
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.model.tank import Tank
from clikae.ops import identity
from clikae.ops import share as share_op
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import CodedError, UnreadableError
from clikae.text.message import Message


@click.command()
@click.argument("engine")
@click.argument("tank_name", metavar="TANK")
@click.option("--name", help="The author's and committer's name.")
@click.option("--email", help="Their email address.")
@click.option("--unset", is_flag=True, help="Go back to git's own settings.")
def git_id(engine: str, tank_name: str, name: str | None, email: str | None, unset: bool) -> None:
    """Show or set the git identity of a tank.

    Every launch and `clikae env` apply it; an alias does not.
    """
    fleet = open_fleet()
    tank = fleet.get(engine, tank_name)
    no_identity = Message("no_git_identity", tank=tank.key)
    if name is None and email is None:
        if unset:
            identity.set_git_identity(fleet, tank, None)
            output.done(no_identity)
        else:
            author = identity.git_identity(fleet, tank)
            output.write("{} <{}>".format(*author) if author else no_identity)
        return
    name = (name or "").strip()
    email = (email or "").strip()
    if unset or not name or not email:
        raise CodedError("git_id_usage")
    identity.set_git_identity(fleet, tank, (name, email))
    output.done(Message("git_identity_set", tank=tank.key, name=name, email=email))


@click.command()
@click.argument("words", nargs=-1, metavar="[ENGINE TANK [DIR]]")
@click.option(
    "--off",
    is_flag=True,
    help="Remove that binding. With only a DIR, or nothing, remove all of a directory's.",
)
@click.option("--shared", is_flag=True, help="Let the tank be chosen for other work too.")
@json_option
def bind(words: tuple[str, ...], off: bool, shared: bool, as_json: bool) -> None:
    """Tie a directory tree to a tank, or list the bindings. DIR is this directory unless named.

    There, and in the project's worktrees, an engine starts on that tank, and work moves by itself
    only between bound tanks. The tank is never chosen for work elsewhere, unless it is --shared.
    """
    fleet = open_fleet()
    if off and shared:
        raise CodedError("off_and_shared")
    if not (words or off or shared):
        _list(fleet, as_json)
        return
    if as_json or len(words) > 3 or (len(words) < 2 and not off):
        raise CodedError("bind_usage")
    tank = fleet.get(*words[:2]) if len(words) > 1 else None
    directory = words[-1] if len(words) in (1, 3) else "."
    if tank and not off:
        notes = identity.bind(fleet, directory, tank, shared=shared)
    else:
        notes = identity.unbind(fleet, directory, tank)
    output.done(" ".join(notes))
    if tank and not (off or shared) and ENGINES[tank.engine].is_ai:
        _say_what_it_still_gets(fleet, tank)


def _say_what_it_still_gets(fleet: Fleet, tank: Tank) -> None:
    with log.ignoring(UnreadableError):  # the binding is made, and `share` names that file
        given = share_op.given_to(fleet, tank)
        if given:
            output.write(Message("still_given", tank=tank.key, given=", ".join(given)))


def _list(fleet: Fleet, as_json: bool) -> None:
    if as_json:
        output.as_json(identity.bindings_json(fleet))
    elif fleet.settings.bindings:
        output.table(("DIRECTORY", "TANKS"), tables.binding_rows(fleet))
        output.warn(*bindings.missing_directories(fleet))
    else:
        output.write(Message("no_bindings"))
