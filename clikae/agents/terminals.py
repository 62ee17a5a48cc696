"""Finding the terminal that an open session is shown in, whoever started it."""

from __future__ import annotations

from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.agents import client
from clikae.model.agent import INSIDE
from clikae.model.open_session import OpenSession
from clikae.sessions import live, supervisors
from clikae.store.fleet import Fleet
from clikae.system import paths, processes, tmux


class Terminal(NamedTuple):
    """Where a session is shown. All is None for one that runs with no terminal."""

    pane: tmux.Pane | None = None
    device: str | None = None  # such as /dev/ttys004
    program: str | None = None  # such as iTerm.app


def terminal_of(fleet: Fleet, open_session: OpenSession) -> Terminal:
    """For an agent, that is a terminal which is attached to it."""
    if open_session.agent:
        viewers = client.pane_of(fleet.store, open_session.agent).viewers()
        found = [_terminal_of_process(pid) for pid in viewers]
        return next((one for one in found if one.pane), Terminal())
    return _terminal_of_process(interface_of(fleet, open_session))


def screen_of(fleet: Fleet, open_session: OpenSession) -> str | None:
    """The text on a session's screen, if it is in tmux."""
    if open_session.agent:
        return client.pane_of(fleet.store, open_session.agent).screen()
    pane = terminal_of(fleet, open_session).pane
    return tmux.screen_of(pane) if pane else None


def interface_of(fleet: Fleet, open_session: OpenSession) -> int | None:
    """The process that has the session's terminal: its supervisor, or else its engine.

    None if the session is held by a server, and it is not clear which of that one's clients it is.
    """
    tank = open_session.tank
    own = (open_session.session_id, None)  # a supervisor takes a few seconds to notice its session
    running = supervisors.running(fleet.store)
    ours = [one for one in running if one.tank == tank.key and one.session in own]
    known = next((one.pid for one in ours if one.session), None)
    if known:
        return known
    process = processes.with_id(open_session.pid)
    argv = (processes.ask(process.cmdline) or []) if process else []
    if ENGINES[tank.engine].is_daemon(argv):
        return _only_client(open_session, {one.pid for one in running if one not in ours})
    engine_or_launcher = processes.lineage(open_session.pid)[:2]
    above = (one.pid for one in ours if one.engine_pid in engine_or_launcher)
    return next(above, open_session.pid)


def _only_client(open_session: OpenSession, others: set[int]) -> int | None:
    """`others` are the supervisors of other sessions."""
    tank = open_session.tank
    engine = ENGINES[tank.engine]
    place = (open_session.pid, open_session.cwd)
    if sum((one.pid, one.cwd) == place for one in live.visible_sessions([tank])) > 1:
        return None

    def is_a_client(process: processes.Process) -> bool:
        if not process.runs(engine.name) or engine.is_daemon(process.argv):
            return False
        if others & set(processes.lineage(process.pid)):
            return False
        if processes.variable_of(process.pid, INSIDE):  # it belongs to an agent
            return False
        on_its_tank = (
            paths.is_same(process.variable, tank.path) if process.variable else tank.is_default
        )
        return on_its_tank and paths.is_same(process.cwd, open_session.cwd or process.cwd)

    clients = [one.pid for one in processes.of_this_user(engine.variable) if is_a_client(one)]
    # A launcher and the program that it starts are on one terminal.
    by_device = {device: pid for pid in clients if (device := processes.terminal_of(pid))}
    return next(iter(by_device.values())) if len(by_device) == 1 else None


def _terminal_of_process(pid: int | None) -> Terminal:
    lineage = processes.lineage(pid)
    for server in dict.fromkeys([None, tmux.server_in(processes.variable_of(pid, "TMUX"))]):
        by_process = {pane.pid: pane for pane in tmux.panes(server)}
        pane = next((by_process[one] for one in lineage if one in by_process), None)
        if pane:
            return Terminal(pane)
    device = processes.terminal_of(pid) if pid else None
    return Terminal(None, device, device and processes.variable_of(pid, "TERM_PROGRAM"))
