"""Running one agent: starting its engine, listening to it, and getting it past a limit."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from clikae.adapters.abilities.driver import Driver
from clikae.adapters.registry import ENGINES, drivers_of
from clikae.agents import ipc
from clikae.agents.agent_processes import AgentProcesses
from clikae.agents.turns import Turns
from clikae.failover import notifications, policy
from clikae.failover.failover import Failover
from clikae.failover.limit_watcher import LimitWatcher
from clikae.failover.policy import LimitAction
from clikae.fuel import next_tank
from clikae.mail import file_transport
from clikae.mail.delivery import MailDelivery
from clikae.model.agent import RequestKind, TurnOutcome
from clikae.model.consent import Consent, ConsentError, Consents
from clikae.model.fuel import Observation
from clikae.model.reporter import Reporter
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay.brief_facts import GO_ON, TAKE_OVER
from clikae.relay.carry import CarryOptions, CompletedCarry
from clikae.sessions.finder import locate
from clikae.sessions.index import Index
from clikae.store import agent_records
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError
from clikae.text.message import Message

READY_SECONDS = 15
# An engine may report a failed turn before it has written down why.
_WAIT_FOR_LIMIT_RECORD_SECONDS = 1.5
_DECIDE_AGAIN_SECONDS = 10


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
        self._fleet = Fleet(fleet.context._replace(reporter=_EventReporter(self.log_event)))
        self._socket_path = socket_path
        self._post = post
        self.record = record
        self.turns = Turns(record.name, record.permissions, self.log_event)
        self.mail = MailDelivery(fleet, record, self._location)
        self.processes: AgentProcesses | None = None
        self.driver: Driver | None = None
        self._known_location: str | None = None
        self._start_attempts = 0
        self._started_at = self._active_at = self._turn_began_at = time.time()
        self._is_in_a_turn = False
        self._mail_began_the_turn = False
        self._limit: Observation | None = None
        self._failover: Failover | None = None
        self._decide_at = 0.0
        self._has_moved = False
        self._must_restart = False  # a limit may have left a dialog open

    def start(self, *, carried: bool = False) -> None:
        record = self.record
        self._known_location = None
        self._start_attempts = 1
        self.mail.recover()
        record.folder = str(make_socket_folder())
        record.ended = "exited"  # set in advance: the state to show if the daemon dies
        record.trouble = None
        agent_records.save(self._fleet.store, record)

        def post(call: Callable[[], object]) -> None:
            # Drop callbacks from an engine process that has since been closed or replaced.
            self._post(lambda: call() if self.processes is processes else None)

        processes = AgentProcesses(self._fleet, record, self._socket_path, self._session(), post)
        processes.is_carried = carried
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
        agent_records.save(self._fleet.store, self.record)

    @property
    def state(self) -> str:
        if self.turns.driver is None:
            is_late = time.time() > self._started_at + READY_SECONDS
            is_at_a_dialog = self.driver and self.driver.activity == "waiting"
            return "waiting" if is_late or is_at_a_dialog else "busy"
        if self._limit:
            return "dry"
        state = self.turns.state
        return "busy" if state == "idle" and self.mail.is_resending else state

    def tick(self) -> None:
        if self.driver is None or self.processes is None or not self.processes.all_running():
            self._start_again()
            return
        self.driver.poll()
        file_transport.serve(self._fleet.store, self.record.name, self.record.folder)
        if self._limit and (self.turns.queue or time.time() > self._decide_at):
            self._decide(self._limit)
        if self.turns.driver is None or self._limit:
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
        self.start(carried=processes.is_carried)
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
        if session != self.record.session:
            self.record.session = session
            self._known_location = None
            agent_records.save(self._fleet.store, self.record)
        self.log_event("ready", session=session, tank=self.record.tank)

    def began(self) -> None:
        if self._limit:  # a turn began after the limit, started by a person or by the engine
            self.mail.send_cut_off_mail()
        self._limit = None
        self._must_restart = False
        self._is_in_a_turn = True
        self._turn_began_at = time.time()
        self.log_event("turn_began")

    def used(self, tool: str) -> None:
        self.log_event("tool", tool=tool)

    def asked(self, key: str, kind: RequestKind, tool: str | None, details: Any) -> None:
        self.turns.asked(key, kind, tool, details)

    def withdrawn(self, key: str) -> None:
        self.turns.withdrawn(key)

    def take_mail(self) -> str | None:
        text = None if self._limit else self.mail.take()
        if text and not self._is_in_a_turn and not self.turns.current:
            self._mail_began_the_turn = True
        return text

    def ended(self, outcome: TurnOutcome, reply: str, *, ours: bool) -> None:
        self._is_in_a_turn = False
        limit = self._recorded_limit() if outcome == "failed" else None
        if limit is None:
            self._mail_began_the_turn = self.mail.turn_ended()
            self.turns.finish(self.turns.current if ours else None, outcome, reply)
            return
        self.mail.turn_was_cut_off()
        self._limit = limit
        self._must_restart = True
        self._decide_at = 0
        self._failover = Failover(
            self._fleet, self._tank(), [self.record.cwd], can_take=_can_run_an_agent
        )
        self.log_event(
            "dry" if limit.kind == "limit" else "refused", tank=self.record.tank, words=limit.words
        )

    # The session, and its limit.

    def _tank(self) -> Tank:
        return self._fleet.named(self.record.tank)

    def _location(self) -> str | None:
        """None until something has been said in the session."""
        if self.record.session is None:
            return None
        if self._known_location is None or not self._is_still_there(self._known_location):
            if self.processes:
                self._known_location = locate(self._tank(), [self.record.session])
            else:
                # Unlike `locate`, `find` raises if the session cannot be read. Taking it for
                # missing would start a new session in its place.
                found = ENGINES[self.record.engine].sessions.find(
                    self._tank(), [self.record.session]
                )
                self._known_location = found.location if found else None
        return self._known_location

    def _is_still_there(self, location: str) -> bool:
        try:
            ENGINES[self.record.engine].sessions.storage.describe(location)
        except FileNotFoundError:
            return False
        return True

    def _session(self) -> Session | None:
        location = self._location()
        return Index(self._fleet).at_location(self._tank(), location) if location else None

    def _watcher(self) -> LimitWatcher:
        return LimitWatcher(self._tank(), self._location, since=self._turn_began_at - 1)

    def _recorded_limit(self) -> Observation | None:
        """The limit that ended the turn, or a refusal that another tank could get past."""
        watcher = self._watcher()
        deadline = time.monotonic() + _WAIT_FOR_LIMIT_RECORD_SECONDS
        while not watcher.poll(search=True) and not watcher.refusal and time.monotonic() < deadline:
            time.sleep(0.05)
        watcher.record_failure(self._fleet)
        return watcher.reason_to_move(chosen_by_clikae=self._has_moved)

    def _decide(self, limit: Observation) -> None:
        failover = self._failover
        assert failover
        watcher = self._watcher()
        watcher.poll()
        notifications.limit_hit(self._fleet, failover.tank, limit, self.record.session)
        action, outlook = failover.decide(limit, continues_by_itself=watcher.continues_by_itself())
        self._fleet = failover.fleet
        self._decide_at = failover.next_look_at(limit, _DECIDE_AGAIN_SECONDS)
        if action is LimitAction.MOVE:
            self._move(failover)
        elif action is LimitAction.WAKE:
            self.close()
            self._fleet.store.add_to_history(
                f"auto: {self.record.tank} woke (agent {self.record.name})"
            )
            # A wake is logged as a move from the tank to itself.
            self.log_event("moved", **{"from": self.record.tank, "to": self.record.tank})
            self._go_on(GO_ON if self._session() else None)
        elif limit.kind == "refused":  # no reset will end it
            self._limit = None
            self._mail_began_the_turn = False
            self.turns.finish(self.turns.current, "failed", limit.words or "")
        elif not outlook.own.is_stuck and not self.turns.current and self._may_go_on_here(limit):
            self._limit = None
            self._mail_began_the_turn = False
            self.mail.send_cut_off_mail()
        else:
            self.turns.abandon("dry", limit.words)
            if self.turns.last.outcome != "dry":  # no caller's prompt was waiting on this turn
                self.turns.finish(None, "dry", limit.words)

    def _may_go_on_here(self, limit: Observation) -> bool:
        """Whether the agent may leave its dry state, now that its tank no longer reads as dry."""
        if self.turns.queue:
            return True
        if policy.wakes(self._fleet.store, self._tank(), limit):
            return False  # the scheduled wake will resume the work
        return not self.mail.has_cut_off_mail or policy.may_try_again(limit, time.time())

    def _move(self, failover: Failover) -> None:
        """End the engine, and start it on the first reserve that takes the session."""
        self.close()
        record = self.record
        failover.session = self._session()
        result = self._carry_to_a_reserve(failover)
        if result is None:
            self._decide_at = 0
            self.start()
            return
        source = record.tank
        target = result.carry.target
        if target.engine != record.engine:
            record.args = []
        record.tank = target.key
        record.tank_id = str(target.folder_id)
        record.session = result.session.id if result.session else None
        self._fleet = failover.fleet
        self._has_moved = True
        self.log_event("moved", **{"from": source, "to": target.key})
        if result.brief and result.session is None:  # no session holds the brief: send it as text
            self._mail_began_the_turn = False
            self._go_on(result.brief)
        elif result.carry.mechanism == "brief":
            self._go_on(TAKE_OVER)
        else:
            self._go_on(GO_ON if result.session else None, carried=result.session is not None)

    def _carry_to_a_reserve(self, failover: Failover) -> CompletedCarry | None:
        def accept_only_terms(consent: Consent) -> bool:
            self.log_event("warning", text=consent.reason)
            return consent.kind == "terms"

        options = CarryOptions("auto", history_note=f"agent {self.record.name}")
        while reserves := failover.look().reserves:
            autonomy = failover.fleet.store.autonomy
            target = reserves[0].tank
            if not policy.goes_unasked(autonomy, failover.tank, target):
                break
            consents = Consents(policy.standing_consents(autonomy), accept_only_terms)
            try:
                result = failover.move_to(target, consents, options)
            except ConsentError:  # `move_to` has logged which one it lacks
                return None
            if result:
                return result
        return None

    def _go_on(self, prompt: str | None, *, carried: bool = False) -> None:
        """Start the engine, and give it the work that was cut off.

        With no `prompt`, the cut-off turn's own text is sent again.
        """
        self._limit = None
        if self.turns.current or not self._mail_began_the_turn:
            self.turns.go_on_with(prompt)
        self._mail_began_the_turn = False
        self.mail.send_cut_off_mail()
        self.start(carried=carried)


def _can_run_an_agent(tank: Tank) -> bool:
    return next_tank.in_rotation(tank) and ENGINES[tank.engine].drivers is not None


def make_socket_folder() -> Path:
    """A new folder for an agent's sockets.

    It is not under TMPDIR, whose path can be too long for a socket.
    """
    return Path(tempfile.mkdtemp(prefix=agent_records.FOLDER_PREFIX, dir=os.path.realpath("/tmp")))
