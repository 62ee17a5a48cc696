"""Reading session files into the index. A long build is shared among copies of this module."""

from __future__ import annotations

import json
import os
import sqlite3
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.abilities import HOUSEKEEPING, SESSIONS
from clikae.model.conversation import Digest, Kind
from clikae.model.errors import UnreadableError
from clikae.model.plain_text import encodable, one_line, shorten
from clikae.model.session import SessionFile
from clikae.sessions import database
from clikae.sessions.filters import place_of
from clikae.sessions.query import fold
from clikae.system import files
from clikae.system.jsonl import Lines, lines_with

MAX_TITLE_LENGTH = 200
MAX_MESSAGE_LENGTH = 1_000_000
_MAX_RECAP_LENGTH = 600
_COMMIT_SECONDS = 0.15
_SEPARATOR = "\x1e"
_KINDS: dict[str, Kind] = {"p": "prompt", "r": "reply"}


class Job(NamedTuple):
    tank: str
    file: SessionFile


class _Entry(NamedTuple):
    row: dict[str, object]
    bookmark: str
    digest: str
    said: str
    folded: bytes


def labels(file: SessionFile) -> str:
    """What the engine keeps outside the file, in a form that shows when it has changed."""
    return ascii(file[3:]) if file.title or file.cwd else ""


def unpack_said(said: str) -> list[tuple[Kind, str]]:
    return [(_KINDS.get(part[:1], "reply"), part[1:]) for part in said.split(_SEPARATOR) if part]


def packed_said(index: sqlite3.Connection, path: str) -> str:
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
    """Index these files, committing as it goes. `advance` is told how many bytes each commit covered.

    Returns those that could not be read. They are left out of the index, so the next run tries them again.
    """
    batch: dict[str, _Entry | None] = {}
    failures = []
    done, due = 0, time.monotonic() + _COMMIT_SECONDS
    for job in jobs:
        batch[job.file.path] = None
        try:
            batch[job.file.path] = _read(index, job)
        except FileNotFoundError:  # deleted since it was listed
            pass
        except OSError as error:
            failures.append((job, files.unreadable(error.filename or job.file.path, error)))
        except UnreadableError as error:
            failures.append((job, error))
        done += job.file.size
        if time.monotonic() > due:
            _commit(index, batch)
            advance(done)
            batch, done, due = {}, 0, time.monotonic() + _COMMIT_SECONDS
    _commit(index, batch)
    advance(done)
    return failures


def _read(index: sqlite3.Connection, job: Job) -> _Entry:
    file, path = job.file, os.fsencode(job.file.path)
    query = "SELECT bookmark, digest, said FROM files JOIN digests USING (key) WHERE path = ?"
    bookmark, saved, said = index.execute(query, [path]).fetchone() or (None, "", "")
    lines = Lines(file.path, bookmark)
    digest = Digest(**json.loads(saved), said=unpack_said(said)) if lines.start else Digest()
    adapter = SESSIONS.require(job.tank.partition("/")[0])
    adapter.extend(digest, file.path, lines)

    texts = [text[:MAX_MESSAGE_LENGTH].replace(_SEPARATOR, " ") for _, text in digest.said]
    title = _title(digest, file)
    cwd = digest.cwd or file.cwd
    row = {
        "tank": job.tank,
        "size": file.size,
        "changed_ns": file.changed_ns,
        "labels": labels(file),
        "id": one_line(digest.id or adapter.id_of(file.path)),
        "cwd": cwd and encodable(cwd),
        "place": cwd and place_of(cwd),
        "title": title,
        "recap": _label(digest.recap, _MAX_RECAP_LENGTH),
        "branch": _label(digest.branch, MAX_TITLE_LENGTH),
        "updated_at": digest.updated_at or file.changed_ns / 1e9,
        "listed": bool(texts) and not digest.hidden,
    }
    said = _SEPARATOR.join(kind[0] + text for (kind, _), text in zip(digest.said, texts, strict=True))
    saved = json.dumps({key: value for key, value in vars(digest).items() if key != "said"})
    folded = fold(_SEPARATOR.join([title, *texts])).encode("utf-8", "replace")
    return _Entry(row, lines.bookmark(), saved, encodable(said), folded)


def _title(digest: Digest, file: SessionFile) -> str:
    if digest.hidden:
        return "A subagent's work"
    first = next((text for kind, text in digest.said if kind == "prompt"), digest.said[0][1] if digest.said else "")
    return _label(digest.user_title or file.title or digest.machine_title or first, MAX_TITLE_LENGTH) or "Untitled"


def skim(engine: str, file: SessionFile) -> tuple[str, str | None]:
    """A session's title and directory, from its opening and its title records alone."""
    digest, lines = Digest(), Lines(file.path)

    def telling_lines() -> Iterator[bytes]:
        for line in lines:
            yield line
            if digest.said and digest.said[-1][0] == "prompt":
                break
        if mark := HOUSEKEEPING.require(engine).title_mark():
            yield from lines_with(file.path, mark, lines.offset)

    SESSIONS.require(engine).extend(digest, file.path, telling_lines())
    return _title(digest, file), digest.cwd or file.cwd


def _label(text: str | None, limit: int) -> str | None:
    return shorten(one_line(text.lstrip()[: limit * 4]).strip(), limit) if text else None


def _commit(index: sqlite3.Connection, batch: dict[str, _Entry | None]) -> None:
    with index:
        for path, entry in batch.items():
            index.execute("DELETE FROM files WHERE path = ?", [os.fsencode(path)])
            if entry:
                insert = f"INSERT INTO files (path, {', '.join(entry.row)}) VALUES (?{', ?' * len(entry.row)})"
                key = index.execute(insert, [os.fsencode(path), *entry.row.values()]).lastrowid
                index.execute(
                    "INSERT INTO digests VALUES (?, ?, ?, ?)", [key, entry.bookmark, entry.digest, entry.said]
                )
                index.execute("INSERT INTO folded VALUES (?, ?)", [key, entry.folded])


def build_in_parallel(path: Path, jobs: Sequence[Job], workers: int, advance: Callable[[int], None]) -> None:
    """Like `build`, in other processes. Whatever one of them fails to do is simply still not in the index."""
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
            worker = subprocess.Popen(command, 0, stdin=orders, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            stack.enter_context(worker)
            stack.callback(worker.kill)
            assert worker.stdout
            selector.register(worker.stdout, selectors.EVENT_READ, worker.stdout)
        while selector.get_map():
            for ready, _ in selector.select():
                if line := ready.data.readline():
                    advance(int(line))
                else:
                    selector.unregister(ready.fileobj)


if __name__ == "__main__":
    _share = [Job(tank, SessionFile(*file)) for tank, file in json.load(sys.stdin)]
    build(database.connect(Path(sys.argv[1])), _share, lambda done: print(done, flush=True))
