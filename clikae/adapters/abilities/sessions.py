"""Listing and reading the sessions that an engine has recorded."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters.storage import JsonLinesFiles, Storage
from clikae.model.open_session import OpenSession
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system import files

if TYPE_CHECKING:
    from clikae.adapters.copies import Relation
    from clikae.model.conversation import Conversation, Step
    from clikae.model.file_edit import FileRecord
    from clikae.model.index_entry import IndexEntry


class SessionStore(ABC):
    """A tank's sessions, wherever the engine keeps them. `storage.py` says what a location is."""

    storage: Storage = JsonLinesFiles()
    records_tokens = False  # whether `extend` adds responses

    @abstractmethod
    def list_sessions(self, tank: Tank) -> Iterator[SessionRef]:
        """If some cannot be listed, UnreadableError is raised after all the others."""

    def list_logs(self, tank: Tank) -> Iterator[SessionRef]:
        """The sessions, and any other logs of paid work, such as a subagent's."""
        return self.list_sessions(tank)

    @abstractmethod
    def id_of(self, location: str) -> str:
        """A session's id, as its location gives it."""

    def find(self, tank: Tank, ids: Collection[str]) -> SessionRef | None:
        """The newest session with one of these ids. It raises if that may be one it cannot list."""
        found, error = files.readable(self.list_sessions(tank))
        own = [ref for ref in found if self.id_of(ref.location) in ids]
        if error and not own:
            raise error
        return max(own, key=lambda ref: ref.changed_ns, default=None)

    @abstractmethod
    def extend(self, entry: IndexEntry, location: str, records: Iterable[bytes]) -> None:
        """Add newly written records to what the index knows of a session, or another log."""

    def skim(self, location: str) -> IndexEntry:
        """Just enough of a session to know its title and its directory."""
        from clikae.model.index_entry import IndexEntry

        entry = IndexEntry()
        self.extend(entry, location, up_to_first_prompt(self.storage.read_since(location), entry))
        return entry

    @abstractmethod
    def read(self, location: str, conversation: Conversation) -> None:
        """Fill the conversation with a whole session."""

    def file_records(self, location: str) -> Iterable[FileRecord]:
        """What the engine recorded of the files that a session changed or read, in order.

        For a call that is not among these, its own arguments are used.
        """
        return ()

    @abstractmethod
    def compare(self, this: str, other: str) -> Relation:
        """What the other copy of a session is, compared with this one."""

    def last_users(self, location: str, tanks: Sequence[Tank]) -> tuple[list[Tank], float]:
        """Of the tanks that share this very session, those that it last names, and when."""
        return [], 0

    def folder_for(self, tank: Tank, cwd: str) -> Path:
        """The folder under which the engine keeps the sessions of that directory."""
        return tank.path

    def list_for(self, tank: Tank, cwd: str) -> Iterator[SessionRef]:
        """At least the sessions under `folder_for`. An engine may list just those, for speed."""
        return self.list_sessions(tank)

    def open_sessions(self, tank: Tank) -> Iterator[OpenSession]:
        """The sessions that a running engine has open."""
        return iter(())

    def is_left_out_of_picker(self, location: str) -> bool:
        """Whether the engine's interface passes a session over when it looks for the latest."""
        return False

    def rejected_reasoning(self, location: str) -> bool:
        """Whether the last turn failed on encrypted reasoning that the service would not take."""
        return False

    def lifetime(self, tank: Tank) -> float | None:
        """How many seconds after its last write the engine deletes a session. None if never."""
        return None

    def how_to_keep(self, tank: Tank) -> str:
        """If there is a `lifetime`, the advice that stops the deletion."""
        return ""

    def parts_of(self, tank: Tank, locations: Sequence[str]) -> Iterator[list[str]]:
        """For each session, all that is deleted with it: its location, and any files or folders.

        The list is empty for a session that another one needs.
        """
        return ([location] for location in locations)

    def leftovers(self, tank: Tank) -> Iterable[Path]:
        """Side folders, named by a session's id, whose session is gone."""
        return ()

    def was_misread(self, location: str, facts: Conversation, steps: Sequence[Step]) -> bool:
        """Whether clikae 0.30.0 read these first steps differently.

        That version's experiments name steps by number alone, so one is checked before it goes on.
        """
        return False


def up_to_first_prompt(records: Iterable[bytes], entry: IndexEntry) -> Iterator[bytes]:
    """Yields records to whatever fills the entry, until the entry has a prompt."""
    for record in records:
        yield record
        if entry.messages and entry.messages[-1][0] == "prompt":
            return
