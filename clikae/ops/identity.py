"""Setting a tank's git identity, and binding a directory to a tank."""

from __future__ import annotations

import os

from clikae.adapters.registry import ENGINES
from clikae.model.formatting import place
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.store import binding_notice, bindings, boundaries, tank_metadata
from clikae.store.fleet import Fleet
from clikae.store.transaction import perform
from clikae.system import paths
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


def bind(fleet: Fleet, directory: str, tank: Tank, *, shared: bool = False) -> list[str]:
    """Add a tank to a directory's binding. Returns what the user should be told."""
    folder = os.path.realpath(fleet.context.absolute(directory))
    if not os.path.isdir(folder):
        raise CodedError("not_a_directory", directory=directory)

    def plan(current: Fleet, changes: Changes) -> None:
        keys = bindings.bind(current, changes, folder, current.require_same(tank), shared=shared)
        binding_notice.skip_for_first_binding(current, changes)
        changes.notes.append(_describe(folder, keys))

    notes = perform(fleet, "bind", plan)
    if ENGINES[tank.engine].is_ai:
        fleet = fleet.reloaded()
        notes.append(_other_work(fleet, tank))
        for twin in boundaries.unbound_twins(fleet, tank):
            fleet.context.reporter.warn(Message("twin_is_not_bound", twin=twin.key))
    return notes


def _other_work(fleet: Fleet, tank: Tank) -> Message:
    """Whether a bound tank takes work from elsewhere."""
    folders = bindings.kept_for(fleet, tank)
    if folders:
        return Message("takes_no_other_work", tank=tank.key, folders=", ".join(map(place, folders)))
    return Message("takes_other_work", tank=tank.key)


def unbind(fleet: Fleet, directory: str, tank: Tank | None) -> list[str]:
    """Take one tank, or all, out of a directory's binding."""
    folder = os.path.realpath(fleet.context.absolute(directory))

    def plan(current: Fleet, changes: Changes) -> None:
        keys = bindings.unbind(current, changes, folder, tank)
        above = bindings.covering(current, folder) if keys is None else None
        if above and not paths.is_same(os.path.expanduser(above), folder):
            raise CodedError("bound_from_above", path=place(folder), other_path=place(above))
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
    return [
        {
            "directory": os.path.expanduser(folder),
            "tanks": keys,
            "shared": [key for key in keys if key in bindings.shared_in(fleet, folder)],
        }
        for folder, keys in sorted(bindings.listed(fleet).items())
    ]
