"""Running one agent: starting its engine, and listening to it."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from clikae.adapters.abilities.driver import Driver
from clikae.adapters.registry import drivers_of
from clikae.agents import ipc
from clikae.agents.agent_failover import AgentFailover
from clikae.agents.agent_processes import AgentProcesses
from clikae.agents.agent_session import AgentSession
from clikae.agents.turns import Turns
from clikae.mail import file_transport
from clikae.mail.delivery import MailDelivery
from clikae.model.agent import RequestKind, TurnOutcome
from clikae.model.reporter import Reporter
from clikae.store import agent_records
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError
from clikae.text.message import Message

READY_SECONDS = 15


class EndedError(Exception):
    """The agent is over, for the reason given."""


class _EventReporter(Reporter):
    """Puts warnings into the agent's events, since nobody watches a daemon."""

    def __init__(self, log_event: Callable[..., None]) -> None:
        self._log_event = log_event

    def warn(self, message: str) -> None:
        self._log_event("warning", text=message)


class AgentRunner:
    """One agent's state machine, and its driver's `Listener`.

    All of it runs on the daemon's thread. Other threads use `post` to queue a function there.
    """

    def __init__(
        self,
        fleet: Fleet,
        record: AgentRecord,
        socket_path: Path,
        post: Callable[[Callable[[], object]], None],
    ) -> None:
        self.log_event = partial(agent_records.log_event, fleet.store, record.name)
        self.fleet = Fleet(fleet.context._replace(reporter=_EventReporter(self.log_event)))
        self._socket_path = socket_path
        self._post = post
        self.record = record
        self.turns = Turns(record.name, record.permissions, self.log_event)
        self.session = AgentSession(self)
        self.failover = AgentFailover(self)
        self.mail = MailDelivery(fleet, record, self.session.location)
        self.processes: AgentProcesses | None = None
        self.driver: Driver | None = None
        self._start_attempts = 0
        self._started_at = self._active_at = self.turn_began_at = time.time()
        self._is_in_a_turn = False
        self._mail_began_the_turn = False
        self._must_restart = False  # a limit may have left a dialog open

    def start(self) -> None:
        record = self.record
        self.session.forget_location()
        self._start_attempts = 1
        self.mail.recover()
        record.folder = str(make_socket_folder())
        record.ended = "exited"  # set in advance: the state to show if the daemon dies
        record.trouble = None
        agent_records.save(self.fleet.store, record)

        def post(call: Callable[[], object]) -> None:
            # Drop callbacks from an engine process that has since been closed or replaced.
            self._post(lambda: call() if self.processes is processes else None)

        processes = AgentProcesses(
            self.fleet, record, self._socket_path, self.session.recorded(), post
        )
        processes.is_carried = record.is_carried
        self.processes = processes
        self._started_at = time.time()
        self._must_restart = False
        self.driver = drivers_of(record.engine).start(processes, self)
        # The driver may have called `ready` inside `start`, before `self.driver` was set.
        was_ready_at_once = self._active_at >= self._started_at
        self.turns.driver = self.driver if was_ready_at_once else None

    def close(self) -> None:
        driver = self.driver
        processes = self.processes
        self.driver = self.turns.driver = self.processes = None
        self.turns.forget_requests()
        with log.ignoring(ClikaeError, OSError):  # whatever is left is ended below
            if driver:
                driver.close()
            if processes:
                processes.end_interface()
        ipc.clear_away(self.record)
        agent_records.save(self.fleet.store, self.record)

    @property
    def state(self) -> str:
        if self.turns.driver is None:
            is_late = time.time() > self._started_at + READY_SECONDS
            is_at_a_dialog = self.driver and self.driver.activity == "waiting"
            return "waiting" if is_late or is_at_a_dialog else "busy"
        if self.failover.limit:
            return "dry"
        state = self.turns.state
        return "busy" if state == "idle" and self.mail.is_resending else state

    def tick(self) -> None:
        if self.driver is None or self.processes is None or not self.processes.all_running():
            self._start_again()
            return
        self.driver.poll()
        file_transport.serve(
            self.fleet.store, self.record.name, self.record.folder, is_idle=not self._is_in_a_turn
        )
        self.failover.act_if_due()
        if self.turns.driver is None or self.failover.limit:
            return
        is_idle = self.turns.state == "idle"
        has_mail = self.mail.is_due(idle=is_idle)
        if self._must_restart and (has_mail or self.turns.queue):
            self.close()
            self.start()
            return
        self.turns.advance()
        prompt_goes_first = self.turns.queue and not self.turns.current
        if has_mail and not prompt_goes_first:
            self.turns.driver.offer_mail()
        if has_mail or not is_idle:
            self._active_at = time.time()
        else:
            self._suspend_if_due(self.processes)

    def _start_again(self) -> None:
        """The engine has ended. Some engines get another try if that was before they were ready."""
        processes = self.processes
        attempts = self._start_attempts
        was_starting = self.turns.driver is None and self.state == "busy"
        if (
            not (processes and was_starting)
            or attempts >= drivers_of(self.record.engine).start_attempts
        ):
            raise EndedError(Message("engine_ended", engine=self.record.engine))
        self.close()
        self.start()
        self._start_attempts = attempts + 1

    def _suspend_if_due(self, processes: AgentProcesses) -> None:
        suspend_after = self.record.suspend_after
        if suspend_after and time.time() > self._active_at + suspend_after:
            self._active_at = time.time()
            if not processes.pane.is_watched():
                self.record.ended = "suspended"
                raise EndedError(self.record.ended)

    def startup_screen(self) -> str:
        """The end of the engine's screen, if it exited before it was ready. Otherwise empty.

        It is added to the error that the user sees.
        """
        if self.processes is None or self.turns.driver is not None:
            return ""
        lines: list[str] = []
        with log.ignoring(ClikaeError):
            lines = self.processes.pane.screen().splitlines()
        return " ".join(
            line.strip() for line in lines if line.strip() and "Pane is dead" not in line
        )[-300:]

    # What the driver reports.

    def ready(self, session: str) -> None:
        # One of the engine's processes has died meanwhile. `tick` will restart it or give up.
        if self.processes and not self.processes.all_running():
            return
        self.turns.driver = self.driver
        self._active_at = time.time()
        if session != self.record.session or self.record.is_carried:
            self.record.session = session
            self.record.is_carried = False
            self.session.forget_location()
            agent_records.save(self.fleet.store, self.record)
        self.log_event("ready", session=session, tank=self.record.tank)

    def began(self) -> None:
        if self.failover.limit:  # a person or the engine began this turn after the limit
            self.mail.send_cut_off_mail()
        self.failover.limit = None
        self._must_restart = False
        self._is_in_a_turn = True
        self.turn_began_at = time.time()
        self.log_event("turn_began")

    def used(self, tool: str) -> None:
        self.log_event("tool", tool=tool)

    def asked(self, key: str, kind: RequestKind, tool: str | None, details: Any) -> None:
        self.turns.asked(key, kind, tool, details)

    def withdrawn(self, key: str) -> None:
        self.turns.withdrawn(key)

    def take_mail(self) -> str | None:
        text = None if self.failover.limit else self.mail.take()
        if text and not self._is_in_a_turn and not self.turns.current:
            self._mail_began_the_turn = True
        return text

    def ended(self, outcome: TurnOutcome, reply: str, *, ours: bool) -> None:
        self._is_in_a_turn = False
        limit = self.failover.recorded_limit() if outcome == "failed" else None
        if limit is None:
            self._mail_began_the_turn = self.mail.turn_ended()
            self.turns.finish(self.turns.current if ours else None, outcome, reply)
            return
        self.mail.turn_was_cut_off()
        self._must_restart = True
        self.failover.begin(limit)

    # What its failover asks of it.

    def forget_cut_off_turn(self) -> None:
        self._mail_began_the_turn = False

    def go_on(self, prompt: str | None) -> None:
        """Start the engine, and give it the work that was cut off.

        With no `prompt`, the cut-off turn's own text is sent again.
        """
        if self.turns.current or not self._mail_began_the_turn:
            self.turns.go_on_with(prompt)
        self._mail_began_the_turn = False
        self.mail.send_cut_off_mail()
        self.start()


def make_socket_folder() -> Path:
    """A new folder for an agent's sockets.

    It is not under TMPDIR, whose path can be too long for a socket.
    """
    return Path(tempfile.mkdtemp(prefix=agent_records.FOLDER_PREFIX, dir=os.path.realpath("/tmp")))
