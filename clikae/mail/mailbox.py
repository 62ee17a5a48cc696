"""The SQLite file that holds all mail. No agent is allowed to write it."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Literal

from clikae.model.agent import Mail
from clikae.model.fuel import HOUR
from clikae.store import database_file
from clikae.store.store import Store
from clikae.system.sqlite import SQLITE_ERRORS
from clikae.text.errors import CodedError, UnreadableError
from clikae.text.message import Message

# held: waits for the user's yes. handed: given to the engine, and not yet seen in its record.
DeliveryState = Literal["held", "refused", "unread", "handed", "read"]

FORMAT = 1
_SCHEMA = (
    (
        "CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, sender, address, sent_at, "
        "text, key UNIQUE, quiet)"
    ),
    "CREATE TABLE deliveries (message, recipient, state, PRIMARY KEY (message, recipient))",
    "CREATE INDEX waiting ON deliveries (recipient, state, message)",
    # Names, rooms' members, mutes, waits.
    "CREATE TABLE lists (kind, subject, name, PRIMARY KEY (kind, subject, name))",
    "CREATE TABLE wakes (name, at)",
    f"PRAGMA user_version = {FORMAT}",
)
_BUSY_SECONDS = 30
_COLUMNS = "id, sender, address, sent_at, text, key, quiet"


def path_of(store: Store) -> Path:
    return store.root / "mail" / "mail.db"


@contextmanager
def opened(store: Store) -> Iterator[Mailbox]:
    """One transaction, which waits for any other."""
    with database_file.locked(store, path_of(store)) as path, _transaction(path) as box:
        yield box


def viewed(store: Store) -> AbstractContextManager[Mailbox]:
    """For reading alone, which makes no file."""
    return _transaction(database_file.for_reading(path_of(store)))


@contextmanager
def _transaction(path: Path | str) -> Iterator[Mailbox]:
    try:
        with (
            closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)) as database,
            database,
        ):
            database.execute("BEGIN")
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise UnreadableError(path, Message("mailbox_too_new"))
            for statement in () if version else _SCHEMA:
                database.execute(statement)
            yield Mailbox(database)
    except SQLITE_ERRORS as error:
        raise CodedError("mailbox_unusable", path=path, error=error) from None


class Mailbox:
    """The stored messages, and each one's state for each recipient."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def add(self, mail: Mail, recipients: Mapping[str, DeliveryState]) -> int:
        """A key that is already there adds nothing. Returns the message's id."""
        self._run(
            f"INSERT OR IGNORE INTO messages ({_COLUMNS}) VALUES (NULL, ?, ?, ?, ?, ?, ?)", mail[1:]
        )
        number: int = self._run("SELECT id FROM messages WHERE key = ?", [mail.key]).fetchone()[0]
        for recipient, state in recipients.items():
            self._run(
                "INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?)", (number, recipient, state)
            )
        return number

    def last_id(self) -> int:
        return int(self._run("SELECT ifnull(max(id), 0) FROM messages").fetchone()[0])

    def of(self, recipient: str, state: DeliveryState) -> list[Mail]:
        query = (
            f"SELECT {_COLUMNS} FROM deliveries JOIN messages ON id = message WHERE recipient = ? "
            "AND state = ?"
        )
        return [Mail(*row) for row in self._run(f"{query} ORDER BY message", (recipient, state))]

    def message(self, number: int) -> Mail | None:
        row = self._run(f"SELECT {_COLUMNS} FROM messages WHERE id = ?", [number]).fetchone()
        return Mail(*row) if row else None

    def deliveries(self, number: int) -> dict[str, DeliveryState]:
        """A message's state for each of its recipients."""
        query = "SELECT recipient, state FROM deliveries WHERE message = ?"
        return dict(self._run(query, [number]))

    def given_after(self, recipient: str, number: int) -> list[Mail]:
        """The later messages that the recipient has read, or may read."""
        query = (
            f"SELECT {_COLUMNS} FROM deliveries JOIN messages ON id = message WHERE recipient = ? "
            "AND state IN ('unread', 'handed', 'read') AND message > ? ORDER BY message"
        )
        return [Mail(*row) for row in self._run(query, (recipient, number))]

    def held(self) -> list[tuple[str, Mail]]:
        query = (
            f"SELECT recipient, {_COLUMNS} FROM deliveries JOIN messages ON id = message WHERE "
            "state = 'held'"
        )
        return [
            (recipient, Mail(*row)) for recipient, *row in self._run(f"{query} ORDER BY message")
        ]

    def mark(self, recipient: str, batch: Iterable[Mail], state: DeliveryState) -> None:
        for mail in batch:
            self._run(
                "UPDATE deliveries SET state = ? WHERE message = ? AND recipient = ?",
                (state, mail.id, recipient),
            )

    def log(
        self, name: str | None, limit: int, after: int = 0
    ) -> list[tuple[Mail, dict[str, DeliveryState]]]:
        """The last messages, oldest first.

        With a name, those after that id that it sent or was given.
        """
        seen_by = (
            "SELECT message FROM deliveries WHERE recipient = :name AND state NOT IN ('held', "
            "'refused')"
        )
        is_its_own = f"id > :after AND (sender = :name OR id IN ({seen_by}))"
        query = f"SELECT {_COLUMNS} FROM messages WHERE :name IS NULL OR {is_its_own}"
        rows = self._run(
            f"{query} ORDER BY id DESC LIMIT :limit", {"name": name, "limit": limit, "after": after}
        ).fetchall()
        return [(Mail(*row), self.deliveries(row[0])) for row in reversed(rows)]

    def listed(self, kind: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for subject, name in self._run(
            "SELECT subject, name FROM lists WHERE kind = ? ORDER BY 1, 2", [kind]
        ):
            found.setdefault(subject, []).append(name)
        return found

    def put_on_list(self, kind: str, subject: str, name: str, *, off: bool = False) -> None:
        removal = "DELETE FROM lists WHERE (kind, subject, name) = (?, ?, ?)"
        self._run(
            removal if off else "INSERT OR IGNORE INTO lists VALUES (?, ?, ?)",
            (kind, subject, name),
        )

    def count_wake(self, name: str) -> None:
        self._run("DELETE FROM wakes WHERE at < ?", [time.time() - HOUR])
        self._run("INSERT INTO wakes VALUES (?, ?)", (name, time.time()))

    def capped_until(self, name: str, cap: int) -> float | None:
        query = (
            "SELECT at FROM wakes WHERE name = ? AND at BETWEEN ? AND ? ORDER BY at DESC LIMIT 1 "
            "OFFSET ?"
        )
        row = self._run(query, (name, time.time() - HOUR, time.time(), cap - 1)).fetchone()
        return row[0] + HOUR if row else None
