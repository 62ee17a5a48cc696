"""An agent's prompts, turns and open requests."""

from __future__ import annotations

import itertools
import os
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from clikae.adapters.abilities.driver import Driver
from clikae.model.agent import Decision, Permissions, Request, RequestKind, TurnOutcome
from clikae.text.errors import ClikaeError, CodedError

MAX_QUEUED = 100

_DIALOG_SECONDS = 1.5  # an engine's own state lags a little behind an answer


@dataclass
class Ticket:
    """One prompt, and how its turn ended."""

    number: int
    text: str
    is_command: bool = False
    outcome: TurnOutcome | None = None
    reply: str | None = None


class Turns:
    """An agent's queue of prompts, its present turn, and the requests that wait for a decision."""

    def __init__(self, name: str, permissions: Permissions, log: Callable[..., None]) -> None:
        self._name = name
        self._permissions = permissions
        self._log = log
        self._numbers = itertools.count(1)
        self._dialog_since = 0.0
        self._keys: dict[str, str] = {}  # a request's id, and the driver's name for it
        self.driver: Driver | None = None  # None until it is ready
        self.queue: deque[Ticket] = deque()
        self.current: Ticket | None = None
        self.last = Ticket(0, "", outcome="completed")
        self.tickets: dict[int, Ticket] = {}
        self.requests: dict[str, Request] = {}

    def enqueue(self, text: str, *, is_command: bool = False) -> Ticket:
        if len(self.queue) >= MAX_QUEUED:
            raise CodedError("queue_full", name=self._name, max_queued=MAX_QUEUED)
        ticket = Ticket(next(self._numbers), text, is_command)
        self.tickets[ticket.number] = ticket
        self.tickets.pop(ticket.number - 10 * MAX_QUEUED, None)
        self.queue.append(ticket)
        return ticket

    def go_on_with(self, text: str | None) -> None:
        """Send the turn that was cut off again, with this text or else its own.

        It keeps its ticket, so that its caller gets the reply.
        """
        ticket = self.current or Ticket(0, text or "")
        self.current = None
        ticket.text = text or ticket.text
        if ticket.text:
            self.queue.appendleft(ticket)

    def interrupt(self) -> None:
        while self.queue:
            self.finish(self.queue.pop(), "interrupted", "")
        if self.driver:
            self.driver.interrupt()
            self.forget_requests()

    @property
    def state(self) -> str:
        activity = self.driver.activity if self.driver else "busy"
        self._dialog_since = (
            (self._dialog_since or time.monotonic()) if activity == "waiting" else 0
        )
        if self.requests or (
            self._dialog_since and time.monotonic() > self._dialog_since + _DIALOG_SECONDS
        ):
            return "waiting"
        return "idle" if activity == "idle" and not (self.current or self.queue) else "busy"

    def advance(self) -> None:
        if (
            self.driver
            and self.queue
            and not (self.current or self.requests)
            and self.driver.activity == "idle"
        ):
            ticket = self.queue[0]
            try:
                if self.driver.send(ticket.text, command=ticket.is_command):
                    self.current = self.queue.popleft()
                    self._log("prompt", text=ticket.text)
            except ClikaeError as error:
                self.finish(self.queue.popleft(), "failed", str(error))

    def finish(self, ticket: Ticket | None, outcome: TurnOutcome, reply: str | None) -> None:
        """Record how a turn ended.

        A turn with no ticket was a person's, or was woken by mail.
        """
        self.last = ticket or Ticket(0, "")
        self.last.outcome = outcome
        self.last.reply = reply
        self.current = None if ticket is self.current else self.current
        self._log("turn_ended", outcome=outcome, reply=reply)

    def abandon(self, outcome: TurnOutcome, why: str | None) -> None:
        for ticket in filter(None, [self.current, *self.queue]):
            self.finish(ticket, outcome, why)
        self.queue.clear()

    def asked(self, key: str, kind: RequestKind, tool: str | None, details: Any) -> None:
        request = Request(f"{self._name}:{os.urandom(3).hex()}", self._name, kind, tool, details)
        self.requests[request.id] = request
        self._keys[request.id] = key
        self._log("pending", id=request.id, kind=kind, tool=tool, input=details)
        if self._permissions != "ask":
            self.decide(
                request.id, Decision(False, message="No one is there to allow this, or to answer.")
            )

    def withdrawn(self, key: str) -> None:
        for request_id in [candidate for candidate, known in self._keys.items() if known == key]:
            del self.requests[request_id], self._keys[request_id]
            self._log("resolved", id=request_id, allowed=None)

    def forget_requests(self) -> None:
        self._dialog_since = 0
        for key in list(self._keys.values()):
            self.withdrawn(key)

    def decide(self, request_id: str, decision: Decision) -> None:
        if request_id not in self.requests or self.driver is None:
            raise CodedError("request_not_waiting", request_id=request_id[:60])
        if decision.answers and self.requests[request_id].kind in ("permission", "plan"):
            raise CodedError("not_a_question", request_id=request_id)
        self.driver.decide(self._keys[request_id], decision)
        del self.requests[request_id], self._keys[request_id]
        self._dialog_since = 0
        self._log("resolved", id=request_id, allowed=decision.allowed)
