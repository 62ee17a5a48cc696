"""Moving the responses that the index has found into the usage history."""

from __future__ import annotations

import sqlite3
from typing import NamedTuple

from clikae.sessions import database
from clikae.store.fleet import Fleet
from clikae.system import log, sealed
from clikae.text.errors import ClikaeError, explained
from clikae.usage import database as history_file

_BYTES_AT_ONCE = 4 * 2**20  # some 65,000 responses
_FEWEST_BYTES = 2**20
# What waits is counted once the sessions that are left to read are only this many times its size.
_LEFT_PER_BYTE_WAITING = 200


class _LastCount(NamedTuple):
    rounds: int  # how many were over
    left_round_open: bool


class UsageCounter:
    """Counts what waits in the index. If the history cannot take it, it goes on waiting."""

    def __init__(self, fleet: Fleet, index: sqlite3.Connection) -> None:
        self._fleet = fleet
        self._index = index
        self.problem: ClikaeError | None = None

    def start_again_if_history_is_behind(self) -> None:
        """If the history was deleted, or put back from a backup, read every file again."""
        store = self._fleet.store
        last = self._last_count()
        if last is None:
            return
        try:
            with history_file.viewed(store) as history:
                is_behind = history_file.finished_rounds(history) < last.rounds
            is_behind = is_behind or not history_file.exists(store)
        except (ClikaeError, OSError) as error:
            self._failed(error)
            return
        if is_behind:
            with self._index:
                self._index.execute("DELETE FROM files")
                self._index.execute("DELETE FROM counted")

    def count_some(self, bytes_left_to_read: int) -> None:
        """Add the waiting responses to the history during a long build, if there are enough.

        Counting much at once is quickest. But only one process can count, so towards the end it
        counts sooner. Otherwise it would still be counting when the workers had finished.
        """
        enough = max(_FEWEST_BYTES, bytes_left_to_read // _LEFT_PER_BYTE_WAITING)
        enough = min(enough, _BYTES_AT_ONCE)
        query = "SELECT total(length(responses)) FROM uncounted"
        if self.problem is None and self._index.execute(query).fetchone()[0] >= enough:
            self._add(_first_few(self._waiting()), ends_round=False)

    def count(self, *, ends_round: bool) -> None:
        """`ends_round` says that every tank has been read."""
        while self.problem is None:
            waiting = self._waiting()
            last = self._last_count()
            if not (waiting or (ends_round and last and last.left_round_open)):
                return
            keys = _first_few(waiting)
            is_last = len(keys) == len(waiting)
            self._add(keys, ends_round=ends_round and is_last)
            if is_last:
                return

    def _waiting(self) -> list[tuple[int, int]]:
        """The key and the size of each batch."""
        query = "SELECT key, length(responses) FROM uncounted ORDER BY key"
        return self._index.execute(query).fetchall()

    def _add(self, keys: list[int], *, ends_round: bool) -> None:
        from clikae.usage import batch, history

        # The newest sessions are read first, and the history takes the oldest first most quickly.
        query = """SELECT tank, session, parent, cwd, responses FROM uncounted
            WHERE key BETWEEN ? AND ? ORDER BY key DESC"""
        rows = self._index.execute(query, [keys[0], keys[-1]]).fetchall() if keys else []
        with database.decoding():  # now, so that a damaged index is not taken for a damaged history
            for *_, responses in rows:
                sealed.check(responses)
        batches = (
            batch.Batch(tank, session, parent, cwd, batch.unpacked(responses))
            for tank, session, parent, cwd, responses in rows
        )
        try:
            rounds = history.add(self._fleet, batches, ends_round=ends_round)
        except (ClikaeError, OSError) as error:
            self._failed(error)
            return
        # If this is cut short they are added again, which changes nothing.
        with self._index:
            self._index.executemany("DELETE FROM uncounted WHERE key = ?", zip(keys))
            self._index.execute("DELETE FROM counted")
            self._index.execute("INSERT INTO counted VALUES (?, ?)", [rounds, not ends_round])

    def _last_count(self) -> _LastCount | None:
        row = self._index.execute("SELECT rounds, is_open FROM counted").fetchone()
        with database.decoding():
            return _LastCount(int(row[0]), bool(row[1])) if row else None

    def _failed(self, error: ClikaeError | OSError) -> None:
        log.swallowed(error)
        self.problem = explained(error)


def _first_few(waiting: list[tuple[int, int]]) -> list[int]:
    """The keys of as many batches as may be in memory at once, given each one's key and size."""
    keys = []
    size = 0
    for key, length in waiting:
        if size > _BYTES_AT_ONCE:
            break
        keys.append(key)
        size += length
    return keys
