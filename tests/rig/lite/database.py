"""lite's database. A location is the database's path, a "#", and a session's id."""

import json
import os
import sqlite3
import time
from contextlib import closing, contextmanager
from pathlib import Path

from clikae.adapters.storage import Storage
from clikae.model.session import SessionRef
from clikae.system import trash

_SCHEMA = """
CREATE TABLE IF NOT EXISTS records (
    number INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT, changed_ns INT, body BLOB)
"""


def location_of(home, session_id):
    return f"{home}/lite.db#{session_id}"


@contextmanager
def _opened(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(_SCHEMA)
        yield database


def _query(location, sql, *values):
    path, _, session_id = location.rpartition("#")
    if not os.path.exists(path):
        return []
    with _opened(path) as database:
        return database.execute(sql, [session_id, *values]).fetchall()


def append(location, kind, text="", **fields):
    record = {"kind": kind, "text": text, "at": time.time(), **fields}
    append_exactly(location, [json.dumps(record).encode()])


def append_exactly(location, bodies):
    path, _, session_id = location.rpartition("#")
    changed_ns = time.time_ns()
    with _opened(path) as database:
        rows = [(session_id, changed_ns, body) for body in bodies]
        database.executemany("INSERT INTO records VALUES (NULL, ?, ?, ?)", rows)


def bodies(location):
    return list(Rows(location, None))


def sessions_in(home):
    found = _query(location_of(home, ""), "SELECT DISTINCT session FROM records WHERE session != ?")
    return [Database().describe(location_of(home, session_id)) for (session_id,) in found]


class Rows:
    """The records after a cursor, which is the number of the last row that was read."""

    def __init__(self, location, cursor):
        self.is_continued = cursor is not None
        self._last = int(cursor or 0)
        sql = "SELECT number, body FROM records WHERE session = ? AND number > ? ORDER BY number"
        self._rows = _query(location, sql, self._last)

    def __iter__(self):
        return (body for _, body in self._rows)

    def cursor(self):
        return str(self._rows[-1][0] if self._rows else self._last)


class Database(Storage):
    def describe(self, location):
        sql = "SELECT sum(length(body)), max(changed_ns) FROM records WHERE session = ?"
        size, changed_ns = (_query(location, sql) or [(None, None)])[0]
        if size is None:
            raise FileNotFoundError(location)
        return SessionRef(location, size, changed_ns)

    def read_since(self, location, cursor=None):
        return Rows(location, cursor)

    def mark_used(self, location):
        _query(location, "UPDATE records SET changed_ns = ?2 WHERE session = ?1", time.time_ns())

    def move_to_trash(self, location):
        exported = Path(f"{location}.jsonl")
        exported.write_bytes(b"\n".join(bodies(location)))
        trash.discard(exported)
        _query(location, "DELETE FROM records WHERE session = ?")
