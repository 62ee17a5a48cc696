"""The SQLite file that holds the queue of jobs, and what has happened to each."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

import msgspec

from clikae.model.fuel import HOUR
from clikae.model.plain_text import encodable
from clikae.model.queued_job import Job, JobEvent
from clikae.store import database_file
from clikae.store.store import Store
from clikae.system.sqlite import SQLITE_ERRORS
from clikae.text.errors import CodedError, UnreadableError
from clikae.text.message import Message

FORMAT = 1
_SCHEMA = (
    "CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, has_ended INT, job BLOB)",
    "CREATE INDEX by_name ON jobs (name)",
    "CREATE INDEX by_end ON jobs (has_ended)",
    # These can be large, and a listing needs neither. The environment goes when the job ends.
    "CREATE TABLE inputs (job INTEGER PRIMARY KEY, prompt TEXT, environment TEXT)",
    "CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, job INT, at REAL, kind, text)",
    "CREATE INDEX by_job ON events (job)",
    "CREATE TABLE model_requests (at REAL)",
    f"PRAGMA user_version = {FORMAT}",
)
_BUSY_SECONDS = 30
_AMONG = "IN (SELECT value FROM json_each(?))"
_DECODER = msgspec.json.Decoder(Job)
# A Message is a kind of string that msgspec does not know.
_ENCODER = msgspec.json.Encoder(enc_hook=lambda text: "".join(text))


def folder_of(store: Store) -> Path:
    return store.root / "jobs"


def path_of(store: Store) -> Path:
    return folder_of(store) / "queue.db"


def exists(store: Store) -> bool:
    return database_file.exists(path_of(store))


def stamp(store: Store) -> object:
    """A value that changes when the queue does."""
    try:
        status = os.stat(path_of(store))
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


@contextmanager
def opened(store: Store) -> Iterator[Queue]:
    """One transaction, which waits for any other."""
    with database_file.locked(store, path_of(store)) as path, _transaction(path) as queue:
        yield queue


def viewed(store: Store) -> AbstractContextManager[Queue]:
    """For reading alone, which makes no file."""
    return _transaction(database_file.for_reading(path_of(store)))


@contextmanager
def changing(store: Store, job_id: int) -> Iterator[tuple[Queue, Job]]:
    """One job as it is now. It is saved at the end of the block."""
    with opened(store) as queue:
        job = queue.get(job_id)
        yield queue, job
        queue.save(job)


@contextmanager
def _transaction(path: Path | str) -> Iterator[Queue]:
    try:
        database = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
        with closing(database), database:
            database.execute("PRAGMA secure_delete = ON")  # an environment may hold a secret
            database.execute("BEGIN")
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise UnreadableError(path, Message("queue_too_new"), Message("upgrade_for_queue"))
            for statement in () if version else _SCHEMA:
                database.execute(statement)
            yield Queue(database)
    except sqlite3.OperationalError as error:  # locked, read-only or full, and not damaged
        raise UnreadableError(path, str(error), Message("queue_try_again")) from None
    except (*SQLITE_ERRORS, msgspec.DecodeError, json.JSONDecodeError) as error:
        raise UnreadableError(path, str(error), Message("queue_damaged")) from None


class Queue:
    """The stored jobs, within one transaction."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def next_id(self) -> int:
        """An id is never given out twice, even after its job was cleared."""
        query = "SELECT ifnull(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'jobs'"
        return int(self._run(query).fetchone()[0])

    def add(self, job: Job, prompt: str, environment: Mapping[str, str]) -> None:
        self._run("INSERT INTO inputs VALUES (?, ?, NULL)", [job.id, encodable(prompt)])
        self.set_environment(job, environment)
        self.save(job)

    def save(self, job: Job) -> None:
        row = (job.id, job.name, job.has_ended, _ENCODER.encode(job))
        self._run("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?)", row)
        if job.has_ended:
            self._run("UPDATE inputs SET environment = NULL WHERE job = ?", [job.id])

    def delete(self, job: Job) -> None:
        self._run("DELETE FROM jobs WHERE id = ?", [job.id])
        self._run("DELETE FROM inputs WHERE job = ?", [job.id])
        self._run("DELETE FROM events WHERE job = ?", [job.id])

    def get(self, job_id: int) -> Job:
        found = self.with_ids([job_id])
        if not found:
            raise CodedError("unknown_job", word=job_id)
        return found[0]

    def find(self, word: str) -> Job | None:
        """The job with that id, or else the newest with that name."""
        word = encodable(word.strip())
        if word.isdecimal():
            found = self.with_ids([int(word[:18])])
        else:
            found = self._jobs("name = ? COLLATE NOCASE ORDER BY id DESC LIMIT 1", word)
        return found[0] if found else None

    def with_ids(self, ids: Sequence[int]) -> list[Job]:
        return self._jobs(f"id {_AMONG} ORDER BY id", json.dumps(list(ids)))

    def unfinished(self) -> list[Job]:
        return self._jobs("has_ended = 0 ORDER BY id")

    def ended(self, limit: int | None = None) -> list[Job]:
        """The newest that many, oldest first."""
        most = -1 if limit is None else limit
        return self._jobs("has_ended = 1 ORDER BY id DESC LIMIT ?", most)[::-1]

    def count(self) -> int:
        return int(self._run("SELECT count(*) FROM jobs").fetchone()[0])

    def _jobs(self, condition: str, *values: object) -> list[Job]:
        rows = self._run(
            f"SELECT CAST(ifnull(job, '') AS BLOB) FROM jobs WHERE {condition}", values
        )
        return [_DECODER.decode(stored) for (stored,) in rows]

    def prompt_of(self, job: Job) -> str:
        return self._input(job, "prompt") or ""

    def environment_of(self, job: Job) -> dict[str, str]:
        return dict(json.loads(self._input(job, "environment") or "{}"))

    def _input(self, job: Job, column: str) -> str | None:
        row = self._run(f"SELECT {column} FROM inputs WHERE job = ?", [job.id]).fetchone()
        return row[0] if row else None

    def set_environment(self, job: Job, environment: Mapping[str, str]) -> None:
        text = json.dumps(dict(environment))
        self._run("UPDATE inputs SET environment = ? WHERE job = ?", [text, job.id])

    def note(self, job: Job, kind: str, text: str) -> None:
        row = (job.id, time.time(), kind, encodable(text))
        self._run("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)", row)

    def events(self, ids: Sequence[int] | None, after: int = 0) -> list[JobEvent]:
        """The events of these jobs, or of all, that came after the event with that id."""
        query = f"SELECT * FROM events WHERE id > ? AND (? OR job {_AMONG}) ORDER BY id"
        rows = self._run(query, [after, ids is None, json.dumps(list(ids or ()))])
        return [JobEvent(*row) for row in rows]

    def count_model_request(self) -> int:
        """Count one more request by a model. Returns how many there have been within the hour."""
        now = time.time()
        self._run("DELETE FROM model_requests WHERE at NOT BETWEEN ? AND ?", [now - HOUR, now])
        self._run("INSERT INTO model_requests VALUES (?)", [now])
        return int(self._run("SELECT count(*) FROM model_requests").fetchone()[0])
