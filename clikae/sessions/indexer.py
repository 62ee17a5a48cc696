"""Reading session files into the index. A long build is shared among copies of this module."""

from __future__ import annotations

import json
import os
import sqlite3
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.model.conversation import IndexEntry, MessageKind
from clikae.model.plain_text import encodable, one_line, shorten
from clikae.model.session import SessionRef
from clikae.sessions import database
from clikae.sessions.filters import place_of
from clikae.sessions.query import fold
from clikae.system import files
from clikae.text.errors import UnreadableError

MAX_TITLE_LENGTH = 200
MAX_MESSAGE_LENGTH = 1_000_000
_MAX_RECAP_LENGTH = 600
_COMMIT_SECONDS = 0.15
_SEPARATOR = "\x1e"
_KINDS: dict[str, MessageKind] = {"p": "prompt", "r": "reply", "m": "mail"}


class Job(NamedTuple):
    """One session that is to be read into the index."""

    tank: str
    file: SessionRef


class _Row(NamedTuple):
    row: dict[str, object]
    cursor: str
    entry: str
    messages: str
    folded: bytes


def labels(file: SessionRef) -> str:
    """What the engine keeps outside the file, in a form that shows when it has changed."""
    return ascii(file[3:]) if file.title or file.cwd else ""


def unpack_messages(said: str) -> list[tuple[MessageKind, str]]:
    return [(_KINDS.get(part[:1], "reply"), part[1:]) for part in said.split(_SEPARATOR) if part]


def packed_messages(index: sqlite3.Connection, path: str) -> str:
    """A file's prompts and replies, as the index keeps them."""
    query = "SELECT said FROM files JOIN digests USING (key) WHERE path = ?"
    row = index.execute(query, [os.fsencode(path)]).fetchone()
    return row[0] if row else ""


def begins(said: str, start: str) -> bool:
    """Whether one packed list of messages begins with all of another."""
    return said.startswith(start) and said[len(start) : len(start) + 1] in ("", _SEPARATOR)


def build(
    index: sqlite3.Connection, jobs: Iterable[Job], advance: Callable[[int], None]
) -> list[tuple[Job, UnreadableError]]:
    """Index these files, committing as it goes.

    `advance` is told how many bytes each commit covered.

    Returns those that could not be read. They are left out of the index, so the next run tries them
    again.
    """
    batch: dict[str, _Row | None] = {}
    failures = []
    done = 0
    due = time.monotonic() + _COMMIT_SECONDS
    for job in jobs:
        batch[job.file.location] = None
        try:
            batch[job.file.location] = _read(index, job)
        except FileNotFoundError:  # deleted since it was listed
            pass
        except OSError as error:
            failures.append((job, files.unreadable(error.filename or job.file.location, error)))
        except UnreadableError as error:
            failures.append((job, error))
        done += job.file.size
        if time.monotonic() > due:
            _commit(index, batch)
            advance(done)
            batch = {}
            done = 0
            due = time.monotonic() + _COMMIT_SECONDS
    _commit(index, batch)
    advance(done)
    return failures


def _read(index: sqlite3.Connection, job: Job) -> _Row:
    file = job.file
    path = os.fsencode(job.file.location)
    query = "SELECT bookmark, digest, said FROM files JOIN digests USING (key) WHERE path = ?"
    cursor, saved, said = index.execute(query, [path]).fetchone() or (None, "", "")
    adapter = ENGINES[job.tank.partition("/")[0]].sessions
    lines = adapter.storage.read_since(file.location, cursor)
    entry = IndexEntry()
    if lines.is_continued:
        with database.decoding():
            entry = IndexEntry(**json.loads(saved), messages=unpack_messages(said))
    adapter.extend(entry, file.location, lines)

    texts = [text[:MAX_MESSAGE_LENGTH].replace(_SEPARATOR, " ") for _, text in entry.messages]
    title = _title(entry, file)
    cwd = entry.cwd or file.cwd
    row = {
        "tank": job.tank,
        "size": file.size,
        "changed_ns": file.changed_ns,
        "labels": labels(file),
        "id": one_line(entry.id or adapter.id_of(file.location)),
        "cwd": cwd and encodable(cwd),
        "place": cwd and place_of(cwd),
        "title": title,
        "recap": _label(entry.recap, _MAX_RECAP_LENGTH),
        "branch": _label(entry.branch, MAX_TITLE_LENGTH),
        "updated_at": entry.updated_at or file.changed_ns / 1e9,
        "listed": bool(texts) and not entry.hidden,
    }
    said = _SEPARATOR.join(
        kind[0] + text for (kind, _), text in zip(entry.messages, texts, strict=True)
    )
    saved = json.dumps({key: value for key, value in vars(entry).items() if key != "messages"})
    folded = fold(_SEPARATOR.join([title, *texts])).encode("utf-8", "replace")
    return _Row(row, lines.cursor(), saved, encodable(said), folded)


