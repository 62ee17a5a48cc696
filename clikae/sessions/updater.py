"""Bringing the index up to date with the disk, and the usage history with the index."""

from __future__ import annotations

import os
import sqlite3
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.sessions.counting import UsageCounter
from clikae.sessions.job import Job
from clikae.sessions.marks import Marks
from clikae.sessions.unreadable import Unreadable
from clikae.store.fleet import Fleet
from clikae.system import files
from clikae.system.sealed import canonical
from clikae.text.errors import UnreadableError

Progress = Callable[[int, int], None]  # bytes done, bytes in all
_Known = tuple[object, ...]  # a file's size, time and labels, as the index has them
_PARALLEL_FROM_BYTES = 48 * 2**20
_HUGE_BYTES = 32 * 2**20
_MAX_PROCESSES = 4


class Updater:
    """One update of the index."""

    def __init__(
        self,
        fleet: Fleet,
        index: sqlite3.Connection,
        marks: Marks,
        progress: Progress,
        in_background: bool,
    ) -> None:
        self._in_background = in_background
        self._tanks = {tank.key: tank for tank in fleet.ai_tanks}
        self._index = index
        self._progress = progress
        self._names = {key: mark.name for key, mark in marks.items() if mark.name}
        self.counter = UsageCounter(fleet, index)
        self.counter.start_again_if_history_is_behind()
        self.unreadable: list[Unreadable] = []

    def update_all(self, *, outlines: bool = False) -> int:
        """Returns a number that changes when any file does.

        With `outlines`, a huge session that is new to the index is read only at its two ends.
        """
        self._forget_other_tanks()
        recorded = dict(self._index.execute("SELECT tank, checksum FROM listings"))
        # A file that another process indexes from now on may be missing from the lists below.
        last_key = self._index.execute("SELECT ifnull(max(key), 0) FROM files").fetchone()[0]
        checksums = {}
        changed: dict[str, list[Job]] = {}
        sessions = []
        for key, tank in self._tanks.items():
            found, problem = logs_of(tank)
            self.unreadable += [problem] if problem else []
            sessions += [(tank, found)]
            checksums[key] = self._checksum(found)
            if checksums[key] != recorded.get(key):
                changed[key] = self.jobs_for(tank, found)
        jobs = []
        for key, all_jobs in changed.items():
            jobs += self._forget_the_gone(key, all_jobs, last_key)
        if outlines:
            jobs = self._as_outlines(jobs, sessions)
        self.read(jobs)
        for key, all_jobs in changed.items():
            self._note_if_current(key, all_jobs, checksums[key])
        self.counter.count(ends_round=not any(job.is_outline for job in jobs))
        return hash((*checksums.items(), *(problem.error.path for problem in self.unreadable)))

    def update_for(self, tanks: Sequence[Tank], cwd: str | None) -> None:
        """Update just these tanks' sessions, and where it saves time, just that directory's."""
        jobs = []
        for tank in tanks:
            store = ENGINES[tank.engine].sessions
            query = "SELECT path FROM files WHERE tank = ? AND listed"
            known = {os.fsdecode(path) for (path,) in self._index.execute(query, [tank.key])}
            found, error = files.readable(
                store.list_for(tank, cwd) if cwd else store.list_sessions(tank)
            )
            if error is None:
                folder = f"{store.folder_for(tank, cwd) if cwd else tank.path}/"
                unseen = known - {file.location for file in found}
                forget(self._index, [path for path in unseen if path.startswith(folder)])
            jobs += self.out_of_date(self.jobs_for(tank, found))
        self.read(jobs)
        self.counter.count(ends_round=False)

    def update_since(self, tanks: Sequence[Tank], moment: float) -> None:
        """Update just those files of these tanks that have changed since then."""
        jobs = []
        for tank in tanks:
            found, _ = logs_of(tank)
            recent = [file for file in found if file.changed_ns >= moment * 1e9]
            jobs += self.out_of_date(self.jobs_for(tank, recent))
        self.read(jobs)
        self.counter.count(ends_round=False)

    def jobs_for(self, tank: Tank, found: Iterable[SessionRef]) -> list[Job]:
        key = tank.key
        if not self._names:
            return [Job(key, file) for file in found]
        id_of = ENGINES[tank.engine].sessions.id_of
        return [
            Job(key, file, self._names.get((tank.engine, id_of(file.location)))) for file in found
        ]

    def out_of_date(self, jobs: Sequence[Job]) -> list[Job]:
        known: dict[str, _Known] = {}
        for tank in {job.tank for job in jobs}:
            known |= self._known(tank)
        return _changed(known, jobs)

    def read(self, jobs: list[Job]) -> None:
        """Read these files into the index. Those that cannot be read are added to `unreadable`."""
        if not jobs:
            return
        jobs.sort(key=lambda job: -job.file.changed_ns)
        total = sum(job.file.size for job in jobs)
        done = 0

        def advance(size: int) -> None:
            nonlocal done
            done = min(total, done + size)
            self._progress(done, total or 1)
            self.counter.count_some(total - done)

        path = self._index.execute("PRAGMA database_list").fetchone()[2]  # empty if in memory
        if total > _PARALLEL_FROM_BYTES and len(jobs) > 2 * _MAX_PROCESSES and path:
            self._read_with_workers(Path(path), jobs, advance)
            jobs = self.out_of_date(jobs)
        for job, error in self._build(jobs, advance):
            self.unreadable.append(Unreadable(self._tanks[job.tank], error, job.file))

    def _read_with_workers(
        self, path: Path, jobs: Sequence[Job], advance: Callable[[int], None]
    ) -> None:
        from clikae.sessions import workers

        # A huge file that came last would keep one process busy while the others had nothing to do.
        jobs = sorted(jobs, key=lambda job: self._in_background or job.file.size < _HUGE_BYTES)
        count = 1 if self._in_background else min(os.cpu_count() or 1, _MAX_PROCESSES) - 1
        with workers.started(count, path, jobs) as others:
            if not self._in_background:
                self._build(
                    others.take_jobs(),
                    lambda size: advance(size + others.bytes_done(timeout=0)),
                )
            while others.are_running:
                advance(others.bytes_done(timeout=None))

    def _build(
        self, jobs: Iterable[Job], advance: Callable[[int], None]
    ) -> list[tuple[Job, UnreadableError]]:
        from clikae.sessions import indexer  # slow to load, so the workers are started first

        return indexer.build(self._index, jobs, advance)

    def _checksum(self, found: Sequence[SessionRef]) -> int:
        return zlib.crc32(canonical([*map(tuple, found), self._names]))

    def _known(self, tank: str) -> dict[str, _Known]:
        query = "SELECT path, size, changed_ns, labels FROM files WHERE tank = ?"
        return {os.fsdecode(row[0]): row[1:] for row in self._index.execute(query, [tank])}

    def _forget_other_tanks(self) -> None:
        for (tank,) in self._index.execute("SELECT DISTINCT tank FROM files").fetchall():
            if tank not in self._tanks:
                with self._index:
                    self._index.execute("DELETE FROM files WHERE tank = ?", [tank])

    def _forget_the_gone(self, tank: str, jobs: Sequence[Job], last_key: int) -> list[Job]:
        """Forget a tank's files that are not among these. Returns those that are out of date."""
        query = "SELECT path FROM files WHERE tank = ? AND key <= ?"
        paths = {os.fsdecode(path) for (path,) in self._index.execute(query, [tank, last_key])}
        forget(self._index, paths - {job.file.location for job in jobs})
        return self.out_of_date(jobs)

    def _note_if_current(self, tank: str, jobs: Sequence[Job], checksum: int) -> None:
        with self._index:
            # This takes the lock first, so that no other process changes the rows meanwhile.
            self._index.execute("DELETE FROM listings WHERE tank = ?", [tank])
            known = self._known(tank)
            if len(known) == len(jobs) and not _changed(known, jobs):
                self._index.execute("INSERT INTO listings VALUES (?, ?)", [tank, checksum])

    def _as_outlines(
        self, jobs: list[Job], sessions: Sequence[tuple[Tank, Sequence[SessionRef]]]
    ) -> list[Job]:
        """A session with several copies is read whole, since they have to be compared."""
        huge = [job for job in jobs if job.file.size > _HUGE_BYTES]
        if not huge:
            return jobs
        copies = Counter(
            ENGINES[tank.engine].sessions.id_of(file.location)
            for tank, found in sessions
            for file in found
        )
        query = "SELECT 1 FROM files JOIN digests USING (key) WHERE path = ? AND bookmark != ''"
        outlined = {
            job
            for job in huge
            if copies[ENGINES[job.engine].sessions.id_of(job.file.location)] == 1
            and not self._index.execute(query, [os.fsencode(job.file.location)]).fetchone()
        }
        return [job._replace(is_outline=job in outlined) for job in jobs]


def logs_of(tank: Tank) -> tuple[list[SessionRef], Unreadable | None]:
    """All of a tank's logs that could be listed, and what stood in the way of any others."""
    found: list[SessionRef] = []
    try:
        found.extend(ENGINES[tank.engine].sessions.list_logs(tank))
    except UnreadableError as error:
        return found, Unreadable(tank, error)
    except OSError as error:
        return found, Unreadable(tank, files.unreadable(error.filename or tank.path, error))
    return found, None


def forget(index: sqlite3.Connection, paths: Iterable[str]) -> None:
    rows = [[os.fsencode(path)] for path in paths]
    if rows:
        with index:
            index.executemany("DELETE FROM files WHERE path = ?", rows)


def _changed(known: dict[str, _Known], jobs: Iterable[Job]) -> list[Job]:
    changed = []
    for job in jobs:
        file = job.file
        size, changed_ns, labels = known.get(file.location, (None, None, None))
        is_same_size = size == file.size or file.is_size_estimated
        if not (is_same_size and changed_ns == file.changed_ns and labels == job.labels):
            changed.append(job._replace(is_new=size is None))
    return changed
