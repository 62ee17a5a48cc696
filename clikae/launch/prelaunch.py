"""The checks and syncing before an engine starts.

With nothing to do, it loads nothing more and writes nothing.
"""

from __future__ import annotations

import os
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.model.tank import Tank
from clikae.sharing import groups, sync_marker
from clikae.store import bindings, tank_metadata
from clikae.store.fleet import Fleet
from clikae.system import files, log
from clikae.text.errors import UnreadableError
from clikae.text.message import Message


def sync_shared_set_up(fleet: Fleet, tank: Tank) -> list[str]:
    """Bring the tank up to date with what is shared. Returns what the user should be told."""
    news = _what_cannot_be_read(fleet, tank)
    if ENGINES[tank.engine].is_ai and not tank.standby and sync_marker.is_due(fleet.store, tank):
        from clikae.sharing.sync import sync_all

        news += [message for synced in sync_all(fleet, [tank]) for message in synced.messages]
    return news


def _what_cannot_be_read(fleet: Fleet, tank: Tank) -> list[str]:
    """The launch goes ahead without these."""
    news: list[str] = []
    try:
        tank_metadata.read(fleet, tank, tank_metadata.GIT_IDENTITY)
    except UnreadableError as error:
        news.append(Message("git_identity_unreadable", cause=error.cause, advice=error.next_step))
    try:
        groups.group_of(fleet.store, tank)
    except UnreadableError as error:
        news.append(Message("memory_unreadable", cause=error.cause, advice=error.next_step))
    return news


def restore_stashes(tank: Tank) -> list[str]:
    news = []
    projects = ENGINES[tank.engine].project_memories
    for project in files.entries_or_empty(f"{tank.path}/{projects}") if projects else ():
        stash = f"{project.path}/memory.clikae-ephemeral-stash"
        if os.access(stash, os.F_OK):
            from clikae.sharing.stashes import restore

            with log.ignoring(OSError, UnreadableError):
                # The stash stays where it is, for the next launch.
                news += restore(Path(stash))
    return news


def shared_memory(fleet: Fleet, tank: Tank) -> Path | None:
    try:
        group = None if tank.solo else groups.group_of(fleet.store, tank)
    except UnreadableError as error:  # `sync_shared_set_up` says so
        log.swallowed(error)
        return None
    return groups.folder_of(fleet.store, group) if group else None


def binding_warnings(fleet: Fleet, tank: Tank, cwd: str | None) -> list[str]:
    keys = bindings.keys_at(fleet, cwd, tank.engine)
    if keys and tank.key not in keys:
        return [Message("launch_outside_binding", keys=", ".join(keys), tank=tank.key)]
    if keys or not bindings.kept_for(fleet, tank):
        return []
    from clikae.store import boundaries  # few launches get this far

    boundary = boundaries.bound_elsewhere(fleet, tank, [cwd])
    return [f"{boundary.reason}."] if boundary else []
