"""Directory trees that are tied to tanks.

The nearest bound directory decides, in whichever of a project's worktrees the work is. Tools and AI
engines count apart.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from clikae.adapters.registry import ENGINES, SPELLINGS
from clikae.model.tank import Tank
from clikae.store import job_worktrees, settings
from clikae.store.fleet import Fleet
from clikae.system import paths
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.system.changes import Changes


def listed(fleet: Fleet) -> dict[str, list[str]]:
    """Each bound directory, as written, with the keys of its tanks.

    A word that names no one tank stays as it is. It allows nothing, but it keeps the directory
    bound.
    """
    return {
        folder: [_key_for(fleet, word) for word in words]
        for folder, words in fleet.settings.bindings.items()
    }


def _key_for(fleet: Fleet, word: str) -> str:
    tank = fleet.meant_by(word)
    return tank.key if tank else word


def _tool_of(key: str) -> str | None:
    """The tool engine that a key belongs to.

    None for an AI engine's, and for one that is not understood.
    """
    engine = SPELLINGS.get(key.partition("/")[0]) if "/" in key else None
    return engine.name if engine and not engine.is_ai else None


def keys_at(fleet: Fleet, cwd: str | None, engine: str | None = None) -> list[str]:
    """The keys of the AI tanks that are bound here; or, if `engine` is a tool, of its tanks."""
    if not (cwd and fleet.settings.bindings):
        return []
    tool = None if engine is None or ENGINES[engine].is_ai else engine
    bound: dict[object, list[str]] = {}
    for folder, keys in listed(fleet).items():
        bound.setdefault(paths.identity(os.path.expanduser(folder)), []).extend(keys)
    folders = job_worktrees.folders_covering(fleet.store, cwd)
    if folders is None:  # it may have been bound, and a word that names no tank allows nothing
        return [] if tool else [Message("tanks_of_unknown_project")]
    for folder_above in folders:
        keys = [key for key in bound.get(paths.identity(folder_above), []) if _tool_of(key) == tool]
        if keys:
            return list(dict.fromkeys(keys))
    return []


def first_at(fleet: Fleet, cwd: str | None, engine: str | None = None) -> Tank | None:
    tanks = {tank.key: tank for tank in fleet.tanks if engine in (None, tank.engine)}
    return next((tanks[key] for key in keys_at(fleet, cwd, engine) if key in tanks), None)


def shared_in(fleet: Fleet, folder: str) -> list[str]:
    """The keys of the tanks that were bound to that directory with `--shared`."""
    return [
        _key_for(fleet, word)
        for spelling in _spellings_of(fleet.settings.shared_bindings, folder)
        for word in fleet.settings.shared_bindings[spelling]
    ]


def kept_for(fleet: Fleet, tank: Tank) -> list[str]:
    """The directories that an AI tank is bound to without `--shared`.

    If there are any, the tank is never chosen for work that is not bound to it.
    """
    if not ENGINES[tank.engine].is_ai:
        return []
    return [
        folder
        for folder, keys in listed(fleet).items()
        if tank.key in keys and tank.key not in shared_in(fleet, folder)
    ]


def missing_directories(fleet: Fleet) -> list[str]:
    """A warning for each bound directory that is not there. It may have been moved."""
    folders = map(os.path.expanduser, fleet.settings.bindings)
    missing = [folder for folder in folders if not os.path.isdir(folder)]
    if not missing:
        return []
    from clikae.model.formatting import place

    return [Message("bound_directory_missing", path=place(folder)) for folder in missing]


def covering(fleet: Fleet, directory: str) -> str | None:
    """The nearest bound directory that covers this one, as the settings have it."""
    for folder in job_worktrees.folders_covering(fleet.store, directory) or ():
        spellings = _spellings_of(fleet.settings.bindings, str(folder))
        if spellings:
            return spellings[0]
    return None


def labels(fleet: Fleet, folder: str) -> str:
    """A binding's tanks, in words."""
    shared = shared_in(fleet, folder)
    return ", ".join(f"{key} (shared)" if key in shared else key for key in listed(fleet)[folder])


