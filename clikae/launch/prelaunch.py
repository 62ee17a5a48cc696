"""What is seen to before an engine starts. With nothing to do, it loads nothing more and writes nothing."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.model.tank import Tank
from clikae.sharing import groups, sync_marker
from clikae.store import bindings, tank_metadata
from clikae.store.fleet import Fleet
from clikae.system import files
from clikae.text.errors import UnreadableError


def sync_shared_set_up(fleet: Fleet, tank: Tank) -> list[str]:
    """Bring the tank up to date with what is shared. Returns what the user should be told."""
    news = _what_cannot_be_read(fleet, tank)
    if ENGINES[tank.engine].is_ai and not tank.standby and sync_marker.is_due(fleet.store, tank):
        from clikae.sharing.sync import sync_all

        news += [message for synced in sync_all(fleet, [tank]) for message in synced.messages]
    return news


def _what_cannot_be_read(fleet: Fleet, tank: Tank) -> list[str]:
    """The launch goes ahead without these."""
    news = []
    try:
        tank_metadata.read(fleet, tank, tank_metadata.GIT_IDENTITY)
    except UnreadableError as error:
        news.append(f"{error.cause}, so git's own identity is used. {error.next_step}")
    try:
        groups.group_of(fleet.store, tank)
    except UnreadableError as error:
        news.append(f"{error.cause}, so no shared memory is used. {error.next_step}")
    return news


def restore_stashes(tank: Tank) -> list[str]:
    news, projects = [], ENGINES[tank.engine].project_memories
    for project in files.entries_or_empty(f"{tank.path}/{projects}") if projects else ():
        if os.access(stash := f"{project.path}/memory.clikae-ephemeral-stash", os.F_OK):
            from clikae.sharing.stashes import restore

            with suppress(OSError, UnreadableError):  # the stash stays where it is, for the next launch
                news += restore(Path(stash))
    return news


def shared_memory(fleet: Fleet, tank: Tank) -> Path | None:
    try:
        group = None if tank.solo else groups.group_of(fleet.store, tank)
    except UnreadableError:  # `sync_shared_set_up` says so
        return None
    return groups.folder_of(fleet.store, group) if group else None


def binding_warnings(fleet: Fleet, tank: Tank, cwd: str | None) -> list[str]:
    keys = bindings.keys_at(fleet, cwd, tank.engine)
    return (
        [f"This directory is bound to {', '.join(keys)}, not to {tank.key}."] if keys and tank.key not in keys else []
    )
