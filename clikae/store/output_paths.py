"""Writing to a path that the user names.

It must not be a transcript, a login or a file of the store.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO

from clikae.adapters.registry import ENGINES
from clikae.store.fleet import Fleet
from clikae.system import files, log, paths, platforms
from clikae.text.errors import CodedError, UnreadableError

_STREAMS = {"/dev/stdout": 1, "/dev/stderr": 2}


def for_output(fleet: Fleet, named: str | os.PathLike[str]) -> Path:
    """The full path that a flag names for output.

    It is refused if it is an engine's or the store's.
    """
    path = fleet.context.absolute(named)
    check_output(fleet, path)
    return path


def writing(path: Path) -> AbstractContextManager[BinaryIO]:
    """Open a file that the user named.

    A regular one is replaced at the end, and never left half written.
    """
    descriptor = _STREAMS.get(str(path))
    if str(path.parent) == "/dev/fd" and path.exists():
        descriptor = int(path.name)
    if descriptor is not None:
        return os.fdopen(os.dup(descriptor), "wb")  # the shell may have it open on a file
    if path.is_dir() or not path.parent.is_dir():
        raise CodedError("cannot_write_there", path=path)
    is_device_or_pipe = path.exists() and not path.is_file()
    return path.open("wb") if is_device_or_pipe else files.replacing(path)


def check_output(fleet: Fleet, path: Path) -> None:
    """Refuse a file or folder that belongs to an engine or to the store, by whatever link it is
    reached.
    """
    places = list(_protected_places(fleet))
    owner = _owner_by_place(fleet, path, places)
    if owner is None and os.path.isfile(path):
        owner = _owner_of_transcript(fleet, path) or _owner_by_link(fleet, path, places)
    if owner:
        raise CodedError("protected_output", path=path, owner=owner)


def _protected_places(fleet: Fleet) -> Iterator[tuple[Path, str]]:
    """Each folder or file, with the words for its owner.

    Tanks come before the store, which holds most of them.
    """
    for tank in fleet.tanks:
        yield tank.path, tank.key
        if ENGINES[tank.engine].is_ai:  # this may be a link to somewhere else
            yield tank.path / ENGINES[tank.engine].sessions_folder, tank.key
    for engine in ENGINES.values():
        for name in (engine.default_home, *engine.logins_in_home):
            if name:
                yield Path.home() / name, engine.name
        if engine.is_ai and (pointed_at := fleet.pointer(engine)):
            # A login that this shell uses, tank or not.
            yield Path.home() / pointed_at, engine.name
    yield fleet.store.root, "the store"
    yield platforms.cache_folder(), "the cache"


def _owner_by_place(fleet: Fleet, path: Path, places: list[tuple[Path, str]]) -> str | None:
    for place, owner in places:
        if paths.is_inside(path, place) and not _is_project_file(fleet, path, place):
            return owner
    return None


def _is_project_file(fleet: Fleet, path: Path, place: Path) -> bool:
    """Whether it is in a project that lies within that place: a replay's copy, or a git worktree
    made by an engine.
    """
    resolved = files.real(path)
    for folder in (resolved, *resolved.parents):
        if paths.is_same(folder, place):
            break
        if os.path.isfile(folder / ".git") or paths.is_same(
            folder.parent.parent, fleet.store.replays
        ):
            return True
    return False


def _owner_of_transcript(fleet: Fleet, path: Path) -> str | None:
    """The tank that lists this file as a session.

    That finds one in a project's folder that is a link.
    """
    for tank in fleet.ai_tanks:
        # What the user cannot read is left to the check for hard links, which refuses if it cannot
        # tell.
        with log.ignoring(UnreadableError):
            listed = ENGINES[tank.engine].sessions.list_sessions(tank)
            if any(paths.is_same(path, session.location) for session in listed):
                return tank.key
    return None


def _owner_by_link(fleet: Fleet, path: Path, places: list[tuple[Path, str]]) -> str | None:
    """The owner of a symbolic link that leads to this file, or of another hard link to it."""
    has_other_names = path.stat().st_nlink > 1
    # Any folder could hold a hard link, so then one that cannot be read is an error.
    list_folder = files.entries if has_other_names else files.entries_or_empty
    seen: set[str] = set()
    for place, owner in places:
        if paths.is_same(path, place):
            return owner
        pending = [str(place)]
        while pending:
            folder = pending.pop()
            if folder in seen:
                continue
            seen.add(folder)
            for entry in list_folder(folder):
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                    continue
                is_link_to_it = (has_other_names or entry.is_symlink()) and paths.is_same(
                    path, entry.path
                )
                # A project's own links, such as CLAUDE.md to AGENTS.md, protect nothing.
                if is_link_to_it and not _is_project_file(fleet, Path(folder), place):
                    return owner
    return None
