"""Listing, comparing and cleaning codex's sessions. `transcript.py` reads one."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters.abilities.sessions import SessionStore
from clikae.adapters.codex import rollouts
from clikae.model.json_access import text_at
from clikae.model.open_session import OpenSession
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system import files
from clikae.system.jsonl import last_records, lines_with

if TYPE_CHECKING:
    from clikae.adapters.copies import Relation
    from clikae.model.conversation import Conversation, Step
    from clikae.model.file_edit import FileRecord
    from clikae.model.index_entry import IndexEntry


class CodexSessions(SessionStore):
    """The sessions of a codex tank."""

    records_tokens = True

    def list_sessions(self, tank: Tank) -> Iterator[SessionRef]:
        return (file for file in _unarchived(tank) if file.is_session)

    def list_logs(self, tank: Tank) -> Iterator[SessionRef]:
        for file in files.readable_only(rollouts.rollouts(tank.path, rollouts.FOLDERS[1:])):
            yield file._replace(is_session=False)
        yield from _unarchived(tank)

    def id_of(self, location: str) -> str:
        return rollouts.ids_in_name(location)[0]

    def folder_for(self, tank: Tank, cwd: str) -> Path:
        """Threads are filed by date, whatever their directory."""
        return tank.path / "sessions"

    def parts_of(self, tank: Tank, locations: Sequence[str]) -> Iterator[list[str]]:
        threads: dict[str, list[str]] = {}
        owners = {}
        bases = []
        for file in rollouts.rollouts(tank.path):
            thread, own = rollouts.ids_in_name(file.location)
            threads.setdefault(thread, []).append(file.location)
            owners[own] = thread
            bases.append((thread, rollouts.base_of(file.location)))
        needed = {owners.get(base) for thread, base in bases if base and owners.get(base) != thread}
        for path in locations:
            thread, _ = rollouts.ids_in_name(path)
            yield [] if thread in needed else list(dict.fromkeys([path, *threads.get(thread, ())]))

    def last_users(self, location: str, tanks: Sequence[Tank]) -> tuple[list[Tank], float]:
        """Only the header names an account.

        Its time is given as 0, since every carry comes after it.
        """
        from clikae.adapters.codex.login import CodexLogin

        header = rollouts.header(location)
        workspace = text_at(header, "creator_account_id")
        user = text_at(header, "creator_user_id")

        def began_it(tank: Tank) -> bool:
            account = CodexLogin().read(tank).account
            return (
                workspace is not None
                and account.organisation == workspace
                and user in (None, account.user)
            )

        return [tank for tank in tanks if began_it(tank)], 0

    def extend(self, entry: IndexEntry, location: str, records: Iterable[bytes]) -> None:
        from clikae.adapters.codex import indexing

        indexing.extend(entry, location, records)

    def skim(self, location: str) -> IndexEntry:
        """Each turn may run in another directory, and searching is quicker than parsing."""
        entry = super().skim(location)
        if not location.endswith(".zst"):
            last_turn = deque(lines_with(location, b'"type":"turn_context"', 0), maxlen=1)
            self.extend(entry, location, last_turn)
        return entry

    def read(self, location: str, conversation: Conversation) -> None:
        from clikae.adapters.codex import transcript

        transcript.read(Path(location), conversation)

    def file_records(self, location: str) -> Iterable[FileRecord]:
        from clikae.adapters.codex.file_records import file_records

        return file_records(Path(location))

    def compare(self, this: str, other: str) -> Relation:
        from clikae.adapters.codex.copies import compare

        return compare(Path(this), Path(other))

    def open_sessions(self, tank: Tank) -> Iterator[OpenSession]:
        from clikae.adapters.codex.open_sessions import open_sessions

        return open_sessions(tank)

    def was_misread(self, location: str, facts: Conversation, steps: Sequence[Step]) -> bool:
        from clikae.adapters.codex.misread import was_misread

        return was_misread(Path(location), facts, steps)

    def rejected_reasoning(self, location: str) -> bool:
        turn = next(
            (
                record
                for record in last_records(location)
                if text_at(record, "payload", "type") == "task_complete"
            ),
            None,
        )
        return "invalid_encrypted_content" in (text_at(turn, "payload", "error", "message") or "")

    def is_left_out_of_picker(self, location: str) -> bool:
        return rollouts.header(location).get("source") == "exec"


def _unarchived(tank: Tank) -> Iterator[SessionRef]:
    """Each thread's current file, and then those that a revert has left behind."""
    titles = rollouts.titles(tank.path)
    found, failure = files.readable(rollouts.rollouts(tank.path, rollouts.FOLDERS[:1]))
    current = rollouts.current_among(found)
    for thread, file in current.items():
        yield file._replace(title=titles[thread]) if thread in titles else file
    if len(current) < len(found):
        for file in sorted(set(found) - set(current.values())):
            yield file._replace(is_session=False)
    if failure:
        raise failure
