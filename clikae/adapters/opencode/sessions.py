"""Listing, comparing and cleaning opencode's sessions. `transcript.py` reads one."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING

from clikae.adapters.abilities.sessions import SessionStore
from clikae.adapters.opencode import database, layout
from clikae.adapters.storage import Records, Storage, WholeRecords
from clikae.model.open_session import OpenSession
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system import files, paths

if TYPE_CHECKING:
    from clikae.adapters.copies import Relation
    from clikae.model.conversation import Conversation
    from clikae.model.index_entry import IndexEntry


class DatabaseSessions(Storage):
    """Storage in which a location names a session in opencode's database."""

    def describe(self, location: str) -> SessionRef:
        return database.describe(location)

    def read_since(self, location: str, cursor: str | None = None) -> Records:
        return WholeRecords(database.records_of(location))

    def identity(self, location: str) -> Hashable:
        path, session_id = layout.split(location)
        return paths.identity(path), session_id

    def mark_used(self, location: str) -> None:
        """Do nothing. Only opencode writes there, and its import has set the time."""

    def move_to_trash(self, location: str) -> None:
        from clikae.adapters.opencode.writer import move_to_trash

        move_to_trash(location)


class OpencodeSessions(SessionStore):
    """The sessions of an opencode tank."""

    storage = DatabaseSessions()
    records_tokens = True

    def list_sessions(self, tank: Tank) -> Iterator[SessionRef]:
        return (log for log in self.list_logs(tank) if log.is_session)

    def list_logs(self, tank: Tank) -> Iterator[SessionRef]:
        path = layout.database_of(tank)
        try:
            yield from database.sessions_in(path)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            raise files.unreadable(path, error) from None

    def id_of(self, location: str) -> str:
        return location.rpartition("#")[2]

    def extend(self, entry: IndexEntry, location: str, records: Iterable[bytes]) -> None:
        from clikae.adapters.opencode import transcript

        transcript.extend(entry, records)

    def read(self, location: str, conversation: Conversation) -> None:
        from clikae.adapters.opencode import transcript

        transcript.read(database.records_of(location), conversation)

    def compare(self, this: str, other: str) -> Relation:
        from clikae.adapters.opencode.exports import compare

        return compare(this, other)

    def open_sessions(self, tank: Tank) -> Iterator[OpenSession]:
        from clikae.adapters.opencode.open_sessions import open_sessions

        return open_sessions(tank)
