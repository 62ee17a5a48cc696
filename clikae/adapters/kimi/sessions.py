"""Listing, comparing and cleaning kimi's sessions. `transcript.py` reads one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters.abilities.sessions import SessionStore
from clikae.adapters.kimi.layout import MAIN_WIRE, STATE, WIRE, folder_of, group_of
from clikae.adapters.reading import from_each
from clikae.model.json_access import Record
from clikae.model.open_session import OpenSession
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system import files

if TYPE_CHECKING:
    from clikae.adapters.copies import Relation
    from clikae.model.conversation import Conversation
    from clikae.model.index_entry import IndexEntry


class KimiSessions(SessionStore):
    """The sessions of a kimi tank. Its own index misses copied ones, so the folders are read."""

    records_tokens = True

    def list_sessions(self, tank: Tank) -> Iterator[SessionRef]:
        return (log for log in self.list_logs(tank) if log.is_session)

    def list_logs(self, tank: Tank) -> Iterator[SessionRef]:
        return from_each(tank.path / "sessions", lambda group: from_each(group, _logs_in))

    def id_of(self, location: str) -> str:
        session = folder_of(location).name
        agent = Path(location).parent.name
        return session if agent == "main" else f"{session}.{agent}"

    def folder_for(self, tank: Tank, cwd: str) -> Path:
        return group_of(tank, cwd)

    def parts_of(self, tank: Tank, locations: Sequence[str]) -> Iterator[list[str]]:
        return ([str(folder_of(location))] for location in locations)

    def extend(self, entry: IndexEntry, location: str, records: Iterable[bytes]) -> None:
        from clikae.adapters.kimi import transcript

        transcript.extend(entry, location, records)

    def read(self, location: str, conversation: Conversation) -> None:
        from clikae.adapters.kimi import transcript

        transcript.read(location, conversation)

    def compare(self, this: str, other: str) -> Relation:
        from clikae.adapters import copies

        return copies.compare(Path(this), Path(other), _is_bookkeeping)

    def open_sessions(self, tank: Tank) -> Iterator[OpenSession]:
        from clikae.adapters.kimi.open_sessions import open_sessions

        return open_sessions(tank)


def _is_bookkeeping(record: Record) -> bool:
    return not str(record.get("type")).startswith("context.")


def _logs_in(folder: str) -> Iterator[SessionRef]:
    found = dict(files.find(folder, (WIRE, STATE), depth=2))
    state = found.get(f"{folder}/{STATE}")
    if state is None:  # it is written last
        return
    for path, status in found.items():
        if path == f"{folder}/{MAIN_WIRE}":  # a new title changes only the state
            yield SessionRef(path, status.st_size, max(status.st_mtime_ns, state.st_mtime_ns))
        elif path.endswith(WIRE):
            yield SessionRef(path, status.st_size, status.st_mtime_ns, is_session=False)
