"""The usage history's SQLite file. It is in the store, since it outlives the sessions.

It holds ids, times, models, project folders and numbers, and nothing that was said.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path

from clikae.store.store import Store
from clikae.system import files
from clikae.system.sqlite import SQLITE_ERRORS
from clikae.text.errors import UnreadableError
from clikae.text.message import Message

FORMAT = 1
QUARTER_MS = 15 * 60 * 1000  # every time zone's days begin on a quarter of an hour
KINDS_OF_TOKEN = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
_TOKENS = ", ".join(KINDS_OF_TOKEN)
# Vendors charge more for a request that is longer than one of these.
_SIZE_LIMITS = (0, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000)
_BUSY_SECONDS = 10
ELSEWHERE = -1  # the tank of a response that came from another machine, which counts it itself

_SCHEMA = (
    # `top` is the id of the session that a subagent works for, and otherwise the session's own.
    """CREATE TABLE sessions (
        key INTEGER PRIMARY KEY, engine TEXT, id TEXT, top TEXT, project TEXT,
        UNIQUE (id, engine))""",
    "CREATE INDEX by_top ON sessions (top)",
    "CREATE TABLE tanks (key INTEGER PRIMARY KEY, name TEXT, changes_before INT)",
    "CREATE TABLE models (key INTEGER PRIMARY KEY, name TEXT, variant TEXT)",
    # `tank` is 0 if the payer is not known. `rank` and `round` are explained in `history.py`.
    f"""CREATE TABLE responses (
        session INT, tank INT, rank INT, round INT, model INT, at INT, key INT UNIQUE,
        requests INT, {_TOKENS}, PRIMARY KEY (at, key)) WITHOUT ROWID""",
    # The sums of the responses, which make a report quick.
    f"""CREATE TABLE totals (
        quarter INT, session INT, tank INT, model INT, longer_than INT, requests INT, {_TOKENS},
        PRIMARY KEY (quarter, session, tank, model, longer_than)) WITHOUT ROWID""",
    "CREATE INDEX by_session ON totals (session)",
    "CREATE TABLE rounds (finished INT)",
    "INSERT INTO rounds VALUES (0)",
    f"PRAGMA user_version = {FORMAT}",
)

_SENT = "(input + cache_read + cache_write + cache_write_1h) / requests"
_SIZES = " ".join(f"WHEN {_SENT} <= {high} THEN {low}" for low, high in pairwise(_SIZE_LIMITS))
_LONGER_THAN = f"CASE {_SIZES} ELSE {_SIZE_LIMITS[-1]} END"
SUMS = ", ".join(f"sum({name})" for name in ("requests", *KINDS_OF_TOKEN))
# The rows of `totals` for the responses between two times of one quarter, in milliseconds.
TOTALS_BETWEEN = f"""
    SELECT at / {QUARTER_MS}, session, tank, model, {_LONGER_THAN}, {SUMS}
    FROM responses WHERE at >= ? AND at < ? AND tank != {ELSEWHERE} GROUP BY 2, 3, 4, 5"""


def path_of(store: Store) -> Path:
    return store.root / "usage" / "history.db"


def exists(store: Store) -> bool:
    path = path_of(store)
    return files.exists(path) and path.stat().st_size > 0


def finished_rounds(history: sqlite3.Connection) -> int:
    return int(history.execute("SELECT max(finished) FROM rounds").fetchone()[0] or 0)


@contextmanager
def opened(store: Store) -> Iterator[sqlite3.Connection]:
    """One transaction, for writing."""
    store.check_writable()
    path = path_of(store)
    files.make_private_folder(path.parent)
    if not files.exists(path):
        path.touch(0o600)
    with _transaction(path, "BEGIN IMMEDIATE") as history:
        yield history


@contextmanager
def viewed(store: Store) -> Iterator[sqlite3.Connection]:
    """One transaction, for reading alone. It makes no file."""
    with _transaction(path_of(store) if exists(store) else ":memory:", "BEGIN") as history:
        yield history


@contextmanager
def _transaction(path: Path | str, begin: str) -> Iterator[sqlite3.Connection]:
    try:
        history = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
        with closing(history), history:
            history.execute("PRAGMA cache_size = -8000")  # KB: the keys come in random order
            history.execute("PRAGMA page_size = 16384")  # for a new file
            history.execute(begin)
            version = history.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise UnreadableError(
                    path, Message("history_too_new"), Message("upgrade_for_history")
                )
            for statement in () if version else _SCHEMA:
                history.execute(statement)
            yield history
    except sqlite3.OperationalError as error:  # locked, read-only or full, and not damaged
        raise UnreadableError(path, str(error), Message("history_try_again")) from None
    except SQLITE_ERRORS as error:
        raise UnreadableError(path, str(error), Message("history_damaged")) from None
