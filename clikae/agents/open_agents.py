"""Listing the open sessions, with the agents among them."""

from __future__ import annotations

from clikae.failover.stopped import StoppedSessions
from clikae.model import formatting
from clikae.model.open_session import OpenSession
from clikae.sessions import live
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError, UnreadableError


def open_sessions_and_agents(
    fleet: Fleet, stopped: StoppedSessions | None = None
) -> list[OpenSession]:
    """The agents first, and then every open session that no agent drives.

    A caller that asks often passes the same `stopped` each time.
    """
    agents = _agents(fleet) if (fleet.store.root / "agents").exists() else []
    driven = {agent.session_id for agent in agents if agent.activity or agent.agent_state == "dry"}
    sessions = (stopped or StoppedSessions()).marked(
        fleet, live.open_sessions_and_panes(fleet.ai_tanks)
    )
    engines = {
        found.session_id: found
        for found in sessions
        if found.session_id and found.session_id in driven
    }
    others = [found for found in sessions if found.session_id not in engines]
    return [
        *(_with_engine(agent, engines.get(agent.session_id or "")) for agent in agents),
        *others,
    ]


def _with_engine(agent: OpenSession, engine: OpenSession | None) -> OpenSession:
    """An agent's row, with what only its engine's own files tell."""
    if engine is None:
        return agent
    since = engine.since if engine.state_code == agent.state_code else None
    return agent._replace(pid=engine.pid, since=since)


def _agents(fleet: Fleet) -> list[OpenSession]:
    """A listing goes on without the agents that cannot be read. `agent ps` names them."""
    from clikae.agents import client

    found = []
    with log.ignoring(UnreadableError):
        for agent in client.listed(fleet.store, problems=[]):
            with log.ignoring(ClikaeError):  # its tank has gone
                row = agent.status()
                requests = agent.pending() if row["state"] == "waiting" else []
                found.append(
                    OpenSession(
                        fleet.get(row["engine"], row["tank"]),
                        row["session"],
                        row["state"] if row["state"] in ("idle", "busy", "waiting") else None,
                        cwd=row["cwd"],
                        agent=agent.name,
                        agent_state=row["state"],
                        words=formatting.agent_state(row),
                        request=next(iter(requests), None),
                    )
                )
    return found
