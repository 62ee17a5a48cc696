"""Which names a tank may have. On a disk that ignores case, `Work` and `work` are one name."""

from __future__ import annotations

import os
from collections.abc import Iterable

from clikae.adapters.registry import ENGINES
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.store.store import MAX_NAME_LENGTH, Store, is_name
from clikae.system import files, paths
from clikae.text.errors import CodedError


def check_name(name: str) -> None:
    if not is_name(name) or name.startswith("-") or len(name) > MAX_NAME_LENGTH:
        raise CodedError(
            "bad_tank_name", name=name[:MAX_NAME_LENGTH], max_name_length=MAX_NAME_LENGTH
        )


def namesake(store: Store, tank: Tank, others: Iterable[Tank]) -> Tank | None:
    """The one of `others` whose files in the store have the same names as this tank's would."""
    for other in others:
        if other.key == tank.key or (
            other.key.lower() == tank.key.lower() and _ignores_case(store)
        ):
            return other
    return None


def taken_as(fleet: Fleet, tank: Tank) -> str | None:
    """If the name is taken, the key of what has it.

    A default login gives way to a new tank of its name.
    """
    made = [other for other in fleet.tanks if other.in_store or other.adopted_as]
    other = namesake(fleet.store, tank, made)
    if other:
        return other.key
    return (
        tank.key
        if files.exists(fleet.store.profiles / ENGINES[tank.engine].folder / tank.name)
        else None
    )


def _ignores_case(store: Store) -> bool:
    """Whether the disk ignores letter case here.

    It asks for the nearest folder that exists in the other case, so nothing is written.
    """
    root = files.real(store.root)
    for folder in (root, *root.parents):
        if folder.name != folder.name.swapcase() and os.path.isdir(folder):
            return paths.is_same(folder, folder.with_name(folder.name.swapcase()))
    return False
