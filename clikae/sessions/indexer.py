"""Reading session files into the index."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.model import actions
from clikae.model.fuel import WEEK
from clikae.model.index_entry import IndexEntry
from clikae.model.plain_text import encodable, one_line, shorten
from clikae.model.session import SessionRef
from clikae.sessions import database, steps
from clikae.sessions.filters import place_of
from clikae.sessions.job import OUTLINE, Job
from clikae.sessions.query import fold, folded_together
from clikae.sessions.steps import PackedSteps
from clikae.system import files
from clikae.system.sealed import seal, unseal
from clikae.text.errors import UnreadableError
from clikae.usage import batch

MAX_TITLE_LENGTH = 200
_MAX_RECAP_LENGTH = 600
_PIECE_BYTES = 2**13
_COMMIT_SECONDS = 0.15


class _Rows(NamedTuple):
    """What each table gets for one file, besides its key."""

    files: dict[str, object]
    digests: tuple[str | bytes, ...]
    folded: tuple[bytes, bytes]
    actions: tuple[bytes, bytes, bytes]
    uncounted: tuple[object, ...] | None


def build(
    index: sqlite3.Connection, jobs: Iterable[Job], advance: Callable[[int], None]
) -> list[tuple[Job, UnreadableError]]:
    """Index these files, committing as it goes.

    `advance` is told how many bytes each commit covered.

    Returns those that could not be read. They are left out of the index, so the next run tries them
    again.
    """
    read: dict[str, _Rows | None] = {}
    failures = []
    done = 0
    due = time.monotonic() + _COMMIT_SECONDS
    for job in jobs:
        read[job.file.location] = None
        try:
            read[job.file.location] = _read(index, job)
        except FileNotFoundError:  # deleted since it was listed
            pass
        except OSError as error:
            failures.append((job, files.unreadable(error.filename or job.file.location, error)))
        except UnreadableError as error:
            failures.append((job, error))
        done += job.file.size
        if time.monotonic() > due:
            _commit(index, read)
            advance(done)
            read = {}
            done = 0
            due = time.monotonic() + _COMMIT_SECONDS
    _commit(index, read)
    advance(done)
    return failures


def _read(index: sqlite3.Connection, job: Job) -> _Rows:
    location = job.file.location
    adapter = ENGINES[job.engine].sessions
    if job.is_outline:
        entry = adapter.skim(location)
        adapter.extend(entry, location, adapter.storage.read_recent(location, None))
        entry.responses.clear()  # without the rest of the file, they may be misjudged
        return _rows_of(job, entry, cursor="")
    query = """SELECT bookmark, digest, kinds, said, done
        FROM files JOIN digests USING (key) WHERE path = ? AND bookmark != ''"""
    earlier = None if job.is_new else index.execute(query, [os.fsencode(location)]).fetchone()
    lines = adapter.storage.read_since(location, earlier and earlier[0])
    entry = IndexEntry()
    if earlier and lines.is_continued:
        _, saved, *packed = earlier
        with database.decoding():
            entry = IndexEntry(**unseal(saved), messages=PackedSteps(*packed).unpacked())
    if job.file.is_size_estimated:
        job = job._replace(file=job.file._replace(size=adapter.storage.describe(location).size))
    adapter.extend(entry, location, lines)
    # What it takes to go on from here is large, and an old session is seldom added to.
    may_grow = job.file.changed_ns / 1e9 > time.time() - WEEK
    return _rows_of(job, entry, lines.cursor() if may_grow else "")


def _rows_of(job: Job, entry: IndexEntry, cursor: str) -> _Rows:
    """With no cursor, the file is read from its start when it next changes."""
    file = job.file
    packed = steps.packed(entry.messages)
    own_title = _title(entry, file)
    title = _label(job.name, MAX_TITLE_LENGTH) or own_title
    session_id = one_line(entry.id or ENGINES[job.engine].sessions.id_of(file.location))
    cwd = encodable(entry.cwd or file.cwd or "") or None
    row = {
        "tank": job.tank,
        "size": file.size,
        "changed_ns": file.changed_ns,
        "labels": OUTLINE if job.is_outline else job.labels,
        "id": session_id,
        "cwd": cwd,
        "place": cwd and place_of(cwd),
        "title": title,
        "recap": _label(entry.recap, _MAX_RECAP_LENGTH),
        "branch": _label(entry.branch, MAX_TITLE_LENGTH),
        "updated_at": entry.updated_at or file.changed_ns / 1e9,
        "listed": bool(packed.said) and file.is_session and not entry.hidden,
        "model": _label(entry.model, MAX_TITLE_LENGTH),
        "context_tokens": entry.context_tokens,
        "branches": _folded_lines(entry.branches).decode(),
        "models": _folded_lines(entry.models).decode(),
        "bad_counts": entry.bad_counts,
    }
    saved = {
        key: value for key, value in vars(entry).items() if key not in ("messages", "responses")
    }
    text = folded_together([*dict.fromkeys([title, own_title]), *steps.texts_said(entry.messages)])
    uncounted = None
    if entry.responses:
        responses = batch.packed(entry.responses.values())
        uncounted = (job.tank, session_id, entry.parent and one_line(entry.parent), cwd, responses)
    return _Rows(
        row,
        (*packed, cursor, seal(saved) if cursor else b""),
        (_distinct_words(text), text),
        _searchable_actions(packed, cwd),
        uncounted,
    )


def _distinct_words(text: bytes) -> bytes:
    """A piece at a time, since a list of all the words would take ten times the text's memory."""
    words: set[bytes] = set()
    start = 0
    while start < len(text):
        end = text.find(b" ", start + _PIECE_BYTES) + 1 or len(text)
        words.update(text[start:end].split())
        start = end
    return b" ".join(words)