def _title(entry: IndexEntry, file: SessionRef) -> str:
    if entry.hidden:
        return "A subagent's work"
    first = next(
        (text for kind, text in entry.messages if kind == "prompt"),
        entry.messages[0][1] if entry.messages else "",
    )
    return (
        _label(entry.user_title or file.title or entry.machine_title or first, MAX_TITLE_LENGTH)
        or "Untitled"
    )


def skim(engine: str, file: SessionRef) -> tuple[str, str | None]:
    """A session's title and directory, without reading all of it."""
    entry = ENGINES[engine].sessions.skim(file.location)
    return _title(entry, file), entry.cwd or file.cwd


def _label(text: str | None, limit: int) -> str | None:
    return shorten(one_line(text.lstrip()[: limit * 4]).strip(), limit) if text else None


def _commit(index: sqlite3.Connection, batch: dict[str, _Row | None]) -> None:
    with index:
        for path, entry in batch.items():
            index.execute("DELETE FROM files WHERE path = ?", [os.fsencode(path)])
            if entry:
                insert = (
                    f"INSERT INTO files (path, {', '.join(entry.row)}) VALUES "
                    f"(?{', ?' * len(entry.row)})"
                )
                key = index.execute(insert, [os.fsencode(path), *entry.row.values()]).lastrowid
                index.execute(
                    "INSERT INTO digests VALUES (?, ?, ?, ?)",
                    [key, entry.cursor, entry.entry, entry.messages],
                )
                index.execute("INSERT INTO folded VALUES (?, ?)", [key, entry.folded])


def build_in_parallel(
    path: Path, jobs: Sequence[Job], workers: int, advance: Callable[[int], None]
) -> None:
    """Like `build`, in other processes. What one of them fails to do is simply not yet in the
    index.

    ProcessPoolExecutor will not do. It either forks, which is unsafe beside the board's threads, or
    imports the main module again, which would rerun a script that calls the Python API.
    """
    import selectors
    import subprocess
    import tempfile
    from contextlib import ExitStack

    shares: list[list[Job]] = [[] for _ in range(workers)]
    loads = [0] * workers
    for job in jobs:
        lightest = loads.index(min(loads))
        shares[lightest].append(job)
        loads[lightest] += job.file.size
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        for share in shares:
            orders = stack.enter_context(tempfile.TemporaryFile("w+", dir=path.parent))
            orders.write(json.dumps(share))
            orders.seek(0)
            command = [sys.executable, "-P", "-m", __name__, str(path)]
            worker = subprocess.Popen(
                command, 0, stdin=orders, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            stack.enter_context(worker)
            stack.callback(worker.kill)
            assert worker.stdout
            selector.register(worker.stdout, selectors.EVENT_READ, worker.stdout)
        while selector.get_map():
            for ready, _ in selector.select():
                line = ready.data.readline()
                if line:
                    advance(int(line))
                else:
                    selector.unregister(ready.fileobj)


if __name__ == "__main__":
    _share = [Job(tank, SessionRef(*file)) for tank, file in json.load(sys.stdin)]
    build(database.connect(Path(sys.argv[1])), _share, lambda done: print(done, flush=True))
