"""Finding the terminal that an open session is shown in, whoever started it."""

from __future__ import annotations

from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.agents import client
from clikae.agents.server_clients import possible_clients
from clikae.model.open_session import OpenSession
from clikae.sessions import supervisors
from clikae.store.fleet import Fleet
from clikae.system import processes, tmux


class Terminal(NamedTuple):
    """Where a session is shown. All is None for one that runs with no terminal."""

    pane: tmux.Pane | None = None
    device: str | None = None  # such as /dev/ttys004
    program: str | None = None  # such as iTerm.app

    @property
    def name(self) -> str:
        place = f"tmux {self.pane.session} {self.pane.id}" if self.pane else self.program
        return f"{self.device} ({place})" if place else self.device or "?"


def terminal_of(fleet: Fleet, open_session: OpenSession) -> Terminal:
    """For an agent, that is a terminal which is attached to it."""
    if open_session.agent:
        viewers = client.pane_of(fleet.store, open_session.agent).viewers()
        found = [terminal_of_process(pid) for pid in viewers]
        return next((one for one in found if one.pane), Terminal())
    possible = interfaces_of(fleet, open_session)
    return terminal_of_process(possible[0]) if len(possible) == 1 else Terminal()


def screen_of(fleet: Fleet, open_session: OpenSession) -> str | None:
    """The text on a session's screen, if it is in tmux."""
    if open_session.agent:
        return client.pane_of(fleet.store, open_session.agent).screen()
    pane = terminal_of(fleet, open_session).pane
    return tmux.screen_of(pane) if pane else None


def interfaces_of(fleet: Fleet, open_session: OpenSession) -> list[int]:
    """The process that has the session's terminal: its supervisor, or else its engine.

    There are several if a server holds the session, and it is not clear which client shows it.
    """
    tank = open_session.tank
    own = (open_session.session_id, None)  # a supervisor takes a few seconds to notice its session
    running = supervisors.running(fleet.store)
    ours = [one for one in running if one.tank == tank.key and one.session in own]
    known = next((one.pid for one in ours if one.session), None)
    if known:
        return [known]
    process = processes.with_id(open_session.pid)
    argv = (processes.ask(process.cmdline) or []) if process else []
    if ENGINES[tank.engine].is_daemon(argv):
        others = {one.pid for one in running if one not in ours}
        return possible_clients(fleet, open_session, others)
    engine_or_launcher = processes.lineage(open_session.pid)[:2]
    above = [one.pid for one in ours if one.engine_pid in engine_or_launcher]
    return above[:1] or engine_or_launcher[:1]


def terminal_of_process(pid: int) -> Terminal:
    device = processes.terminal_of(pid)
    return Terminal(
        tmux.pane_of(pid), device, device and processes.variable_of(pid, "TERM_PROGRAM")
    )
