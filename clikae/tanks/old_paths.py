"""The link that `migrate` leaves where a folder was, so that the old path goes on working.

A tank lists its old paths in its own folder, so the list stays with it whichever program renames
it. `rename` leaves no link: the bash clikae takes every entry beside the tanks for a tank, and
would offer its sessions as spare copies.
"""

from __future__ import annotations

import json
import os
from pathlib import Path

from clikae.model.formatting import place
from clikae.model.json_access import value_at
from clikae.model.tank import Tank
from clikae.system import files, paths
from clikae.system.changes import Changes
from clikae.system.steps import LeaveLink
from clikae.text.message import Message

_RECORD = "clikae-meta/old-paths.json"
_FORMAT = 1


def recorded(tank: Tank) -> list[Path]:
    listed = value_at(files.read_json(tank.path / _RECORD), "paths") if tank.in_store else None
    return (
        [Path(entry) for entry in listed if isinstance(entry, str)]
        if isinstance(listed, list)
        else []
    )


def links(tank: Tank) -> list[Path]:
    """The old paths that still lead to the tank. Anything else that is at one now is the user's."""
    return [
        path for path in recorded(tank) if os.path.islink(path) and paths.is_same(path, tank.path)
    ]


def plan_leaving(changes: Changes, source: Tank, tank: Tank) -> None:
    changes.put(
        source.path / _RECORD, json.dumps({"format": _FORMAT, "paths": [str(source.path)]}) + "\n"
    )
    changes.last.append(LeaveLink(str(source.path), str(tank.path)))


def plan_following(changes: Changes, old: Tank, new: Tank) -> None:
    for link in links(old):
        changes.link(link, str(new.path))


def plan_removal(changes: Changes, tank: Tank) -> None:
    """A link that stayed would lead to the next tank of this name, which may be another account."""
    for link in links(tank):
        changes.link(link, None)
        changes.notes.append(Message("old_link_goes", path=place(link)))
