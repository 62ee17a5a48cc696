"""Closing a session that is open, whoever started it. Its record stays."""

from __future__ import annotations

import os

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.agents import terminals
from clikae.agents.client import AgentClient
from clikae.agents.open_agents import open_sessions_and_agents
from clikae.model.open_session import OpenSession
from clikae.store.fleet import Fleet
from clikae.system import processes, tmux
from clikae.text.errors import CodedError

_GRACE_SECONDS = 3


def close(fleet: Fleet, agreed: OpenSession, interface: int | None = None) -> None:
    """End its engine and the commands that it runs, if it is still what the user agreed to.

    `interface` is the user's choice, where several processes may be showing the session.
    """
    if agreed.agent:
        AgentClient(fleet.store, agreed.agent).stop()
        return
    open_now = open_sessions_and_agents(fleet)
    found = next((one for one in open_now if one.identity == agreed.identity), None)
    if found is None:
        raise CodedError("no_longer_open")
    possible = [pid for pid in terminals.interfaces_of(fleet, found) if interface in (None, pid)]
    if len(possible) != 1:
        raise CodedError("cannot_tell_its_process", engine=found.tank.engine)
    [pid] = possible
    if pid in processes.lineage(os.getpid()):
        raise CodedError("session_runs_this_command")
    if found.tmux and found.session_id is None:  # nothing is known of it but its tmux session
        tmux.close(found.tmux)
    else:
        _end_all_but_servers(ENGINES[found.tank.engine], pid)


def _end_all_but_servers(engine: Engine, pid: int) -> None:
    """An engine's background server may hold other sessions too, whichever process started it."""
    family = processes.family(pid)
    servers = [one for one in family if engine.is_daemon(processes.ask(one.cmdline) or [])]
    spared = {one for server in servers for one in processes.family(server.pid)}
    processes.end_all([one for one in family if one not in spared], _GRACE_SECONDS)
