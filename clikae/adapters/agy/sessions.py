"""Listing, comparing and cleaning agy's sessions. `transcript.py` reads one."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from clikae.adapters.abilities.sessions import SessionStore
from clikae.adapters.agy.layout import id_of, transcripts
from clikae.model.json_access import Record, text_at
from clikae.model.open_session import OpenSession
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system import files
from clikae.system.jsonl import records_or_none
from clikae.system.sqlite import SQLITE_ERRORS

if TYPE_CHECKING:
    from clikae.adapters.copies import Relation
    from clikae.model.conversation import Conversation, Step
    from clikae.model.index_entry import IndexEntry

_BY_ID = (
    *(f"conversations/{{}}.{suffix}" for suffix in ("db", "db-wal", "db-shm", "pb")),
    "annotations/{}.pbtxt",
)


class AgySessions(SessionStore):
    """The sessions of an agy tank."""

    def list_sessions(self, tank: Tank) -> Iterator[SessionRef]:
        home = tank.path / "antigravity-cli"
        # These files only give titles and directories. A conversation is listed and searched
        # without them.
        newest = files.read_json_or_empty(home / "cache/last_conversations.json")
        folders: dict[str | None, str | None] = {
            str(conversation): cwd for cwd, conversation in newest.items()
        }
        for path in (home / "brain/history.jsonl", home / "history.jsonl"):
            folders |= {
                text_at(row, "conversationId"): text_at(row, "workspace")
                for row in records_or_none(path)
            }
        summaries = _summaries(home / "conversation_summaries.db")
        for file in transcripts(tank):
            summary = summaries.get(id_of(file.location), {})
            uri = re.search(r'file://([^"]+)', text_at(summary, "workspace_uris") or "")
            cwd = unquote(uri[1]) if uri else folders.get(id_of(file.location))
            if not summary.get("parent_conversation_id"):
                yield file._replace(title=text_at(summary, "title"), cwd=cwd)

    def id_of(self, location: str) -> str:
        return id_of(location)

    def folder_for(self, tank: Tank, cwd: str) -> Path:
        """Conversations are filed by id, whatever their directory."""
        return tank.path / "antigravity-cli/brain"

    def parts_of(self, tank: Tank, locations: Sequence[str]) -> Iterator[list[str]]:
        for path in locations:
            brain = Path(path).parents[2]
            others = (
                tank.path / "antigravity-cli" / pattern.format(brain.name) for pattern in _BY_ID
            )
            yield [str(brain), *(str(other) for other in others if files.exists(other))]

    def extend(self, entry: IndexEntry, location: str, records: Iterable[bytes]) -> None:
        from clikae.adapters.agy import transcript

        transcript.extend(entry, location, records)

    def read(self, location: str, conversation: Conversation) -> None:
        from clikae.adapters.agy import transcript

        transcript.read(Path(location), conversation)

    def compare(self, this: str, other: str) -> Relation:
        from clikae.adapters import copies
        from clikae.adapters.agy import transcript

        return copies.compare(Path(this), Path(other), transcript.is_bookkeeping)

    def open_sessions(self, tank: Tank) -> Iterator[OpenSession]:
        """agy keeps a lock file for each open conversation, which does not say what it is doing."""
        from clikae.system import locks

        for lock, pid in locks.held_in(tank.path / "antigravity-cli/presence", "agy").items():
            yield OpenSession(tank, lock.stem, None, pid)

    def was_misread(self, location: str, facts: Conversation, steps: Sequence[Step]) -> bool:
        from clikae.adapters.agy.misread import was_misread

        return was_misread(Path(location), facts, steps)


def _summaries(path: Path) -> dict[str, Record]:
    """agy's own index, which can lag or miss rows."""
    # Unless agy has it open, even a read-only connection would leave journal files in the tank.
    uri = f"{path.as_uri()}?mode=ro&immutable={int(not os.path.exists(f'{path}-shm'))}"
    with suppress(*SQLITE_ERRORS, IndexError), closing(sqlite3.connect(uri, uri=True)) as index:
        index.row_factory = sqlite3.Row
        return {
            row["conversation_id"]: dict(row)
            for row in index.execute("SELECT * FROM conversation_summaries")
        }
    return {}
