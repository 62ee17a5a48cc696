"""An agent, as scripts, the commands and the board use it."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from clikae.agents import calls, ipc, starting
from clikae.agents.ipc import GoneError
from clikae.model.agent import Decision, Reply, Request
from clikae.store import agent_records
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import jsonl
from clikae.system.private_pane import PrivatePane
from clikae.text.errors import CodedError, UnreadableError

MAX_PROMPT_BYTES = 60_000

Answer = bool | str | Sequence[str] | Mapping[str, Any] | None
OnRequest = Callable[[Request], Answer]


class AgentClient:
    """A handle on one agent, by its name.

    `on_request` is called, during `ask` and `wait`, for each thing that the agent waits for. It
    returns True to allow, False to deny, the answers to questions, the fields of a form, or None to
    leave it to a person.
    """

    def __init__(self, store: Store, name: str, on_request: OnRequest | None = None) -> None:
        self.name = name
        self._store = store
        self._on_request = on_request
        self._record()

    def _record(self) -> AgentRecord:
        return agent_records.load(self._store, self.name)

    def _call(self, call: calls.Call) -> calls.Status:
        return ipc.call(self._store, self.name, call)

    def status(self) -> dict[str, Any]:
        """Its row of `clikae agent ps --json`."""
        record = self._record()
        status = calls.Status(
            "suspended" if record.ended == "suspended" else "exited", trouble=record.trouble
        )
        with suppress(TimeoutError, GoneError):  # its record and its lock then tell its state
            status = ipc.call(self._store, self.name, calls.Facts(), seconds=2)
        has_ended = status.state in ("exited", "suspended", "stopped")
        if has_ended and agent_records.is_running(self._store, self.name):
            status = calls.Status("busy")  # its daemon is starting, ending or moving the engine
        waiting_for = None
        if status.state == "waiting":
            waiting_for = status.requests[0].kind if status.requests else "dialog"
        return {
            "name": self.name,
            "engine": record.engine,
            "tank": record.tank.partition("/")[2],
            "session": record.session,
            "cwd": record.cwd,
            "state": status.state,
            "waiting_for": waiting_for,
            "queued": status.queued,
            "capped_until": status.capped_until,
            "trouble": status.trouble,
            "auto": record.auto,
            "moving_to": status.moving_to,
        }

    def ask(
        self, text: str, *, wait: bool = True, timeout: float | None = None, command: bool = False
    ) -> Reply:
        """Queue a prompt, and resume the agent if need be.

        Past `timeout` it raises TimeoutError, and the turn goes on.
        """
        if not text.strip() or len(text.encode(errors="replace")) > MAX_PROMPT_BYTES:
            raise CodedError("agent_prompt_size", limit=MAX_PROMPT_BYTES)
        if command and not text.lstrip().startswith("/"):
            raise CodedError("not_a_slash_command")
        try:
            status = self._call(calls.Ask(text, command))
        except GoneError:
            status = self._resume_and_call(calls.Ask(text, command))
        return (
            self._wait(status.ticket, timeout)
            if wait
            else Reply(self.name, status.session, None, None)
        )

    def _resume_and_call(self, call: calls.Call) -> calls.Status:
        with ipc.in_charge(self._store, self.name):
            with suppress(GoneError):  # another caller may have resumed it
                return self._call(call)
            starting.resume(Fleet(self._store.context), self.name)
            return self._call(call)

    def wait(self, *, timeout: float | None = None) -> Reply:
        """Wait until it has nothing more to do, or needs an answer.

        Returns how its last turn ended.
        """
        try:
            return self._wait(None, timeout)
        except GoneError:
            endings = [event for event in self.events() if event.get("event") == "turn_ended"]
            if not endings:
                raise
            last = endings[-1]
            session = self.status()["session"]
            return Reply(self.name, session, last.get("outcome"), last.get("reply"))

    def _wait(self, ticket: int | None, timeout: float | None) -> Reply:
        deadline = None if timeout is None else time.monotonic() + timeout
        known: list[str] = []
        while True:
            seconds = None if deadline is None else max(0.001, deadline - time.monotonic())
            status = ipc.call(self._store, self.name, calls.Wait(ticket, known), seconds)
            requests = [request for request in status.requests if request.id not in known]
            if status.outcome != "waiting" or not requests or not all(map(self._settle, requests)):
                return Reply(self.name, status.session, status.outcome, status.reply)
            known += [request.id for request in requests]

    def _settle(self, request: Request) -> bool:
        """Put a request to `on_request`. False if that leaves it to a person."""
        answer = self._on_request(request) if self._on_request else None
        if answer is None:
            return False
        if request not in self.pending():  # a person was quicker
            return True
        if answer is True:
            self.allow(request.id)
        elif answer is False:
            self.deny(request.id)
        elif isinstance(answer, str | Mapping):
            self.answer(request.id, answer)
        else:
            self.answer(request.id, *answer)
        return True

    def pending(self) -> list[Request]:
        """What it waits for a decision on."""
        with suppress(GoneError):
            return self._call(calls.Facts()).requests
        return []

    def allow(self, request_id: str) -> None:
        decide(self._store, request_id, Decision(True))

    def deny(self, request_id: str, message: str | None = None) -> None:
        decide(
            self._store,
            request_id,
            Decision(False, message=message) if message else Decision(False),
        )

    def answer(self, request_id: str, *answers: str | Mapping[str, Any]) -> None:
        """Give one answer for each question, or the fields of a form."""
        texts = tuple(
            answer if isinstance(answer, str) else json.dumps(dict(answer)) for answer in answers
        )
        decide(self._store, request_id, Decision(True, texts))

    def interrupt(self) -> None:
        """End the turn that is running, and drop the prompts that are queued."""
        self._call(calls.Interrupt())

    def suspend(self) -> None:
        """End its processes. The next `ask` resumes its session."""
        self._end(calls.Suspended())

    def stop(self) -> None:
        """End it. Its session stays, and its mail waits for the next agent of that name."""
        self._end(calls.Stopped())

    def _end(self, call: calls.Stopped | calls.Suspended) -> None:
        with ipc.in_charge(self._store, self.name):
            with suppress(GoneError):
                self._call(call)
            ipc.await_end(self._store, self.name)
            record = self._record()
            if record.ended != "stopped":
                record.ended = "stopped" if isinstance(call, calls.Stopped) else "suspended"
            ipc.tidy(self._store, record)

    def events(self, *, follow: bool = False) -> Iterator[dict[str, Any]]:
        """What has happened. With `follow`, it goes on for as long as the agent runs."""
        cursor = None
        while True:
            is_last = not follow or not agent_records.is_running(self._store, self.name)
            with suppress(FileNotFoundError):
                lines = jsonl.Lines(agent_records.events_file(self._store, self.name), cursor)
                yield from jsonl.records(lines)
                cursor = lines.cursor()
            if is_last:
                return
            time.sleep(0.1)

    def peek(self) -> str:
        """The text on its screen."""
        return pane_of(self._store, self.name).screen()


def pane_of(store: Store, name: str) -> PrivatePane:
    folder = agent_records.load(store, name).folder
    if not folder or not os.path.exists(f"{folder}/tmux"):
        raise GoneError(name)
    return PrivatePane(Path(folder, "tmux"))


def attach(store: Store, name: str, *, read_only: bool) -> None:
    """Show an agent's interface on this terminal, until the user leaves or the agent ends.

    A move starts the engine anew, and then that one is shown.
    """
    pane = pane_of(store, name)
    while True:
        folder = agent_records.load(store, name).folder
        pane.attach(read_only=read_only)
        try:
            # The daemon answers nothing while it moves the agent, so this waits for that.
            status = ipc.call(store, name, calls.Facts())
            if status.state == "exited" or agent_records.load(store, name).folder in (folder, None):
                return
            ipc.call(store, name, calls.Ready())
            pane = pane_of(store, name)
        except (GoneError, TimeoutError):
            return


def listed(
    store: Store, *, stopped_too: bool = False, problems: list[str] | None = None
) -> list[AgentClient]:
    """The agents on record.

    An agent whose record cannot be read is an error, unless there are `problems` to name it in.
    """
    found = []
    for name in agent_records.names(store):
        try:
            if stopped_too or agent_records.load(store, name).ended != "stopped":
                found.append(AgentClient(store, name))
        except UnreadableError as error:
            if problems is None:
                raise
            problems.append(str(error))
    return found


def all_pending(store: Store, problems: list[str] | None = None) -> list[Request]:
    """All that waits for the user: each agent's requests, and mail that is held."""
    from clikae.mail import service

    requests = [
        request for agent in listed(store, problems=problems) for request in agent.pending()
    ]
    return [*requests, *service.held(Fleet(store.context))]


def decide(store: Store, request_id: str, decision: Decision) -> None:
    """Allow, deny or answer an agent's request, or a message that is held."""
    from clikae.mail import file_transport, service

    if decision.allowed and file_transport.is_inside_agent(store.context):
        raise CodedError("approval_inside_agent")
    name, *rest = request_id.split(":")
    if len(rest) == 2 and not decision.answers:
        service.release(Fleet(store.context), request_id, decision.allowed)
    elif name in agent_records.names(store):
        ipc.call(store, name, calls.Decide(request_id, *decision))
    else:
        raise CodedError("nothing_waiting", request_id=request_id[:60])
