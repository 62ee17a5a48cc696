"""Every session's files, for `clean`.

A file that several tanks reach through a link is counted once.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system import files, trees
from clikae.system.paths import identity, is_inside
from clikae.text.errors import UnreadableError


class Stored(NamedTuple):
    """One copy of a session on the disk, with its side files."""

    holders: tuple[Tank, ...]  # every tank that reaches it, starting with the one that `file` is in
    file: SessionRef
    id: str
    paths: list[str]  # all that would go with it. Empty if another session needs it
    contents: dict[str, int]  # the size of each side file, by its name

    @property
    def tank(self) -> Tank:
        return self.holders[0]

    @property
    def size(self) -> int:
        return self.file.size + sum(self.contents.values())

    @property
    def changed_at(self) -> float:
        return self.file.changed_ns / 1e9

    def with_paths(self, paths: list[str]) -> Stored:
        return self._replace(paths=paths, contents=contents_of(paths, but=self.file.location))


class Inventory:
    """The sessions of every tank, with their files.

    A tank with anything unreadable in it is left out whole, since what is hidden may need what is
    not.
    """

    def __init__(self, tanks: Sequence[Tank]) -> None:
        self.sessions: dict[tuple[str, str], list[Stored]] = {}  # by engine and id
        self.unreadable: dict[Tank, UnreadableError] = {}
        by_file: dict[object, Stored] = {}
        leftovers: dict[object, tuple[Tank, Path]] = {}
        for tank in tanks:
            try:
                stored = list(_stored_in(tank))
                strays = {
                    identity(leftover): (tank, leftover)
                    for leftover in ENGINES[tank.engine].sessions.leftovers(tank)
                }
            except UnreadableError as error:
                self.unreadable[tank] = error
                continue
            except OSError as error:
                self.unreadable[tank] = files.unreadable(error.filename or tank.path, error)
                continue
            leftovers = strays | leftovers
            for key, copy in stored:
                by_file[key] = _merged(by_file[key], copy) if key in by_file else copy
        for copy in by_file.values():
            if not os.path.islink(copy.file.location):  # the file itself is not a tank's
                self.sessions.setdefault((copy.tank.engine, copy.id), []).append(copy)
        ids = {session_id for _, session_id in self.sessions}
        # A copy in another tank may still use them: through a linked folder, or by a tool result's
        # full path.
        self.leftovers = [
            (tank, folder) for tank, folder in leftovers.values() if folder.name not in ids
        ]


def _stored_in(tank: Tank) -> Iterator[tuple[object, Stored]]:
    """Each with what tells its file from any other: its real folder and its name."""
    adapter = ENGINES[tank.engine].sessions
    folder_identity = cache(identity)
    found = [
        adapter.storage.describe(file.location) if file.is_size_estimated else file
        for file in adapter.list_sessions(tank)
    ]
    parts = ENGINES[tank.engine].sessions.parts_of(tank, [file.location for file in found])
    for file, its_paths in zip(found, parts, strict=True):
        folder, name = os.path.split(
            os.path.realpath(file.location) if os.path.islink(file.location) else file.location
        )
        copy = Stored((tank,), file, adapter.id_of(file.location), [], {})
        yield (folder_identity(folder), name), copy.with_paths(its_paths)


def _merged(this: Stored, other: Stored) -> Stored:
    """One file as two tanks see it.

    It is named by the tank that really holds it, and has the side files of both.
    """
    if not is_inside(this.file.location, this.tank.path) and is_inside(
        other.file.location, other.tank.path
    ):
        this, other = other, this
    merged = this._replace(holders=tuple(dict.fromkeys(this.holders + other.holders)))
    if not (this.paths and other.paths):
        return merged._replace(paths=[])
    known = set(map(identity, this.paths))
    more = [path for path in other.paths if identity(path) not in known]
    return merged.with_paths(this.paths + more) if more else merged


def contents_of(paths: Iterable[str], but: str = "") -> dict[str, int]:
    """The size of each file at or under these paths, by a name that is the same in any tank."""
    sizes: dict[str, int] = {}
    for path in paths:
        if path != but and os.path.isdir(path):
            inside = trees.listing(Path(path)).items()
            sizes |= {f"/{name}": size for name, (size, _) in inside if f"{path}/{name}" != but}
        elif path != but and files.exists(path):
            sizes[os.path.basename(path)] = os.lstat(path).st_size
    return sizes
