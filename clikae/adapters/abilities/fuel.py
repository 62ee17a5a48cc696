"""What an engine records and reports about its quota."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from clikae.adapters.storage import JsonLinesFiles, Storage
from clikae.model.fuel import Observation
from clikae.model.json_access import Record
from clikae.model.session import SessionRef
from clikae.model.tank import Tank

if TYPE_CHECKING:
    from clikae.system.stdio_rpc import StartEngine


class SessionLog(NamedTuple):
    """The log that holds one session's replies and limits."""

    location: str
    mark: bytes = b""  # if other sessions share the log, bytes that this one's records hold


class StatusLine(NamedTuple):
    """What an engine passed to its status line."""

    figures: list[Observation]
    session_id: str = ""
    progress: float = 0  # it grows whenever the session calls the model


class FuelSource(ABC):
    """Turns an engine's records into observations. `fuel/rules.py` draws the conclusions."""

    storage: Storage = JsonLinesFiles()
    can_be_asked = True

    @abstractmethod
    def logs(self, tank: Tank) -> Iterator[SessionRef]:
        """The places in which the engine records replies, limits and usage."""

    @abstractmethod
    def observe(
        self, log: SessionRef, lines: Iterable[bytes], memo: Record
    ) -> Iterator[Observation]:
        """What these records show. `memo` is kept, as JSON, for the ones that are added later."""

    def reconcile(self, tank: Tank, logged: list[Observation]) -> list[Observation]:
        """The logs' observations, with what the engine's small state files add or rule out."""
        return logged

    def log_of(self, tank: Tank, session_location: str) -> SessionLog:
        """By default a session is its own log."""
        return SessionLog(session_location)

    def continues_by_itself(self, session_location: str) -> bool:
        """Whether the engine has said that it will go on when the limit resets."""
        return False

    def read_status_line(self, payload: Record, now: float) -> StatusLine:
        return StatusLine([])

    def ask(self, tank: Tank, start: StartEngine) -> list[Observation]:
        """If `can_be_asked`: ask the engine for its figures, with no model call."""
        return []
