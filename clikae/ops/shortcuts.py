"""Making a shell alias or a desktop launcher, to start a tank without typing clikae."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from clikae.model.tank import Tank
from clikae.store import output_paths
from clikae.store.fleet import Fleet
from clikae.store.transaction import perform
from clikae.system.changes import Changes
from clikae.tanks import aliases, launchers
from clikae.text.errors import CodedError


class AddedAlias(NamedTuple):
    """An alias, the start-up file that has it, and what the user should be told."""

    name: str
    file: Path
    notes: list[str]


def add_alias(fleet: Fleet, tank: Tank, name: str | None) -> AddedAlias:
    planned = []

    def plan(current: Fleet, changes: Changes) -> None:
        planned.append(aliases.put(changes, current.require_same(tank), name))

    notes = perform(fleet, f"alias {tank.key}", plan)
    alias, file = planned[0]
    return AddedAlias(alias, file, notes)


def add_launcher(
    fleet: Fleet, tank: Tank | None, *, terminal: str | None, folder: str | None, force: bool
) -> Path:
    """With no tank, it opens the board. Returns where it is."""
    if terminal and not launchers.makes_apps():
        raise CodedError("terminal_is_for_macos")
    parent = output_paths.for_output(fleet, folder) if folder else launchers.usual_folder()
    path = output_paths.for_output(fleet, launchers.path_of(tank, parent))
    opens = terminal or launchers.preferred_terminal(fleet.context)
    perform(
        fleet,
        "app",
        lambda current, changes: launchers.plan(current, changes, tank, parent, opens, force),
    )
    return path