def _searchable_actions(packed: PackedSteps, cwd: str | None) -> tuple[bytes, bytes, bytes]:
    """The commands, the files as a person would name them, and their full paths."""
    calls = set(packed.done.split(steps.SEPARATOR))
    done = {action for call in calls for action in actions.unpacked(call)}
    commands = [text for kind, text in done if kind == actions.COMMAND]
    paths = [text for kind, text in done if kind == actions.FILE]
    return (
        _folded_lines(commands),
        _folded_lines([actions.short_path(path, cwd) for path in paths]),
        # With a slash at each end, a name matches only whole.
        _folded_lines([f"{actions.full_path(path, cwd)}/" for path in paths]),
    )


def _folded_lines(texts: Iterable[str]) -> bytes:
    return "".join([f"\n{fold(text)}" for text in texts]).encode("utf-8", "replace")


def _title(entry: IndexEntry, file: SessionRef) -> str:
    if entry.hidden:
        return "A subagent's work"
    prompts = (text for kind, text in entry.messages if kind == "prompt")
    others = (text for kind, text in entry.messages if kind in ("reply", "mail"))
    first = next(prompts, None) or next(others, "")
    return (
        _label(entry.user_title or file.title or entry.machine_title or first, MAX_TITLE_LENGTH)
        or "Untitled"
    )


def skim(job: Job) -> tuple[str, str | None]:
    """A session's title and directory, without reading all of it."""
    entry = ENGINES[job.engine].sessions.skim(job.file.location)
    return job.name or _title(entry, job.file), entry.cwd or job.file.cwd


def _label(text: str | None, limit: int) -> str | None:
    return shorten(one_line(text.lstrip()[: limit * 4]).strip(), limit) if text else None


def _commit(index: sqlite3.Connection, read: dict[str, _Rows | None]) -> None:
    def insert(table: str, *values: object) -> int | None:
        places = ", ".join("?" * len(values))
        return index.execute(f"INSERT INTO {table} VALUES ({places})", values).lastrowid

    with index:
        for path, rows in read.items():
            index.execute("DELETE FROM files WHERE path = ?", [os.fsencode(path)])
            if rows:
                columns = ", ".join(rows.files)
                key = insert(f"files (path, {columns})", os.fsencode(path), *rows.files.values())
                insert("digests", key, *rows.digests)
                insert("folded", key, *rows.folded)
                insert("actions", key, *rows.actions)
                if rows.uncounted:
                    insert("uncounted", None, *rows.uncounted)
