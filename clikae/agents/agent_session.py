"""Finding the record of the session that an agent has open."""

from __future__ import annotations

from typing import TYPE_CHECKING

from clikae.adapters.registry import ENGINES
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.sessions.finder import locate
from clikae.sessions.index import Index

if TYPE_CHECKING:
    from clikae.agents.runner import AgentRunner


class AgentSession:
    """The session of one agent, on whichever tank it is now."""

    def __init__(self, runner: AgentRunner) -> None:
        self._runner = runner
        self._known_location: str | None = None

    @property
    def tank(self) -> Tank:
        return self._runner.fleet.named(self._runner.record.tank)

    def forget_location(self) -> None:
        self._known_location = None

    def location(self) -> str | None:
        """None until something has been said in the session."""
        record = self._runner.record
        if record.session is None:
            return None
        if self._known_location is None or not self._is_still_there(self._known_location):
            if self._runner.processes:
                self._known_location = locate(self.tank, [record.session])
            else:
                # Unlike `locate`, `find` raises if the session cannot be read. Taking it for
                # missing would start a new session in its place.
                found = ENGINES[record.engine].sessions.find(self.tank, [record.session])
                self._known_location = found.location if found else None
        return self._known_location

    def _is_still_there(self, location: str) -> bool:
        try:
            ENGINES[self._runner.record.engine].sessions.storage.describe(location)
        except FileNotFoundError:
            return False
        return True

    def recorded(self) -> Session | None:
        location = self.location()
        return Index(self._runner.fleet).at_location(self.tank, location) if location else None