def problems(fleet: Fleet) -> Iterator[ClikaeError]:
    """An error for each word in a binding that names no one tank."""
    for folder, words in fleet.settings.bindings.items():
        for word in words:
            if fleet.meant_by(word) is None:
                namesakes = [
                    tank.key for tank in fleet.tanks if tank.name.lower() == word.strip().lower()
                ]
                meaning = (
                    Message("could_be", namesakes=" or ".join(namesakes))
                    if namesakes
                    else Message("is_not_a_tank")
                )
                yield CodedError(
                    "binding_not_understood",
                    folder=folder,
                    word=word,
                    meaning=meaning,
                    path=fleet.settings.path,
                )


def bind(fleet: Fleet, changes: Changes, directory: str, tank: Tank, *, shared: bool) -> list[str]:
    """Plan to add a tank to a directory's binding. Returns the keys that it will then have."""
    spelling, *_ = _spellings_of(fleet.settings.bindings, directory) or [
        paths.as_on_disk(directory)
    ]
    keys = list(dict.fromkeys([*listed(fleet).get(spelling, []), tank.key]))
    _put(fleet, changes, spelling, keys)
    others = [key for key in shared_in(fleet, spelling) if key != tank.key]
    _put_shared(fleet, changes, spelling, [*others, tank.key] if shared else others)
    return keys


def unbind(fleet: Fleet, changes: Changes, directory: str, tank: Tank | None) -> list[str] | None:
    """Plan to take one tank, or all, out of a directory's binding.

    Returns the keys left; None if none went.
    """
    left = []
    found = False
    for spelling in _spellings_of(fleet.settings.bindings, directory):
        before = listed(fleet)[spelling]
        after = [key for key in before if tank and key != tank.key]
        _put(fleet, changes, spelling, after)
        still_shared = [key for key in shared_in(fleet, spelling) if key in after]
        _put_shared(fleet, changes, spelling, still_shared)
        left += after
        found = found or after != before
    return left if found else None


def rename_tank(fleet: Fleet, changes: Changes, old: Tank, new: Tank) -> None:
    """Plan for the bindings to follow a tank to its new name."""

    def renamed(keys: list[str]) -> list[str]:
        return [new.key if key == old.key else key for key in keys]

    for folder, keys in listed(fleet).items():
        if old.key in keys:
            _put(fleet, changes, folder, renamed(keys))
            _put_shared(fleet, changes, folder, renamed(shared_in(fleet, folder)))


def forget_tank(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    """Plan to take a tank out of every binding, with a note for each directory that this leaves
    open to all.
    """
    for folder, keys in listed(fleet).items():
        if tank.key not in keys:
            continue
        others = [key for key in keys if key != tank.key]
        _put(fleet, changes, folder, others)
        if not any(_tool_of(key) == _tool_of(tank.key) for key in others):
            changes.notes.append(Message("last_bound_tank", tank=tank.key, folder=folder))


def _spellings_of(folders: Iterable[str], directory: str) -> list[str]:
    """Those of the folders, as the settings have them, that are this directory."""
    wanted = os.path.expanduser(directory)
    return [folder for folder in folders if paths.is_same(os.path.expanduser(folder), wanted)]


def _put_shared(fleet: Fleet, changes: Changes, folder: str, keys: list[str]) -> None:
    """Sharing has a table of its own, so that `bindings` keeps its format."""
    if keys != shared_in(fleet, folder):
        path = fleet.settings.path
        values = dict.fromkeys(_spellings_of(fleet.settings.shared_bindings, folder))
        values[folder] = keys or None
        changes.put(path, settings.with_values(changes.text(path), ("shared_bindings",), **values))


def _put(fleet: Fleet, changes: Changes, folder: str, keys: list[str]) -> None:
    path = fleet.settings.path
    changes.put(
        path, settings.with_values(changes.text(path), ("bindings",), **{folder: keys or None})
    )
