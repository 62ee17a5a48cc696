"""Agents among the sessions that are open."""

from __future__ import annotations

from contextlib import suppress

from clikae.model import formatting
from clikae.model.open_session import OpenSession
from clikae.sessions import live
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, UnreadableError


def open_sessions_and_agents(fleet: Fleet) -> list[OpenSession]:
    found, agents = live.open_sessions_and_panes(fleet.ai_tanks), []
    if (fleet.store.root / "agents").exists():
        from clikae.agents import client

        # A listing goes on without the agents that cannot be read. `agent ps` names them.
        try:
            listed = client.listed(problems=[])
        except UnreadableError:
            listed = []
        for agent in listed:
            with suppress(ClikaeError):  # its tank has gone
                row = agent.status()
                activity = row["state"] if row["state"] in ("idle", "busy", "waiting") else None
                one = OpenSession(fleet.get(row["engine"], row["tank"]), row["session"], activity, cwd=row["cwd"])
                agents.append(one._replace(agent=agent.name, words=formatting.agent_state(row)))
    driven = {one.session_id for one in agents if one.activity or one.words == "dry"}
    return [*agents, *(one for one in found if one.session_id is None or one.session_id not in driven)]
