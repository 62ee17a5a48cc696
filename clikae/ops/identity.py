"""Setting a tank's git identity, and binding a directory to a tank."""

from __future__ import annotations

import os

from clikae.model.formatting import place
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.store import bindings, tank_metadata
from clikae.store.fleet import Fleet
from clikae.store.transaction import perform
from clikae.system.changes import Changes
from clikae.text.errors import CodedError
from clikae.text.message import Message


def git_identity(fleet: Fleet, tank: Tank) -> tuple[str, str] | None:
    """Its author's name and email. A record that cannot be read is an error."""
    tank_metadata.read(fleet, tank, tank_metadata.GIT_IDENTITY)
    return tank_metadata.git_author(fleet, tank)


def set_git_identity(fleet: Fleet, tank: Tank, author: tuple[str, str] | None) -> None:
    """`author` is a name and an email. None goes back to git's own settings."""
    if author:
        if any(letter in "<>" or letter < " " for letter in "".join(author)):
            raise CodedError("bad_git_identity")
        if len(author[1].split()) > 1:
            raise CodedError("bad_email")
    line = "\t".join(author) if author else None

    def plan(current: Fleet, changes: Changes) -> None:
        tank_metadata.put(
            current, changes, current.require_same(tank), tank_metadata.GIT_IDENTITY, line
        )

    perform(fleet, "git-id", plan)


def bind(fleet: Fleet, directory: str, tank: Tank) -> list[str]:
    """Add a tank to a directory's binding. Returns what the user should be told."""
    folder = os.path.realpath(fleet.context.absolute(directory))
    if not os.path.isdir(folder):
        raise CodedError("not_a_directory", directory=directory)

    def plan(current: Fleet, changes: Changes) -> None:
        keys = bindings.bind(current, changes, folder, current.require_same(tank))
        changes.notes.append(_describe(folder, keys))

    return perform(fleet, "bind", plan)


def unbind(fleet: Fleet, directory: str, tank: Tank | None) -> list[str]:
    """Take one tank, or all, out of a directory's binding."""
    folder = os.path.realpath(fleet.context.absolute(directory))

    def plan(current: Fleet, changes: Changes) -> None:
        keys = bindings.unbind(current, changes, folder, tank)
        if keys is None and tank:
            raise CodedError("not_bound_to_tank", path=place(folder), tank=tank.key)
        if keys is None:
            raise CodedError("not_bound", path=place(folder))
        changes.notes.append(_describe(folder, keys))

    return perform(fleet, "bind", plan)


def _describe(folder: str, keys: list[str]) -> Message:
    if keys:
        return Message("now_bound", path=place(folder), tanks=", ".join(keys))
    return Message("now_unbound", path=place(folder))


def bindings_json(fleet: Fleet) -> list[Record]:
    listed = sorted(bindings.listed(fleet).items())
    return [{"directory": os.path.expanduser(folder), "tanks": keys} for folder, keys in listed]
