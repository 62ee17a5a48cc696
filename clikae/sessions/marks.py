"""The titles and pins that the user has given to sessions.

They are kept by engine and id, so they hold for every copy of a session, in any tank.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from clikae.model.json_access import text_at
from clikae.store.store import Store
from clikae.system import files, log
from clikae.text.errors import UnreadableError
from clikae.text.message import Message

FORMAT = 1


class Mark(NamedTuple):
    """A title of the user's own, and whether `clean` must leave the session."""

    name: str | None = None
    pinned: bool = False


Marks = dict[tuple[str, str], Mark]  # by engine and id


def path_of(store: Store) -> Path:
    return store.root / "marks.json"


def load(store: Store) -> Marks:
    path = path_of(store)
    document = files.read_json(path)
    rows = document.get("sessions", [])
    if document and not (document.get("format") == FORMAT and isinstance(rows, list)):
        raise UnreadableError(path, Message("unknown_format"))
    found = {}
    for row in rows:
        engine = text_at(row, "engine")
        session_id = text_at(row, "id")
        if not (engine and session_id and isinstance(row.get("pinned"), bool)):
            raise UnreadableError(path, Message("unknown_format"))
        found[engine, session_id] = Mark(text_at(row, "name"), row["pinned"])
    return found


def save(store: Store, engine: str, session_id: str, mark: Mark) -> None:
    with store.writing():
        marks = load(store) | {(engine, session_id): mark}
        rows = [
            {"engine": key[0], "id": key[1], **one._asdict()}
            for key, one in marks.items()
            if one != Mark()
        ]
        document = {"format": FORMAT, "sessions": rows}
        files.write_text(path_of(store), json.dumps(document, indent=1) + "\n")


def pass_on(store: Store, source: tuple[str, str], new: tuple[str, str]) -> None:
    """Give a session's mark to a new session that continues it. Each is an engine and an id."""
    try:
        mark = load(store).get(source)
    except UnreadableError as error:  # it must not stop a carry, and every listing reports it
        log.swallowed(error)
        return
    if mark:
        save(store, *new, mark)
