"""Every session in every tank, listed and searched through the index."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TypeVar

from clikae.adapters.registry import ENGINES
from clikae.model.conversation import Conversation, MessageKind
from clikae.model.open_session import OpenSession
from clikae.model.session import Session, SessionRef
from clikae.model.tank import Tank
from clikae.sessions import database, indexer
from clikae.sessions.filters import Filter as Filter
from clikae.sessions.rows import Rows
from clikae.sessions.unreadable import Unreadable
from clikae.store.fleet import Fleet
from clikae.system import files
from clikae.text.errors import ClikaeError, CodedError, UnreadableError
from clikae.text.message import Message

T = TypeVar("T")
Progress = Callable[[int, int], None]  # bytes done, bytes in all

_PARALLEL_FROM_BYTES = 48 * 2**20
_MAX_WORKERS = 4
_MAX_WARNINGS = 3


class Index:
    """The index of all sessions. It catches up with the disk on its first query."""

    def __init__(
        self,
        fleet: Fleet,
        progress: Progress | None = None,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        """`warn` is told what could not be read, and of any choice that was made for the user."""
        self.fleet = fleet
        self._tanks = {tank.key: tank for tank in fleet.ai_tanks}
        self._path = database.path_in(fleet.store.cache)
        self._progress = progress or (lambda done, total: None)
        self.warn = warn or (lambda message: None)
        self.unreadable: list[Unreadable] = []  # as of the last update
        self._updated = False

    def update(self) -> int:
        """Catch up with the disk, as the first query does.

        The result changes when any file does.
        """
        return database.using(self._path, self._update)

    def update_for(self, tanks: Sequence[Tank], cwd: str | None) -> None:
        """Catch up with just these tanks, and where it saves time, with just that directory.

        `so_far` is then right for them. What cannot be read is left as the index has it.
        """

        def update(index: sqlite3.Connection) -> None:
            known = _known(index)
            on_disk: dict[str, indexer.Job] = {}
            folders = []
            for tank in tanks:
                store = ENGINES[tank.engine].sessions
                listing = store.list_for(tank, cwd) if cwd else store.list_sessions(tank)
                found, error = files.readable(listing)
                on_disk |= {file.location: indexer.Job(tank.key, file) for file in found}
                if error is None:
                    folders.append(f"{store.folder_for(tank, cwd) if cwd else tank.path}/")
            looked_in = tuple(folders)
            _forget(index, [p for p in known if p.startswith(looked_in) and p not in on_disk])
            self._build(index, _changed(known, on_disk), on_disk)

        database.using(self._path, update)

    def sessions(self, wanted: Filter, limit: int | None = None) -> list[Session]:
        """Newest first.

        A session is listed once, as the copy that got furthest, unless its copies have diverged.
        """
        return self._query(lambda index: self._list(index, wanted, limit))

    def so_far(self, wanted: Filter, limit: int | None = None) -> list[Session]:
        """Like `sessions`, from whatever the index holds now."""
        return database.using(self._path, lambda index: self._list(index, wanted, limit))

    def or_project(self, wanted: Filter) -> Filter:
        """The filter, widened to the whole project if its directory has no sessions of its own."""
        has_own = wanted.project or self.sessions(Filter(cwd=wanted.cwd), 1)
        return wanted if has_own else wanted._replace(project=True)

    def titles(
        self, wanted: Sequence[tuple[Tank, SessionRef]]
    ) -> dict[str, tuple[str, str | None]]:
        """Each readable file's title and directory. One that the index lacks is only skimmed."""
        on_disk = {file.location: indexer.Job(tank.key, file) for tank, file in wanted}

        def read(index: sqlite3.Connection) -> dict[str, tuple[str, str | None]]:
            rows = index.execute("SELECT path, title, cwd FROM files")
            found = {os.fsdecode(path): (title, cwd) for path, title, cwd in rows}
            for tank, file in _changed(_known(index), on_disk):
                found.pop(file.location, None)
                try:
                    found[file.location] = indexer.skim(self._tanks[tank].engine, file)
                except FileNotFoundError:  # deleted since it was listed
                    pass
                except OSError as error:
                    self.warn(str(files.unreadable(file.location, error)))
                except UnreadableError as error:
                    self.warn(str(error))
            return found

        return database.using(self._path, read)

    def at_location(self, tank: Tank, path: str) -> Session | None:
        """The session in one file, without waiting for any other file to be read."""
        found, problem = _files_of(tank)
        on_disk = {
            file.location: indexer.Job(tank.key, file) for file in found if file.location == path
        }
        if problem and not on_disk:
            raise problem.error

        def read(index: sqlite3.Connection) -> Session | None:
            for failure in self._build(index, _changed(_known(index), on_disk), on_disk):
                raise failure.error
            with Rows(index, self.fleet) as rows:
                return rows.in_file(path)

        return database.using(self._path, read) if on_disk else None

    def of_open_session(self, open_session: OpenSession) -> Session | None:
        """The record of an open session, once something has been said in it."""
        wanted = Filter(id_prefix=open_session.session_id or "", tanks=[open_session.tank.key])
        return next(iter(self.so_far(wanted, 1)), None) if open_session.session_id else None

    def forget(self, paths: Iterable[str]) -> None:
        gone = list(paths)
        database.using(self._path, lambda index: _forget(index, gone))

    def messages(self, session: Session) -> list[tuple[MessageKind, str]]:
        return database.using(
            self._path,
            lambda index: indexer.unpack_messages(indexer.packed_messages(index, session.location)),
        )

    def named(
        self, reference: str, tanks: Sequence[str] = (), limit: int | None = None
    ) -> list[Session]:
        """The sessions that `ID` or `ID@TANK` may mean. The id may be only a prefix."""
        prefix, at, label = reference.strip().partition("@")
        if not prefix:
            return []

        def find(index: sqlite3.Connection) -> list[Session]:
            with Rows(index, self.fleet) as rows:
                wanted = Filter(id_prefix=prefix, tanks=tanks)
                return list(
                    islice(rows.labelled(wanted, label) if at else rows.matching(wanted), limit)
                )

        found = self._query(find)
        return [session for session in found if session.id == prefix] or found

    def by_id(self, reference: str, tanks: Sequence[str] = ()) -> Session:
        """The one session that `ID` or `ID@TANK` means."""
        found = self.named(reference, tanks)
        if not found:
            where = f" in {', '.join(tanks)}" if tanks else ""
            which = "that can be read " if self.unreadable else ""
            raise CodedError("unknown_session", where=where, which=which, reference=reference)
        if len(found) > 1:
            raise ambiguous(reference, found)
        return found[0]

    def _list(self, index: sqlite3.Connection, wanted: Filter, limit: int | None) -> list[Session]:
        with Rows(index, self.fleet) as rows:
            return list(islice(rows.matching(wanted), limit))

    def _query(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def up_to_date(index: sqlite3.Connection) -> T:
            # An empty index may be one that was damaged and has just been made again.
            if not self._updated or not index.execute("SELECT 1 FROM files LIMIT 1").fetchone():
                self._update(index)
            return work(index)

        return database.using(self._path, up_to_date)

    def _update(self, index: sqlite3.Connection) -> int:
        # Read the index before listing the disk. Otherwise a file that another process indexes
        # in between would look deleted.
        known = _known(index)
        on_disk: dict[str, indexer.Job] = {}
        unreadable = []
        for tank in self._tanks.values():
            found, problem = _files_of(tank)
            on_disk |= {file.location: indexer.Job(tank.key, file) for file in found}
            unreadable += [problem] if problem else []
        _forget(index, [path for path in known if path not in on_disk])
        jobs = _changed(known, on_disk)
        if jobs:
            unreadable += self._build(index, jobs, on_disk)
        self._report(unreadable)
        self._updated = True
        return hash((frozenset(on_disk.values()), *(problem.error.path for problem in unreadable)))

    def _report(self, unreadable: list[Unreadable]) -> None:
        told = {str(problem.error) for problem in self.unreadable}
        news = [
            text
            for text in dict.fromkeys(str(problem.error) for problem in unreadable)
            if text not in told
        ]
        for text in news[:_MAX_WARNINGS]:
            self.warn(text)
        more = news[_MAX_WARNINGS:]
        if more:
            self.warn(Message("more_unreadable", count=len(more)))
        self.unreadable = unreadable

    def _build(
        self, index: sqlite3.Connection, jobs: list[indexer.Job], on_disk: dict[str, indexer.Job]
    ) -> list[Unreadable]:
        jobs.sort(key=lambda job: -job.file.changed_ns)
        total = sum(job.file.size for job in jobs)
        done = 0

        def advance(size: int) -> None:
            nonlocal done
            done = min(total, done + size)
            self._progress(done, total or 1)

        in_file = index.execute("PRAGMA database_list").fetchone()[2]
        if total > _PARALLEL_FROM_BYTES and len(jobs) > 2 * _MAX_WORKERS and in_file:
            indexer.build_in_parallel(
                self._path, jobs, min(os.cpu_count() or 1, _MAX_WORKERS), advance
            )
            jobs = _changed(_known(index), on_disk)
        failures = indexer.build(index, jobs, advance)
        return [Unreadable(self._tanks[job.tank], error, job.file) for job, error in failures]


def ambiguous(reference: str, found: Sequence[Session]) -> ClikaeError:
    """The error for an id that several sessions answer to."""
    if len({(session.tank.engine, session.id) for session in found}) == 1:
        return CodedError(
            "diverged_session",
            session_id=found[0].id,
            count=len(found),
            found=" or ".join(session.reference for session in found),
        )
    ids = ", ".join(session.reference for session in found[:3]) + (", …" if len(found) > 3 else "")
    return CodedError("ambiguous_session", count=len(found), reference=reference, ids=ids)


def _files_of(tank: Tank) -> tuple[list[SessionRef], Unreadable | None]:
    """All of a tank's sessions that could be listed, and what stood in the way of any others."""
    found = []
    try:
        for file in ENGINES[tank.engine].sessions.list_sessions(tank):
            found.append(file)
    except UnreadableError as error:
        return found, Unreadable(tank, error)
    except OSError as error:
        return found, Unreadable(tank, files.unreadable(error.filename or tank.path, error))
    return found, None


def _forget(index: sqlite3.Connection, paths: Sequence[str]) -> None:
    if paths:
        with index:
            index.executemany(
                "DELETE FROM files WHERE path = ?", ([os.fsencode(path)] for path in paths)
            )


def _known(index: sqlite3.Connection) -> dict[str, object]:
    rows = index.execute("SELECT path, tank, size, changed_ns, labels FROM files")
    return {os.fsdecode(row[0]): row[1:] for row in rows}


def _changed(known: dict[str, object], on_disk: dict[str, indexer.Job]) -> list[indexer.Job]:
    return [
        job
        for path, job in on_disk.items()
        if known.get(path)
        != (job.tank, job.file.size, job.file.changed_ns, indexer.labels(job.file))
    ]


def conversation_of(
    session: Session, output_limit: int | None = None, detailed_bytes: int | None = None
) -> Conversation:
    conversation = Conversation(output_limit, detailed_bytes)
    ENGINES[session.tank.engine].sessions.read(session.location, conversation)
    return conversation
