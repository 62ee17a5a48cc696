"""Listing the open sessions, with the agents among them."""

from __future__ import annotations

from clikae.model import formatting
from clikae.model.open_session import OpenSession
from clikae.sessions import live
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError, UnreadableError


def open_sessions_and_agents(fleet: Fleet) -> list[OpenSession]:
    """The agents first, and then every open session that no agent drives."""
    agents = _agents(fleet) if (fleet.store.root / "agents").exists() else []
    driven = {agent.session_id for agent in agents if agent.activity or agent.agent_state == "dry"}
    sessions = live.open_sessions_and_panes(fleet.ai_tanks)
    others = [
        found for found in sessions if found.session_id is None or found.session_id not in driven
    ]
    return [*agents, *others]


def _agents(fleet: Fleet) -> list[OpenSession]:
    """A listing goes on without the agents that cannot be read. `agent ps` names them."""
    from clikae.agents import client

    found = []
    with log.ignoring(UnreadableError):
        for agent in client.listed(fleet.store, problems=[]):
            with log.ignoring(ClikaeError):  # its tank has gone
                row = agent.status()
                found.append(
                    OpenSession(
                        fleet.get(row["engine"], row["tank"]),
                        row["session"],
                        row["state"] if row["state"] in ("idle", "busy", "waiting") else None,
                        cwd=row["cwd"],
                        agent=agent.name,
                        agent_state=row["state"],
                        words=formatting.agent_state(row),
                    )
                )
    return found
