"""Moving a tank's folder, so that the engine does not notice."""

from __future__ import annotations

import os
import re
from pathlib import Path

from clikae.adapters.journal_step import RepairAfterMove
from clikae.adapters.registry import ENGINES
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.system import files, trees
from clikae.system.changes import Changes
from clikae.tanks import path_references
from clikae.text.errors import UnreadableError
from clikae.text.message import Message


def _real_after(old: Tank, new: Tank) -> Path:
    """Of a tank that is a link, only the link moves."""
    return files.real(old.path if old.path.is_symlink() else new.path)


def plan(fleet: Fleet, changes: Changes, old: Tank, new: Tank) -> None:
    paths = {str(old.path): str(new.path)}
    paths.setdefault(os.path.realpath(old.path), str(_real_after(old, new)))
    paths = {before: after for before, after in paths.items() if before != after}
    others = [
        tank for tank in fleet.tanks if tank.path != old.path and (tank.in_store or tank.adopted_as)
    ]
    skipped: trees.Skipped = []
    if not old.path.is_symlink():
        for link in trees.links(files.real(old.path), skipped=skipped):
            _repair_link(changes, link, paths)
    for tank in others:
        for link in trees.links(files.real(tank.path), path_references.LINK_DEPTH, skipped):
            _repair_link(changes, link, paths)
    for tank in (old, *others):
        for name in ENGINES[tank.engine].path_files:
            try:
                _repair_file(changes, tank.path / name, paths)
            except UnreadableError as error:
                if tank is old:
                    raise
                skipped.append(error)
    changes.notes += [Message("paths_not_corrected", cause=error.cause) for error in skipped]
    changes.move(old.path, new.path)
    if ENGINES[old.engine].login.needs_repair_after_move:
        # codex records the real path, whichever it was given.
        changes.last += [
            RepairAfterMove(old.engine, str(new.path), path, str(_real_after(old, new)))
            for path in paths
        ]


def _translated(path: str, paths: dict[str, str]) -> str:
    moved = (
        after + path[len(before) :]
        for before, after in paths.items()
        if f"{path}/".startswith(f"{before}/")
    )
    return next(moved, path)


def _repair_link(changes: Changes, link: Path, paths: dict[str, str]) -> None:
    target = os.readlink(link)
    wanted = _translated(os.path.normpath(link.parent / target), paths)
    new_parent = os.path.realpath(_translated(str(link.parent), paths))
    if os.path.normpath(os.path.join(new_parent, target)) not in (wanted, os.path.realpath(wanted)):
        changes.link(link, wanted)


def _repair_file(changes: Changes, path: Path, paths: dict[str, str]) -> None:
    """Hooks, plugins and status lines are named by paths in the tank.

    `~` and `$HOME` stay where they can.
    """
    text = changes.text(path)
    if not text:
        return
    home = str(Path.home())
    spellings = dict(paths)
    for before, after in paths.items():
        for short in ("~", "$HOME", "${HOME}") if before.startswith(f"{home}/") else ():
            spellings[short + before.removeprefix(home)] = _translated(after, {home: short})
    pattern = rf"(?<![\w.-])({'|'.join(map(re.escape, spellings))})(?![\w.-])"
    changes.put(path, re.sub(pattern, lambda found: spellings[found[1]], text))
