"""Copying a tank's own memory into a group's.

Nothing is overwritten, and doing it twice adds nothing.
"""

from __future__ import annotations

import os
from itertools import chain, count
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.model.tank import Tank
from clikae.sharing.memory import INDEX, stashes_of
from clikae.system import files
from clikae.system.changes import Changes

_DEPTH = 4


def own_memories(tank: Tank, cwd: str | None = None) -> list[Path]:
    """With `cwd`, only those of that directory."""
    folders = ENGINES[tank.engine].setup.memory_folders(tank, cwd)
    return [
        place
        for folder in folders
        for place in (folder, *stashes_of(folder))
        if not place.is_symlink() and _notes(place)
    ]


def _notes(folder: Path) -> list[Path]:
    return sorted(
        Path(path) for path, status in files.find(folder, ".md", _DEPTH) if status.st_size
    )


def merge(changes: Changes, tank: Tank, folders: list[Path], into: Path) -> int:
    """Returns how many files it adds or extends."""
    touched = set()
    for folder in folders:
        index = files.read_exactly(folder / INDEX) or ""
        for path in _notes(folder):
            name = os.path.relpath(path, folder)
            if name != INDEX:
                text = files.read_exactly(path)
                stem = f"{name.removesuffix('.md')}-{tank.name}"
                others = chain([f"{stem}.md"], (f"{stem}-{n}.md" for n in count(2)))
                free = next(
                    candidate
                    for candidate in chain([name], others)
                    if changes.text(into / candidate) in (None, text)
                )
                touched |= {free} if changes.text(into / free) is None else set()
                changes.put(into / free, text)
                index = index.replace(f"(./{name})", f"({name})").replace(f"({name})", f"({free})")
        known = (changes.text(into / INDEX) or "").splitlines()
        added = [line for line in index.splitlines() if line.strip() and line not in known]
        if added:
            changes.put(into / INDEX, "\n".join([*known, *added]) + "\n")
            touched.add(INDEX)
    return len(touched)
