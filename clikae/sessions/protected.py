"""The sessions that `clean` never ticks by itself."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from clikae.model.json_access import text_at
from clikae.model.tank import Tank
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import files
from clikae.text.message import Message


class Protected:
    """The sessions that an agent, a job, a solo tank or a bound tank still needs."""

    def __init__(self, fleet: Fleet) -> None:
        self._agents = _agents_by_session(fleet.store)
        self._store = fleet.store
        self._bound = {key for keys in bindings.listed(fleet).values() for key in keys}

    @cached_property
    def _jobs(self) -> dict[str, str]:
        """The label of each job that has not ended, by the id of each of its sessions."""
        from clikae.store import job_queue

        with job_queue.viewed(self._store) as queue:
            jobs = queue.unfinished()
        return {session_id: job.label for job in jobs for _, session_id in job.progress.sessions}

    def agent_of(self, session_id: str) -> str | None:
        return self._agents.get(session_id)

    def why(self, session_id: str, only_copy_in: Sequence[Tank]) -> str | None:
        """The reason to keep a copy, if there is one.

        `only_copy_in` are the tanks that would be left without any.
        """
        agent = self.agent_of(session_id)
        if agent:
            return Message("agent_uses_it", agent=agent)
        if session_id in self._jobs:
            return Message("job_uses_it", job=self._jobs[session_id])
        for tank in only_copy_in:
            if tank.solo:
                return Message("only_copy_in_solo", tank=tank.key)
            if tank.key in self._bound:
                return Message("only_copy_in_bound", tank=tank.key)
        return None


def _agents_by_session(store: Store) -> dict[str | None, str]:
    """The agents that can be resumed: all but the stopped.

    A record that cannot be read is an error.
    """
    found = {}
    for folder in files.entries(store.root / "agents"):
        agent = files.read_json(Path(folder.path, "agent.json"))
        if agent.get("ended") != "stopped":
            found[text_at(agent, "session")] = folder.name
    return found
