"""Listing, comparing and cleaning grok's sessions. `transcript.py` reads one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters.abilities.sessions import SessionStore
from clikae.adapters.grok.layout import HISTORY, SUMMARY, UPDATES, group_name
from clikae.adapters.reading import from_each
from clikae.model.json_access import text_at
from clikae.model.open_session import OpenSession
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system import files, paths
from clikae.system.jsonl import last_records

if TYPE_CHECKING:
    from clikae.adapters.copies import Relation
    from clikae.model.conversation import Conversation, Step
    from clikae.model.file_edit import FileRecord
    from clikae.model.index_entry import IndexEntry


class GrokSessions(SessionStore):
    """The sessions of a grok tank."""

    records_tokens = True

    def list_sessions(self, tank: Tank) -> Iterator[SessionRef]:
        return from_each(tank.path / "sessions", lambda group: from_each(group, _file_in))

    def id_of(self, location: str) -> str:
        return os.path.basename(os.path.dirname(location))

    def folder_for(self, tank: Tank, cwd: str) -> Path:
        """The folder of a directory's sessions.

        grok names a very long directory's by a hash of its own, so then it may be any of them.
        """
        return tank.path / "sessions" / (group_name(cwd) or "")

    def parts_of(self, tank: Tank, locations: Sequence[str]) -> Iterator[list[str]]:
        return ([str(Path(path).parent)] for path in locations)

    def last_users(self, location: str, tanks: Sequence[Tank]) -> tuple[list[Tank], float]:
        """The summary names the home in which it began.

        Its time is given as 0, since every carry comes after that.
        """
        home = text_at(files.read_json(Path(location).with_name(SUMMARY)), "grok_home")
        return [tank for tank in tanks if home and paths.is_same(home, tank.path)], 0

    def extend(self, entry: IndexEntry, location: str, records: Iterable[bytes]) -> None:
        from clikae.adapters.grok import transcript

        transcript.extend(entry, location, records)

    def read(self, location: str, conversation: Conversation) -> None:
        from clikae.adapters.grok import transcript

        transcript.read(Path(location), conversation)

    def file_records(self, location: str) -> Iterable[FileRecord]:
        from clikae.adapters.grok.file_records import file_records

        return file_records(Path(location))

    def compare(self, this: str, other: str) -> Relation:
        from clikae.adapters.grok.copies import compare

        return compare(Path(this), Path(other))

    def open_sessions(self, tank: Tank) -> Iterator[OpenSession]:
        from clikae.adapters.grok.open_sessions import open_sessions

        return open_sessions(tank)

    def was_misread(self, location: str, facts: Conversation, steps: Sequence[Step]) -> bool:
        from clikae.adapters.grok.misread import was_misread

        return was_misread(Path(location), facts, steps)

    def rejected_reasoning(self, location: str) -> bool:
        updates = (record.get("params") for record in last_records(location))
        turn = next(
            (
                update
                for update in updates
                if text_at(update, "update", "sessionUpdate") == "turn_completed"
            ),
            None,
        )
        return "encrypted_content" in (text_at(turn, "update", "agent_result") or "")


def _file_in(folder: str) -> Iterator[SessionRef]:
    found = dict(files.find(folder, (UPDATES, HISTORY, SUMMARY), depth=0))
    summary = found.get(f"{folder}/{SUMMARY}")
    for path in (f"{folder}/{UPDATES}", f"{folder}/{HISTORY}"):
        if summary and path in found and found[path].st_size:
            yield SessionRef(
                path, found[path].st_size, max(found[path].st_mtime_ns, summary.st_mtime_ns)
            )
            return
