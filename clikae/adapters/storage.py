"""Where an engine's records are kept, and the one way in which the rest of clikae reads them.

A *location* is a string that names one session or log. Only its adapter knows what it means: it
may be a file's path, or a database and a key. A *cursor* is a string that says how far it was read.
"""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from typing import Protocol

from clikae.model.session import SessionRef
from clikae.system.jsonl import Lines

_RECENT_BYTES = 2**21


class Records(Protocol):
    """Some of the records at a location, each as the bytes of one JSON object."""

    @property
    def is_continued(self) -> bool:
        """False if they start from the beginning: there was no cursor, or it was out of date."""

    def __iter__(self) -> Iterator[bytes]: ...

    def cursor(self) -> str:
        """Where to go on from, once these have been read."""


class WholeRecords(list[bytes]):
    """Records that may change in place, so that no cursor can go on from them."""

    is_continued = False

    def cursor(self) -> str:
        return ""


class Storage(ABC):
    """Reads and deletes records by location. A location that is gone raises FileNotFoundError."""

    @abstractmethod
    def describe(self, location: str) -> SessionRef:
        """Its size, and the time of its last change."""

    @abstractmethod
    def read_since(self, location: str, cursor: str | None = None) -> Records:
        """The records that were added after the cursor."""

    def read_recent(self, location: str, cursor: str | None) -> Records:
        """Like `read_since`, but with no cursor to go on from it may leave out old records."""
        return self.read_since(location, cursor)

    def identity(self, location: str) -> Hashable:
        """A value that is equal for all the locations of one thing, as for links to one file."""
        return location

    def count_damaged(self, location: str) -> int:
        """How many of its records the engine could not read."""
        return 0

    @abstractmethod
    def mark_used(self, location: str) -> None:
        """Set the time of its last change to now."""

    @abstractmethod
    def move_to_trash(self, location: str) -> None:
        """Delete it in a way that leaves it in the system's trash."""


class JsonLinesFiles(Storage):
    """Storage in which a location is the path of a file with one record on each line."""

    def describe(self, location: str) -> SessionRef:
        status = os.stat(location)
        return SessionRef(location, status.st_size, status.st_mtime_ns)

    def read_since(self, location: str, cursor: str | None = None) -> Records:
        return Lines(location, cursor)

    def read_recent(self, location: str, cursor: str | None) -> Records:
        lines = Lines(location, cursor)
        if not lines.is_continued and not location.endswith(".zst"):
            lines.offset = max(0, lines.size - _RECENT_BYTES)
        return lines

    def identity(self, location: str) -> Hashable:
        status = os.stat(location)
        return status.st_dev, status.st_ino

    def count_damaged(self, location: str) -> int:
        return sum(line.rstrip()[-1:] not in (b"}", b"") for line in Lines(location))

    def mark_used(self, location: str) -> None:
        os.utime(location)

    def move_to_trash(self, location: str) -> None:
        from clikae.system import trash

        trash.discard(location)
