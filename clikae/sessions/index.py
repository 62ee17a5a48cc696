"""Every session in every tank, listed and searched through the index."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeVar

from clikae.adapters.abilities import RETENTION, SESSIONS
from clikae.fleet.tanks import Fleet
from clikae.model.conversation import Conversation, Kind
from clikae.model.errors import ClikaeError
from clikae.model.live import Presence
from clikae.model.session import Session, SessionFile
from clikae.model.tank import Tank
from clikae.model.text import encodable
from clikae.sessions import builder, database, query

T = TypeVar("T")
Progress = Callable[[int, int], None]  # bytes done, bytes in all

_PARALLEL_FROM_BYTES = 48 * 2**20
_MAX_WORKERS = 4
_FOR_EVER = 50 * 365 * 86400


class Filter(NamedTuple):
    terms: Sequence[str] = ()
    cwd: str | None = None
    engine: str | None = None
    tanks: Sequence[str] = ()  # keys
    since: float | None = None
    id_prefix: str = ""
    lab: bool = False  # replays and trials alone. Otherwise only an id or a directory finds them


class Index:
    def __init__(self, fleet: Fleet, progress: Progress | None = None) -> None:
        self._tanks = {tank.key: tank for tank in fleet.ai_tanks}
        self._path = database.path_in(fleet.store.cache)
        self._progress = progress or (lambda done, total: None)
        self._updated = False
        self._replays = encodable(os.path.join(os.path.realpath(fleet.store.replays), ""))

    def update(self) -> int:
        """Catch up with the disk, as the first query does. The result changes when any file does."""
        return database.using(self._path, self._update)

    def sessions(self, wanted: Filter, limit: int | None = None) -> list[Session]:
        """One for each session, newest first: the copy that got furthest, among those that match."""
        return self._query(lambda index: list(islice(self._matching(index, wanted), limit)))

    def so_far(self, wanted: Filter, limit: int | None = None) -> list[Session]:
        """Like `sessions`, from whatever the index holds now."""
        return database.using(self._path, lambda index: list(islice(self._matching(index, wanted), limit)))

    def titles(self, wanted: Sequence[tuple[Tank, SessionFile]]) -> dict[str, tuple[str, str | None]]:
        """Each readable file's title and directory. One that the index lacks is only skimmed."""
        on_disk = {file.path: builder.Job(tank.key, file) for tank, file in wanted}

        def read(index: sqlite3.Connection) -> dict[str, tuple[str, str | None]]:
            rows = index.execute("SELECT path, title, cwd FROM files")
            found = {os.fsdecode(path): (title, cwd) for path, title, cwd in rows}
            for tank, file in _changed(_known(index), on_disk):
                found.pop(file.path, None)
                with suppress(OSError):
                    found[file.path] = builder.skim(self._tanks[tank].engine, file)
            return found

        return database.using(self._path, read)

    def of_file(self, tank: Tank, path: str) -> Session | None:
        """The session in one file, without waiting for any other file to be read."""
        adapter = SESSIONS.require(tank.engine)
        on_disk = {file.path: builder.Job(tank.key, file) for file in adapter.session_files(tank) if file.path == path}

        def read(index: sqlite3.Connection) -> Session | None:
            self._build(index, _changed(_known(index), on_disk), on_disk)
            wanted = Filter(id_prefix=adapter.id_of(path), tanks=[tank.key])
            return next((session for session in self._matching(index, wanted) if session.file == path), None)

        return database.using(self._path, read) if on_disk else None

    def of_presence(self, presence: Presence) -> Session | None:
        """The record of an open session, once something has been said in it."""
        wanted = Filter(id_prefix=presence.session_id or "", tanks=[presence.tank.key])
        return next(iter(self.so_far(wanted, 1)), None) if presence.session_id else None

    def forget(self, paths: Iterable[str]) -> None:
        gone = list(paths)
        database.using(self._path, lambda index: _forget(index, gone))

    def said(self, session: Session) -> list[tuple[Kind, str]]:
        return database.using(self._path, lambda index: _said(index, os.fsencode(session.file)))

    def by_id(self, prefix: str, tanks: Sequence[str] = ()) -> Session:
        found = self.sessions(Filter(id_prefix=prefix.strip(), tanks=tanks)) if prefix.strip() else []
        found = [session for session in found if session.id == prefix] or found
        if not found:
            where = f" in {', '.join(tanks)}" if tanks else ""
            raise ClikaeError(
                f"No session{where} has an id that starts with '{prefix}'", "See `clikae sessions --all`."
            )
        if len(found) > 1:
            ids = ", ".join(session.id for session in found[:3]) + (", …" if len(found) > 3 else "")
            raise ClikaeError(
                f"{len(found)} sessions have an id that starts with '{prefix}' ({ids})", "Give more of it."
            )
        return found[0]

    def _query(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def up_to_date(index: sqlite3.Connection) -> T:
            # An empty index may be one that was damaged and has just been made again.
            if not self._updated or not index.execute("SELECT 1 FROM files LIMIT 1").fetchone():
                self._update(index)
            return work(index)

        return database.using(self._path, up_to_date)

    def _update(self, index: sqlite3.Connection) -> int:
        known = _known(index)  # first, or what another process adds meanwhile would seem to have gone
        on_disk = {
            file.path: builder.Job(key, file)
            for key, tank in self._tanks.items()
            for file in SESSIONS.require(tank.engine).session_files(tank)
        }
        _forget(index, [path for path in known if path not in on_disk])
        if jobs := _changed(known, on_disk):
            self._build(index, jobs, on_disk)
        self._updated = True
        return hash(frozenset(on_disk.values()))

    def _build(self, index: sqlite3.Connection, jobs: list[builder.Job], on_disk: dict[str, builder.Job]) -> None:
        jobs.sort(key=lambda job: -job.file.changed_ns)
        total, done = sum(job.file.size for job in jobs), 0

        def advance(size: int) -> None:
            nonlocal done
            done = min(total, done + size)
            self._progress(done, total or 1)

        in_file = index.execute("PRAGMA database_list").fetchone()[2]
        if total > _PARALLEL_FROM_BYTES and len(jobs) > 2 * _MAX_WORKERS and in_file:
            builder.build_in_parallel(self._path, jobs, min(os.cpu_count() or 1, _MAX_WORKERS), advance)
            jobs = _changed(_known(index), on_disk)
        builder.build(index, jobs, advance)

    def _matching(self, index: sqlite3.Connection, wanted: Filter) -> Iterator[Session]:
        tanks = {
            key: (tank, _lifetime(tank))
            for key, tank in self._tanks.items()
            if wanted.engine in (None, tank.engine) and (not wanted.tanks or key in wanted.tanks)
        }
        condition, values = _condition(wanted, self._replays)
        # The rows come in order from an index, so that a search stops as soon as it has enough.
        rows = index.execute(
            f"""SELECT tank, id, path, cwd, title, recap, branch, updated_at, size, changed_ns,
                (SELECT group_concat(tank, ' ') FROM files AS copy WHERE copy.id = files.id AND listed)
            FROM files WHERE {condition} ORDER BY updated_at DESC, changed_ns DESC""",
            values,
        )
        seen = set()
        for key, id_, path, cwd, title, recap, branch, updated_at, size, changed_ns, holders in rows:
            tank, lifetime = tanks.get(key, (None, None))
            if tank is None or (tank.engine, id_) in seen:
                continue
            seen.add((tank.engine, id_))
            others = sorted({one for one in holders.split() if one != key and one.startswith(f"{tank.engine}/")})
            snippet = _snippet(index, path, title, wanted.terms) if wanted.terms else None
            if others and snippet == title:  # only a title matched, and this copy may have an old one
                furthest = self._matching(index, wanted._replace(terms=(), engine=tank.engine, id_prefix=id_))
                yield next(furthest)._replace(snippet=snippet)
                continue
            changed_at = changed_ns / 1e9
            expires_at = None if lifetime is None else changed_at + lifetime
            file, copies = os.fsdecode(path), (key, *others)
            yield Session(
                id_, tank, file, cwd, title, recap, branch, updated_at, size, changed_at, copies, snippet, expires_at
            )


def _lifetime(tank: Tank) -> float | None:
    adapter = RETENTION.of(tank.engine)
    return lifetime if adapter and (lifetime := adapter.lifetime(tank)) < _FOR_EVER else None


def _condition(wanted: Filter, replays: str) -> tuple[str, list[object]]:
    tests: list[tuple[str, Sequence[object]]] = [("listed AND updated_at >= ?", [wanted.since or 0])]
    if prefix := encodable(wanted.id_prefix):
        tests.append(
            ("(id BETWEEN ? AND ? || x'f8' OR id BETWEEN ? AND ? || x'f8')", [prefix] * 2 + [prefix.lower()] * 2)
        )
    if wanted.lab or not (prefix or wanted.cwd):
        tests.append(("(instr(ifnull(cwd, ''), ?) = 1) = ?", [replays, wanted.lab]))
    if wanted.cwd is not None:
        spellings = _spellings(wanted.cwd)
        tests.append((f"rtrim(cwd, '/') IN ({', '.join('?' * len(spellings))})", spellings))
    if terms := wanted.terms:
        holds_all = " AND ".join(["instr(text, ?)"] * len(terms))
        as_id = terms[0] + "*" if len(terms) == 1 and re.fullmatch(r"[0-9a-f-]{6,}", terms[0]) else None
        test = f"(id GLOB ? OR (SELECT {holds_all} FROM folded WHERE folded.key = files.key))"
        tests.append((test, [as_id, *(term.encode() for term in terms)]))
    return " AND ".join(test for test, _ in tests), [value for _, values in tests for value in values]


def _forget(index: sqlite3.Connection, paths: Sequence[str]) -> None:
    if paths:
        with index:
            index.executemany("DELETE FROM files WHERE path = ?", ([os.fsencode(path)] for path in paths))


def _known(index: sqlite3.Connection) -> dict[str, object]:
    rows = index.execute("SELECT path, tank, size, changed_ns, labels FROM files")
    return {os.fsdecode(row[0]): row[1:] for row in rows}


def _changed(known: dict[str, object], on_disk: dict[str, builder.Job]) -> list[builder.Job]:
    return [
        job
        for path, job in on_disk.items()
        if known.get(path) != (job.tank, job.file.size, job.file.changed_ns, builder.labels(job.file))
    ]


def _spellings(directory: str) -> list[str]:
    """Engines record the resolved path, or the one that the shell showed."""
    spellings = {directory, os.path.realpath(directory)}
    if (shown := os.environ.get("PWD")) and os.path.realpath(shown) in spellings:
        spellings.add(shown)
    return [encodable(spelling).rstrip("/") for spelling in spellings]


def _said(index: sqlite3.Connection, path: bytes) -> list[tuple[Kind, str]]:
    row = index.execute("SELECT said FROM files JOIN digests USING (key) WHERE path = ?", [path]).fetchone()
    return builder.unpack_said(row[0]) if row else []


def _snippet(index: sqlite3.Connection, path: bytes, title: str, terms: Sequence[str]) -> str:
    return query.snippet((text for _, text in _said(index, path)), terms) or title


def conversation_of(
    session: Session, output_limit: int | None = None, detailed_bytes: int | None = None
) -> Conversation:
    conversation = Conversation(output_limit, detailed_bytes)
    SESSIONS.require(session.tank.engine).read(session.path, conversation)
    return conversation
