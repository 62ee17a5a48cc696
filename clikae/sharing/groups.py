"""Reading the memory groups in the store's `souls/` folder. Every launch loads this."""

from __future__ import annotations

import re
from pathlib import Path

from clikae.model.tank import Tank
from clikae.store.store import Store, is_name, stored_key
from clikae.system import files
from clikae.text.errors import UnreadableError

DEFAULT_GROUP = "soul-default"


def names(store: Store) -> list[str]:
    return sorted(
        entry.name for entry in files.entries(store.root / "souls") if is_name(entry.name)
    )


def folder_of(store: Store, group: str) -> Path:
    return store.root / "souls" / group / "memory"


def members_file(store: Store, group: str) -> Path:
    return store.root / "souls" / group / "members"


def member_on(line: str) -> str:
    """The first field, even if an editor has changed the tab after it."""
    return next(iter(re.findall(r'[^\s\ufeff,;"]+', line)), "")


def members(store: Store, group: str) -> dict[str, str]:
    """Each member's stored key, with the account that it had when it joined."""
    lines = store.text(str(members_file(store, group))).splitlines()
    return {
        member_on(line): f"{line}\t".split("\t")[1].strip() for line in lines if member_on(line)
    }


def group_of(store: Store, tank: Tank) -> str | None:
    """A list of members that cannot be read is an error, unless another list has the tank."""
    failure = None
    for group in names(store):
        try:
            if stored_key(tank) in members(store, group):
                return group
        except UnreadableError as error:
            failure = error
    if failure:
        raise failure
    return None


def default_group(store: Store) -> str | None:
    name = store.text(DEFAULT_GROUP).strip()
    return name if name in names(store) else None
