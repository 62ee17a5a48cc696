"""Recording which session and step each branch came from."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from clikae.model.branch_point import PathRewrite
from clikae.model.json_access import Record, text_at
from clikae.model.session import Session
from clikae.store.store import Store
from clikae.system import files

FORMAT = 1


def folder_of(store: Store) -> Path:
    return store.root / "lab" / "origins"


def _path(store: Store, session_id: str) -> Path:
    return folder_of(store) / f"{quote(session_id, safe='')[:200]}.json"


def record(
    store: Store,
    session_id: str,
    source: Session,
    at: int,
    patches: Mapping[int, str],
    move: PathRewrite | None,
) -> None:
    """`patches` has the kind of the patch to each step."""
    changes = [{"step": number, "kind": kind} for number, kind in sorted(patches.items())]
    origin = {
        "format": FORMAT,
        "source": source.id,
        "source_tank": source.tank.key,
        "at": at,
        "patches": changes,
    }
    with store.writing():
        places = {"project": move.old, "copy": move.new} if move else {}
        files.write_text(_path(store, session_id), json.dumps(origin | places) + "\n")


def origin_of(store: Store, session_id: str) -> Record | None:
    # It is only a note under the session's heading, so a damaged one must not stop `show`.
    origin = files.read_json_or_empty(_path(store, session_id))
    return (
        {key: origin.get(key) for key in ("source", "source_tank", "at", "patches")}
        if origin
        else None
    )


def made_at(store: Store, session_id: str) -> float:
    """When a branch was made, by its record's time. A disk may keep only whole seconds of that."""
    return (files.modified_at(_path(store, session_id)) or 0) + 1


def way_back(store: Store, session_id: str) -> PathRewrite | None:
    """From a replay's copy to the project."""
    # Without it, a diff would find every path different.
    origin = files.read_json(_path(store, session_id))
    copy = text_at(origin, "copy")
    project = text_at(origin, "project")
    return PathRewrite(copy, project) if copy and project else None
