"""Listing, comparing and cleaning claude's sessions. `transcript.py` reads one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters.abilities.sessions import SessionStore, up_to_first_prompt
from clikae.adapters.claude.slug import slug
from clikae.adapters.reading import files_under, from_each
from clikae.model import formatting
from clikae.model.fuel import DAY
from clikae.model.json_access import instant_at, number_at, text_at
from clikae.model.open_session import OpenSession
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system import files
from clikae.system.jsonl import Lines, lines_with, records
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.adapters.copies import Relation
    from clikae.model.conversation import Conversation, Step
    from clikae.model.file_edit import FileRecord
    from clikae.model.index_entry import IndexEntry

RETENTION_KEY = "cleanupPeriodDays"
RETENTION_DAYS = 30  # unless that setting says otherwise
_SUBAGENT_DEPTH = 4  # a workflow puts its subagents in folders of its own
FOLDERS_BY_ID = ("file-history", "session-env", "tasks")


class ClaudeSessions(SessionStore):
    """The sessions of a claude tank."""

    records_tokens = True

    def list_sessions(self, tank: Tank) -> Iterator[SessionRef]:
        return _sessions_under(tank.path / "projects", depth=1)

    def list_logs(self, tank: Tank) -> Iterator[SessionRef]:
        return from_each(tank.path / "projects", _logs_in)

    def list_for(self, tank: Tank, cwd: str) -> Iterator[SessionRef]:
        return _sessions_under(self.folder_for(tank, cwd), depth=0)

    def id_of(self, location: str) -> str:
        return os.path.basename(location).removesuffix(".jsonl")

    def folder_for(self, tank: Tank, cwd: str) -> Path:
        return tank.path / "projects" / slug(cwd)

    def parts_of(self, tank: Tank, locations: Sequence[str]) -> Iterator[list[str]]:
        present = {
            name: {entry.name for entry in files.entries(tank.path / name)}
            for name in FOLDERS_BY_ID
        }
        for path in locations:
            folder = path.removesuffix(".jsonl")
            session = os.path.basename(folder)
            by_id = (
                f"{tank.path}/{name}/{session}" for name, ids in present.items() if session in ids
            )
            beside = [folder] if files.exists(folder) else []
            yield [path, *beside, *by_id]

    def leftovers(self, tank: Tank) -> Iterable[Path]:
        projects = [
            files.entries(project.path) for project in files.entries(tank.path / "projects")
        ]
        # A session that changed directory has side files under one project and its transcript under
        # another.
        names = {entry.name for project in projects for entry in project}
        return [
            Path(entry.path)
            for project in projects
            for entry in project
            if f"{entry.name}.jsonl" not in names
            and re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", entry.name)
            and entry.is_dir()
        ]

    def last_users(self, location: str, tanks: Sequence[Tank]) -> tuple[list[Tank], float]:
        """claude notes the organisation whenever another one serves the session.

        It does not note the seat.
        """
        from clikae.adapters.claude.login import read_state

        organisation = None
        at = 0.0
        for record in records(lines_with(location, b'"credential_org"', 0)):
            if text_at(record, "attachment", "type") == "credential_org":
                organisation = text_at(record, "attachment", "organizationUuid")
                at = instant_at(record, "timestamp") or 0
        if organisation is None:
            return [], 0
        return [
            tank
            for tank in tanks
            if text_at(read_state(tank), "oauthAccount", "organizationUuid") == organisation
        ], at

    def extend(self, entry: IndexEntry, location: str, records: Iterable[bytes]) -> None:
        from clikae.adapters.claude import indexing

        if _is_a_subagents(location):
            indexing.extend_subagent(entry, location, records)
        else:
            indexing.extend(entry, location, records)

    def read(self, location: str, conversation: Conversation) -> None:
        from clikae.adapters.claude import transcript

        transcript.read(Path(location), conversation)

    def file_records(self, location: str) -> Iterable[FileRecord]:
        from clikae.adapters.claude.file_records import file_records

        return file_records(Path(location))

    def compare(self, this: str, other: str) -> Relation:
        from clikae.adapters import copies
        from clikae.adapters.claude import transcript

        return copies.compare(Path(this), Path(other), transcript.is_bookkeeping)

    def open_sessions(self, tank: Tank) -> Iterator[OpenSession]:
        from clikae.adapters.claude.open_sessions import open_sessions

        return open_sessions(tank)

    def is_left_out_of_picker(self, location: str) -> bool:
        first = next(records(lines_with(location, b'"entrypoint"', 0)), {})
        return (text_at(first, "entrypoint") or "").startswith("sdk")

    def was_misread(self, location: str, facts: Conversation, steps: Sequence[Step]) -> bool:
        from clikae.adapters.claude.misread import was_misread

        return was_misread(Path(location), facts, steps)

    def skim(self, location: str) -> IndexEntry:
        """The title records may be anywhere, and searching for them is quicker than parsing."""
        from clikae.model.index_entry import IndexEntry

        entry = IndexEntry()

        def opening_and_titles() -> Iterator[bytes]:
            opening_bytes = 0
            for line in up_to_first_prompt(Lines(location), entry):
                opening_bytes += len(line)
                yield line
            yield from lines_with(location, b'-title"', opening_bytes)

        self.extend(entry, location, opening_and_titles())
        return entry

    def lifetime(self, tank: Tank) -> float | None:
        # If the file cannot be read, the default is assumed, so that a warning is early and not
        # late.
        days = number_at(files.read_json_or_empty(tank.path / "settings.json"), RETENTION_KEY)
        return (RETENTION_DAYS if days is None else days) * DAY

    def how_to_keep(self, tank: Tank) -> str:
        path = formatting.place(tank.path / "settings.json")
        return Message("raise_retention", setting=RETENTION_KEY, path=path)


def _sessions_under(folder: Path, depth: int) -> Iterator[SessionRef]:
    for file in files_under(folder, ".jsonl", depth=depth):
        if not _is_a_subagents(file.location):
            yield file


def _is_a_subagents(path: str) -> bool:
    return path.startswith("agent-", path.rfind("/") + 1)


def _logs_in(project: str) -> Iterator[SessionRef]:
    """A project's transcripts, and those of their subagents."""
    folders: list[str] = []
    for path, status in files.find(project, ".jsonl", 0, others=folders):
        file = SessionRef(path, status.st_size, status.st_mtime_ns)
        # Older versions put a subagent's beside the others.
        yield file._replace(is_session=False) if _is_a_subagents(path) else file
    for folder in folders:
        # A folder that cannot be read here must not make the sessions seem unreadable.
        subagents = files_under(f"{folder}/subagents", ".jsonl", _SUBAGENT_DEPTH)
        for file in files.readable_only(subagents):
            if _is_a_subagents(file.location):
                yield file._replace(is_session=False)
