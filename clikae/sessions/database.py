"""The index's SQLite file. It is a cache: whatever goes wrong with it, it is made again."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from clikae.model.version import VERSION
from clikae.system import files, log
from clikae.system.sqlite import SQLITE_ERRORS

T = TypeVar("T")

# Listing, previewing and searching each read a table of their own, so none pages through the
# others' bytes.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    key INTEGER PRIMARY KEY, path BLOB UNIQUE, tank TEXT, size INT, changed_ns INT, labels TEXT,
    id TEXT, cwd TEXT, place TEXT, title TEXT, recap TEXT, branch TEXT, updated_at REAL,
    listed INT, model TEXT, context_tokens INT, branches TEXT, models TEXT, bad_counts INT);
CREATE INDEX IF NOT EXISTS by_id ON files (id);
CREATE INDEX IF NOT EXISTS by_time ON files (updated_at, changed_ns);
CREATE INDEX IF NOT EXISTS by_tank ON files (tank);
CREATE INDEX IF NOT EXISTS with_bad_counts ON files (tank) WHERE bad_counts > 0;
CREATE TABLE IF NOT EXISTS digests (
    key INTEGER PRIMARY KEY, kinds TEXT, said TEXT, done TEXT, bookmark TEXT, digest BLOB);
-- `words` has each word of the text once, and so is much quicker to search.
CREATE TABLE IF NOT EXISTS folded (key INTEGER PRIMARY KEY, words BLOB, text BLOB);
CREATE TABLE IF NOT EXISTS actions (key INTEGER PRIMARY KEY, commands BLOB, names BLOB, paths BLOB);
CREATE TABLE IF NOT EXISTS findings (
    id TEXT, engine TEXT, stamp TEXT, found TEXT, PRIMARY KEY (id, engine));
-- A checksum of each tank's list of files, for as long as the index has just those.
CREATE TABLE IF NOT EXISTS listings (tank TEXT PRIMARY KEY, checksum INT);
-- Responses that are not yet in the usage history. They stay even if their file goes.
CREATE TABLE IF NOT EXISTS uncounted (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    tank TEXT, session TEXT, parent TEXT, cwd TEXT, responses BLOB);
CREATE TABLE IF NOT EXISTS counted (rounds INT, is_open INT);
CREATE TRIGGER IF NOT EXISTS learn AFTER INSERT ON files BEGIN
    DELETE FROM listings WHERE tank = new.tank;
END;
CREATE TRIGGER IF NOT EXISTS forget AFTER DELETE ON files BEGIN
    DELETE FROM digests WHERE key = old.key;
    DELETE FROM folded WHERE key = old.key;
    DELETE FROM actions WHERE key = old.key;
    DELETE FROM findings WHERE id = old.id;
    DELETE FROM listings WHERE tank = old.tank;
END;
"""
_SETTINGS = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
-- Empty the write-ahead log often: reusing a small file is quicker than growing a large one.
PRAGMA wal_autocheckpoint = 100;
"""
_BUSY_SECONDS = 30
_FORMAT = 6  # raise it when the tables change, or an adapter reads the same file differently


def path_in(cache: Path) -> Path:
    return cache / f"sessions-{VERSION}-{_FORMAT}.sqlite"


def connect(path: Path) -> sqlite3.Connection:
    with files.locked(path.with_name("sessions.lock")):
        # Changing to WAL does not wait for other processes.
        if not path.exists():
            _remove(path)
            path.touch(0o600)
        connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level="IMMEDIATE")
        try:
            connection.executescript(_SETTINGS + _SCHEMA)
        except SQLITE_ERRORS:
            connection.close()
            raise
    return connection


def _remove(path: Path) -> None:
    """Delete the index, its journals, and any that another version left."""
    for old in path.parent.glob("sessions-*.sqlite*"):
        old.unlink(missing_ok=True)


def using(path: Path, work: Callable[[sqlite3.Connection], T]) -> T:
    """Do `work` on the index: again on a new file if it is damaged, and in memory if there can be
    no file.
    """
    for _ in range(2):
        try:
            with closing(connect(path)) as connection:
                return work(connection)
        except BrokenPipeError:
            raise
        except (*SQLITE_ERRORS, OSError) as error:
            log.swallowed(error)
            # All that the index holds was read from the tanks. So delete it and try again. If
            # that fails too, an in-memory database is used below.
            with log.ignoring(OSError), files.locked(path.with_name("sessions.lock")):
                _remove(path)
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(_SCHEMA)
        return work(connection)


@contextmanager
def decoding() -> Iterator[None]:
    """Wraps the decoding of stored values. SQLite has no checksums, so damage shows only there."""
    try:
        yield
    except (ValueError, TypeError, KeyError) as error:
        raise sqlite3.DatabaseError(type(error).__name__) from None
