"""What is seen to before an engine starts. With nothing to do, it loads nothing more and writes nothing."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.fleet import bindings
from clikae.fleet.tanks import Fleet
from clikae.model.tank import Tank
from clikae.sharing import groups, stamp
from clikae.system import files


def keep_up(fleet: Fleet, tank: Tank) -> list[str]:
    """Returns what the user should be told."""
    if not ENGINES[tank.engine].is_ai or tank.standby or not stamp.is_due(fleet.store, tank):
        return []
    from clikae.sharing.sync import sync_all

    return [problem for synced in sync_all(fleet, [tank]) for problem in synced.problems]


def restore_stashes(tank: Tank) -> list[str]:
    news, projects = [], ENGINES[tank.engine].project_memories
    for project in files.entries(f"{tank.path}/{projects}") if projects else ():
        if os.access(stash := f"{project.path}/memory.clikae-ephemeral-stash", os.F_OK):
            from clikae.sharing.stashes import restore

            with suppress(OSError):  # another launch got there first
                news += restore(Path(stash))
    return news


def shared_memory(fleet: Fleet, tank: Tank) -> Path | None:
    group = None if tank.solo else groups.group_of(fleet.store, tank)
    return groups.folder_of(fleet.store, group) if group else None


def binding_warnings(fleet: Fleet, tank: Tank, cwd: str | None) -> list[str]:
    keys = bindings.keys_at(fleet, cwd, tank.engine)
    return (
        [f"This directory is bound to {', '.join(keys)}, not to {tank.key}."] if keys and tank.key not in keys else []
    )
