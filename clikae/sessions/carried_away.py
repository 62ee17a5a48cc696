"""Remembering which sessions were carried to another machine, so that `resume` can say so."""

from __future__ import annotations

import json
from pathlib import Path

from clikae.model.json_access import number_at, text_at
from clikae.model.session import Session
from clikae.store.store import Store
from clikae.system import files, log

_REMEMBERED = 200


def _path_of(store: Store) -> Path:
    return store.cache / "carried-away"


def record(store: Store, session: Session, host: str, id_there: str) -> None:
    known = files.read_json_or_empty(_path_of(store))
    known.pop(session.id, None)
    known[session.id] = {"host": host, "id": id_there, "updated_at": session.updated_at}
    with log.ignoring(OSError):  # it is only a hint
        latest = dict(list(known.items())[-_REMEMBERED:])
        files.write_text(_path_of(store), json.dumps(latest), durable=False)


def whereabouts(store: Store, session: Session) -> tuple[str, str] | None:
    """The host that has the session, and its id there. None if it has gone on here since."""
    note = files.read_json_or_empty(_path_of(store)).get(session.id)
    host = text_at(note, "host")
    if host and number_at(note, "updated_at") == session.updated_at:
        return host, text_at(note, "id") or session.id
    return None
