"""An agent's life: starting its engine, listening to it, moving it off a dry tank, and ending it."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from clikae.adapters.abilities.driver import Driver
from clikae.adapters.registry import ENGINES, drivers_of
from clikae.agents.agent_processes import AgentProcesses
from clikae.agents.turns import Turns
from clikae.failover import policy
from clikae.failover.limit_watcher import LimitWatcher
from clikae.failover.policy import LimitAction
from clikae.fuel import next_tank
from clikae.mail import file_transport
from clikae.mail.delivery import MailDelivery
from clikae.model.agent import RequestKind, TurnOutcome
from clikae.model.fuel import Observation
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay import brief_delivery, copy_session
from clikae.relay.brief_facts import GO_ON
from clikae.sessions.index import Index
from clikae.store import agent_records
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError

READY_SECONDS = 15

_RECORD_SECONDS = 1.5  # an engine may report a failed turn before it has written down why
_RECONSIDER_SECONDS = 10


class EndedError(Exception):
    """The agent is over, for the reason given."""


class AgentRunner:
    def __init__(
        self, fleet: Fleet, entry: AgentRecord, line: Path, post: Callable[[Callable[[], object]], None]
    ) -> None:
        self._fleet, self.entry, self._line, self._post = fleet, entry, line, post
        self.log = partial(agent_records.log_event, fleet.store, entry.name)
        self.turns = Turns(entry.name, entry.permissions, self.log)
        self.delivery = MailDelivery(fleet, entry, self._records)
        self.host: AgentProcesses | None = None
        self.driver: Driver | None = None
        self.limit: Observation | None = None
        self._path: str | None = None
        self._tries = 0
        self._has_moved = False
        self._must_restart = False  # a limit may have left a dialog open
        self._started = self._began = self._reconsider_at = self._active_at = time.time()

    def start(self, *, carried: bool = False) -> None:
        entry, self._path, self._tries = self.entry, None, 1
        self.delivery.recover()
        entry.folder, entry.ended, entry.trouble = str(socket_folder()), "exited", None
        agent_records.save(self._fleet.store, entry)

        def post(call: Callable[[], object]) -> None:
            self._post(lambda: self.host is host and call())  # an earlier run's news is no longer wanted

        self.host = host = AgentProcesses(self._fleet, entry, self._line, self._session(), post)
        host.is_carried, self._started, self._must_restart = carried, time.time(), False
        self.driver = drivers_of(entry.engine).start(host, self)
        self.turns.driver = self.driver if self._active_at >= self._started else None

    def close(self) -> None:
        driver, host = self.driver, self.host
        self.driver = self.turns.driver = self.host = None
        self.turns.forget_requests()
        with suppress(ClikaeError, OSError):  # whatever is left is ended below
            if driver:
                driver.close()
            if host:
                host.end_interface()
        agent_records.clear_away(self.entry)
        agent_records.save(self._fleet.store, self.entry)

    @property
    def state(self) -> str:
        if self.turns.driver is None:
            is_stuck = time.time() > self._started + READY_SECONDS or (
                self.driver and self.driver.activity == "waiting"
            )
            return "waiting" if is_stuck else "busy"
        return "dry" if self.limit else self.turns.state

    def _try_again(self) -> None:
        """grok's leader can drop the interface as it starts, and then ends for want of a client."""
        host, tries = self.host, self._tries
        if (
            not (host and self.turns.driver is None and self.state == "busy")
            or tries >= drivers_of(self.entry.engine).start_attempts
        ):
            raise EndedError(f"{self.entry.engine} ended")
        self.close()
        self.start(carried=host.is_carried)
        self._tries = tries + 1

    def tick(self) -> None:
        if self.driver is None or self.host is None or not self.host.is_whole():
            self._try_again()
            return
        self.driver.poll()
        file_transport.serve(self._fleet.store, self.entry.name, self.entry.folder)
        if self.limit and (self.turns.queue or time.time() > self._reconsider_at):
            self._consider(self.limit)
        if self.turns.driver is None or self.limit:
            return
        state = self.turns.state
        has_mail = self.delivery.is_due(idle=state == "idle")
        if self._must_restart and (has_mail or self.turns.queue):
            self._restart()
            return
        self.turns.advance()
        if has_mail and not (self.turns.queue and not self.turns.current):
            self.turns.driver.offer_mail()
        if state != "idle" or has_mail:
            self._active_at = time.time()
        elif self.entry.suspend_after and time.time() > self._active_at + self.entry.suspend_after:
            self._active_at = time.time()
            if not self.host.pane.is_watched():
                self.entry.ended = "suspended"
                raise EndedError("it was idle")

    # What the driver reports.

    def ready(self, session: str) -> None:
        if self.host and not self.host.is_whole():  # it ended while the session loaded, and will be started again
            return
        self.turns.driver, self._active_at = self.driver, time.time()
        if session != self.entry.session:
            self.entry.session, self._path = session, None
            agent_records.save(self._fleet.store, self.entry)
        self.log("ready", session=session, tank=self.entry.tank)

    def began(self) -> None:
        self.limit, self._must_restart, self._began = None, False, time.time()
        self.log("turn_began")

    def used(self, tool: str) -> None:
        self.log("tool", tool=tool)

    def asked(self, key: str, kind: RequestKind, tool: str | None, details: Any) -> None:
        self.turns.asked(key, kind, tool, details)

    def withdrawn(self, key: str) -> None:
        self.turns.withdrawn(key)

    def take_mail(self) -> str | None:
        return None if self.limit else self.delivery.take()

    def ended(self, outcome: TurnOutcome, reply: str, *, ours: bool) -> None:
        if outcome == "failed" and (limit := self._recorded_limit()):
            self.limit, self._must_restart = limit, True
            self.log("dry" if limit.kind == "limit" else "refused", tank=self.entry.tank, words=limit.words)
            self._reconsider_at = 0
        else:
            self.turns.finish(self.turns.current if ours else None, outcome, reply)

    # The session, and its limit.

    def _file(self) -> str | None:
        if self.entry.session is None:
            return None
        found = ENGINES[self.entry.engine].sessions.find(self._fleet.named(self.entry.tank), [self.entry.session])
        return found.location if found else None

    def _records(self) -> list[str]:
        return list(filter(None, [self._file()]))

    def _session(self) -> Session | None:
        """None until something has been said in it."""
        path = self._file()
        return Index(self._fleet).at_location(self._fleet.named(self.entry.tank), str(path)) if path else None

    def _watcher(self) -> LimitWatcher:
        return LimitWatcher(self._fleet.named(self.entry.tank), self._file, since=self._began - 1)

    def _recorded_limit(self) -> Observation | None:
        """The limit that ended the turn, or a refusal that another tank could get past."""
        watcher, deadline = self._watcher(), time.monotonic() + _RECORD_SECONDS
        while not watcher.poll(search=True) and not watcher.refusal and time.monotonic() < deadline:
            time.sleep(0.05)
        watcher.record_failure(self._fleet)
        return watcher.reason_to_move(chosen_by_clikae=self._has_moved)

    def _consider(self, limit: Observation) -> None:
        self._fleet = fleet = self._fleet.reloaded()
        own, readings = policy.outlook(fleet, fleet.named(self.entry.tank), self.entry.cwd)
        readings = [one for one in readings if ENGINES[one.tank.engine].drivers]
        wake_at, now, watcher = policy.wake_time(limit, own), time.time(), self._watcher()
        watcher.poll()
        when = {"wake": policy.wakes(fleet.store, own.tank, limit), "wake_due": wake_at is not None and now >= wake_at}
        move = policy.next_move(
            fleet.store.autonomy, own, readings, continues_by_itself=watcher.continues_by_itself(), **when
        )
        self._reconsider_at = min(now + _RECONSIDER_SECONDS, wake_at if wake_at and wake_at > now else float("inf"))
        if move is LimitAction.HOP:
            self._go_on(next_tank.reserves(readings, own.tank)[0].tank)
        elif move is LimitAction.WAKE:
            self._go_on(own.tank)
        elif limit.kind == "refused":  # no reset will end it
            self.limit = None
            self.turns.finish(self.turns.current, "failed", limit.words or "")
        elif own.state not in policy.STUCK and not self.turns.current and (self.turns.queue or not when["wake"]):
            self.limit = None
        else:
            self.turns.abandon("dry", limit.words or "")
            self.turns.last.outcome = "dry"

    def _go_on(self, target: Tank) -> None:
        self.close()
        entry, source, session, prompt = self.entry, self.entry.tank, self._session(), GO_ON
        self.delivery.recover()
        if session and target.engine != entry.engine:
            prompt, entry.session, entry.args = brief_delivery.write_brief(self._fleet, session)[0], None, []
        elif session and target.key != source:
            copy_session.transfer(self._fleet, session, target)
        entry.tank, self.limit = target.key, None
        self._has_moved = self._has_moved or target.key != source
        self.turns.go_on_with(prompt)
        self._fleet.store.add_to_history(f"auto: {source} → {target.key} (agent {entry.name})")
        self.log("moved", **{"from": source, "to": target.key})
        self.start(carried=target.key != source)

    def _restart(self) -> None:
        self.close()
        self.start()

    def last_words(self) -> str:
        """What is on the screen of an interface that has ended. It is shown to the user, and decides nothing."""
        with suppress(ClikaeError):
            lines = self.host.pane.screen().splitlines() if self.host and self.turns.driver is None else []
            return " ".join(line.strip() for line in lines if line.strip() and "Pane is dead" not in line)[-300:]
        return ""


def socket_folder() -> Path:
    """Not under TMPDIR, which can be too long for a socket's path."""
    return Path(tempfile.mkdtemp(prefix=agent_records.FOLDER_PREFIX, dir=os.path.realpath("/tmp")))
