"""Every session in every tank, listed and searched through the index."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from clikae.adapters.registry import ENGINES
from clikae.model.open_session import OpenSession
from clikae.model.session import Session, SessionRef, label_length
from clikae.model.tank import Tank
from clikae.sessions import database, steps, updater
from clikae.sessions.filters import Filter as Filter
from clikae.sessions.marks import Marks
from clikae.sessions.marks import load as load_marks
from clikae.sessions.rows import Rows
from clikae.sessions.unreadable import Unreadable
from clikae.sessions.updater import Progress, Updater
from clikae.store.fleet import Fleet
from clikae.system import files
from clikae.text.errors import ClikaeError, CodedError, UnreadableError
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.model.conversation import Conversation

T = TypeVar("T")

_MAX_WARNINGS = 3


class Index:
    """The index of all sessions. It catches up with the disk on its first query."""

    def __init__(
        self,
        fleet: Fleet,
        progress: Progress | None = None,
        warn: Callable[[str], None] | None = None,
        *,
        outlines: bool = False,
        in_background: bool = False,
    ) -> None:
        """`warn` is told what could not be read, and of any choice that was made for the user.

        `outlines` is for a caller that only picks a session, and then reads it itself: a huge one
        that is new to the index is then not read twice.

        With `in_background`, a long update is left to one other process, so that this one stays
        quick to respond.
        """
        self.fleet = fleet
        self._outlines = outlines
        self._in_background = in_background
        self._path = database.path_in(fleet.store.cache)
        self._progress = progress or (lambda done, total: None)
        self.warn = warn or (lambda message: None)
        self.unreadable: list[Unreadable] = []  # as of the last update
        self.counting_problem: ClikaeError | None = None  # why the usage history is behind
        self._updated = False

    @cached_property
    def marks(self) -> Marks:
        try:
            return load_marks(self.fleet.store)
        except UnreadableError as error:  # the sessions are listed under their own titles
            self.warn(str(error))
            return {}

    def update(self) -> int:
        """Catch up with the disk, as the first query does.

        The result changes when any file does.
        """
        return database.using(self._path, self._update)

    def update_for(self, tanks: Sequence[Tank], cwd: str | None) -> None:
        """Catch up with just these tanks, and where it saves time, with just that directory.

        `so_far` is then right for them. What cannot be read is left as the index has it.
        """
        database.using(self._path, lambda index: self._updater(index).update_for(tanks, cwd))

    def update_since(self, tanks: Sequence[Tank], moment: float) -> None:
        """Catch up with just what these tanks have recorded since then."""
        database.using(self._path, lambda index: self._updater(index).update_since(tanks, moment))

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
        from clikae.sessions import indexer

        def read(index: sqlite3.Connection) -> dict[str, tuple[str, str | None]]:
            rows = index.execute("SELECT path, title, cwd FROM files")
            found = {os.fsdecode(path): (title, cwd) for path, title, cwd in rows}
            update = self._updater(index)
            jobs = [job for tank, file in wanted for job in update.jobs_for(tank, [file])]
            for job in update.out_of_date(jobs):
                location = job.file.location
                found.pop(location, None)
                try:
                    found[location] = indexer.skim(job)
                except FileNotFoundError:  # deleted since it was listed
                    pass
                except OSError as error:
                    self.warn(str(files.unreadable(location, error)))
                except UnreadableError as error:
                    self.warn(str(error))
            return found

        return database.using(self._path, read)

    def titles_by_id(self) -> dict[tuple[str, str], str]:
        """The title of each session that is still there, by its engine and id."""
        query = "SELECT tank, id, title FROM files WHERE listed ORDER BY updated_at"
        rows = self._query(lambda index: index.execute(query).fetchall())
        return {(tank.partition("/")[0], session_id): title for tank, session_id, title in rows}

    def bad_counts(self) -> list[tuple[str, str, int]]:
        """Each file with counts of tokens that were skipped: its tank, its path, and how many."""
        query = "SELECT tank, path, bad_counts FROM files WHERE bad_counts > 0"
        rows = self._query(lambda index: index.execute(query).fetchall())
        return [(tank, os.fsdecode(path), count) for tank, path, count in rows]

    def at_location(self, tank: Tank, path: str) -> Session | None:
        """The session in one file, without waiting for any other file to be read."""
        logs, problem = updater.logs_of(tank)
        found = [file for file in logs if file.location == path and file.is_session]
        if problem and not found:
            raise problem.error

        def read(index: sqlite3.Connection) -> Session | None:
            update = self._updater(index)
            update.read(update.out_of_date(update.jobs_for(tank, found)))
            for failure in update.unreadable:
                raise failure.error
            update.counter.count(ends_round=False)
            with Rows(index, self.fleet, self.marks) as rows:
                return rows.in_file(path)

        return database.using(self._path, read) if found else None

    def of_open_session(self, open_session: OpenSession) -> Session | None:
        """The record of an open session, once something has been said in it."""
        wanted = Filter(id_prefix=open_session.session_id or "", tanks=[open_session.tank.key])
        return next(iter(self.so_far(wanted, 1)), None) if open_session.session_id else None

    def forget(self, paths: Iterable[str]) -> None:
        gone = list(paths)
        database.using(self._path, lambda index: updater.forget(index, gone))

    def steps_of(self, session: Session) -> steps.PackedSteps:
        """What was said and done, without the tools' results."""
        return database.using(self._path, lambda index: steps.of_file(index, session.location))

    def named(
        self, reference: str, tanks: Sequence[str] = (), limit: int | None = None
    ) -> list[Session]:
        """The sessions that `ID` or `ID@TANK` may mean. The id may be only a prefix."""
        prefix, at, label = reference.strip().partition("@")
        if not prefix:
            return []

        def find(index: sqlite3.Connection) -> list[Session]:
            with Rows(index, self.fleet, self.marks) as rows:
                wanted = Filter(id_prefix=prefix, tanks=tanks)
                return list(
                    islice(rows.labelled(wanted, label) if at else rows.matching(wanted), limit)
                )

        # A word such as "session" is no id, though all of an engine's ids start with it.
        found = [one for one in self._query(find) if len(prefix) > label_length(one.id)]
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

    def any_copy(self, reference: str) -> Session:
        """Like `by_id`, for what holds for all of a session's copies, diverged or not."""
        found = self.named(reference)
        is_one_session = len({(session.tank.engine, session.id) for session in found}) == 1
        return found[0] if is_one_session else self.by_id(reference)

    def _list(self, index: sqlite3.Connection, wanted: Filter, limit: int | None) -> list[Session]:
        with Rows(index, self.fleet, self.marks) as rows:
            return list(islice(rows.matching(wanted), limit))

    def _query(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def up_to_date(index: sqlite3.Connection) -> T:
            # An empty index may be one that was damaged and has just been made again.
            if not self._updated or not index.execute("SELECT 1 FROM files LIMIT 1").fetchone():
                self._update(index)
            return work(index)

        return database.using(self._path, up_to_date)

    def _updater(self, index: sqlite3.Connection) -> Updater:
        return Updater(self.fleet, index, self.marks, self._progress, self._in_background)

    def _update(self, index: sqlite3.Connection) -> int:
        update = self._updater(index)
        version = update.update_all(outlines=self._outlines)
        self._report(update.unreadable)
        self.counting_problem = update.counter.problem
        self._updated = True
        return hash((version, *self.marks.items()))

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


def conversation_of(
    session: Session, output_limit: int | None = None, detailed_bytes: int | None = None
) -> Conversation:
    from clikae.model.conversation import Conversation

    conversation = Conversation(output_limit, detailed_bytes)
    ENGINES[session.tank.engine].sessions.read(session.location, conversation)
    return conversation
