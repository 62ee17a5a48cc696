"""`git-id` and `bind`: who you are on a tank, and which tank you are in a directory."""

from __future__ import annotations

import os

import click

from clikae.cli import output, paths
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet, this_context
from clikae.model.formatting import place
from clikae.store import bindings, tank_metadata
from clikae.store.fleet import Fleet
from clikae.store.transaction import perform
from clikae.system.changes import Changes
from clikae.text.errors import ClikaeError


@click.command()
@click.argument("engine")
@click.argument("tank_name", metavar="TANK")
@click.option("--name", help="The author's and committer's name.")
@click.option("--email", help="Their email address.")
@click.option("--unset", is_flag=True, help="Go back to git's own settings.")
def git_id(engine: str, tank_name: str, name: str | None, email: str | None, unset: bool) -> None:
    """Show or set the git identity of a tank. Every launch and `clikae env` apply it; an alias does not."""
    fleet = open_fleet()
    tank = fleet.get(engine, tank_name)
    if name is None and email is None and not unset:
        tank_metadata.read(fleet, tank, tank_metadata.GIT_IDENTITY)  # one that cannot be read is an error here
        author = tank_metadata.git_author(fleet, tank)
        output.write("{} <{}>".format(*author) if author else f"{tank.key} has no git identity.")
        return
    parts = [part.strip() for part in (name, email) if part is not None]
    if len(parts) != (0 if unset else 2) or not all(parts):
        raise ClikaeError("git-id takes both --name and --email, or else --unset", "See `clikae help git-id`.")
    if any(letter in "<>" or letter < " " for part in parts for letter in part):
        raise ClikaeError("git allows no <, >, tab or line break in a name or an email", "Leave it out.")
    if parts and len(parts[1].split()) > 1:
        raise ClikaeError("An email address has no spaces", "Check --email.")
    line = "\t".join(parts) or None
    perform(
        Fleet(this_context()),
        "git-id",
        lambda fleet, changes: tank_metadata.put(fleet, changes, tank, tank_metadata.GIT_IDENTITY, line),
    )
    output.done(f"{tank.key} has no git identity." if unset else f"{tank.key} commits as {parts[0]} <{parts[1]}>.")


@click.command()
@click.argument("words", nargs=-1, metavar="[ENGINE TANK [DIR]]")
@click.option(
    "--off", is_flag=True, help="Remove that binding. With only a DIR, or nothing, remove all of a directory's."
)
@json_option
def bind(words: tuple[str, ...], off: bool, as_json: bool) -> None:
    """Tie a directory tree to a tank, or list the bindings. DIR is this directory unless named.

    There, `clikae ENGINE` starts that tank, the board opens on it, and work moves by itself only between bound tanks.
    """
    fleet = open_fleet()
    if not words and not off:
        _list(fleet, as_json)
        return
    if as_json or len(words) > 3 or (len(words) < 2 and not off):
        raise ClikaeError("bind takes an engine, a tank and perhaps a directory", "See `clikae help bind`.")
    tank = fleet.get(*words[:2]) if len(words) > 1 else None
    folder = os.path.realpath(os.path.expanduser(words[-1]) if len(words) % 2 else paths.here())
    if not off and not os.path.isdir(folder):
        raise ClikaeError(f"'{words[-1]}' is not a directory", "Name one that exists.")

    def plan(fleet: Fleet, changes: Changes) -> None:
        if tank and not off:
            keys = bindings.bind(fleet, changes, folder, tank)
        elif (left := bindings.unbind(fleet, changes, folder, tank)) is not None:
            keys = left
        else:
            raise ClikaeError(f"{place(folder)} is not bound{f' to {tank.key}' if tank else ''}", "See `clikae bind`.")
        changes.notes.append(f"{place(folder)} is " + (f"bound to {', '.join(keys)}." if keys else "not bound."))

    output.done(" ".join(perform(Fleet(this_context()), "bind", plan)))


def _list(fleet: Fleet, as_json: bool) -> None:
    bound = sorted(bindings.listed(fleet).items())
    if as_json:
        output.as_json([{"directory": os.path.expanduser(folder), "tanks": keys} for folder, keys in bound])
    elif bound:
        output.table(("DIRECTORY", "TANKS"), [(place(folder), ", ".join(keys)) for folder, keys in bound])
        missing = (folder for folder, _ in bound if not os.path.isdir(os.path.expanduser(folder)))
        output.warn(*(f"{place(folder)} is bound, but there is no such directory." for folder in missing))
    else:
        output.write("No directory is bound. Bind this one with `clikae bind ENGINE TANK`.")
