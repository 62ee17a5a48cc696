"""An agent, as scripts, the commands and the board use it."""

from __future__ import annotations

import itertools
import json
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

from clikae.adapters.registry import drivers_of, engine_named
from clikae.agents import ipc
from clikae.agents.ipc import GoneError
from clikae.model.agent import Decision, Permissions, Reply, Request
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.store import agent_records, bindings
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.store.logins import is_signed_out
from clikae.store.store import Store
from clikae.store.this_process import context_of_this_process
from clikae.system import jsonl
from clikae.system.pane import PrivatePane
from clikae.text.errors import ClikaeError, UnreadableError

MAX_PROMPT_BYTES = 60_000

Answer = bool | str | Sequence[str] | Mapping[str, Any] | None
OnRequest = Callable[[Request], Answer]


class Agent:
    """A named session in the engine's own interface. It outlives this process, unless it is used in a `with`.

    `on_request` is called, during `ask` and `wait`, for each thing that the agent waits for. It returns True to allow,
    False to deny, the answers to questions, the fields of a form, or None to leave it to a person.
    """

    def __init__(self, name: str, *, on_request: OnRequest | None = None) -> None:
        self.name, self._on_request, self._store = name, on_request, Store(context_of_this_process())
        agent_records.load(self._store, name)

    @classmethod
    def start(
        cls,
        engine: str,
        tank: str | None = None,
        *,
        name: str | None = None,
        resume: str | None = None,
        permissions: Permissions = "ask",
        args: Sequence[str] = (),
        cwd: str | os.PathLike[str] | None = None,
        suspend_after: float | None = None,
        on_request: OnRequest | None = None,
    ) -> Self:
        """Returns when the agent is ready."""
        fleet, engine, folder = Fleet(context_of_this_process()), engine_named(engine).name, os.path.abspath(cwd or ".")
        drivers_of(engine)
        if permissions not in ("ask", "deny", "read-only"):
            raise ClikaeError(f"'{permissions}' is not one of ask, deny and read-only", "Choose one of those.")
        entry = AgentRecord(name or _free_name(fleet.store, engine), "", folder, permissions, list(args))
        entry.suspend_after = fleet.settings.suspend_after if suspend_after is None else suspend_after
        agent_records.check_name(entry.name)
        chosen = fleet.get(engine, tank) if tank else None
        if resume:
            from clikae.sessions.index import Index

            session = Index(fleet).by_id(resume, [one.key for one in ([chosen] if chosen else fleet.of(engine))])
            chosen, entry.session = session.tank, session.id
            entry.cwd = session.cwd if session.cwd and os.path.isdir(session.cwd) else folder
        entry.tank = (chosen or _usual_tank(fleet, engine, folder)).key
        _check_can_run(fleet, entry)
        with ipc.in_charge(fleet.store, entry.name):
            if agent_records.is_running(fleet.store, entry.name):
                raise ClikaeError(f"An agent named {entry.name} is running", "Choose another name, or stop it.")
            if entry.name in agent_records.names(fleet.store):
                ipc.tidy(fleet.store, agent_records.load(fleet.store, entry.name))
            _launch(fleet, entry)
        return cls(entry.name, on_request=on_request)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"Agent({self.name!r})"

    def _call(self, do: str, **details: Any) -> Record:
        return ipc.call(self._store, self.name, do, **details)

    def status(self) -> dict[str, Any]:
        """Its row of `clikae agent ps --json`."""
        entry = agent_records.load(self._store, self.name)
        facts: Record = {"state": "suspended" if entry.ended == "suspended" else "exited", "trouble": entry.trouble}
        with suppress(TimeoutError, GoneError):  # its record and its lock then tell its state
            facts = self._call("facts", seconds=2)
        if facts["state"] in ("exited", "suspended", "stopped") and agent_records.is_running(self._store, self.name):
            facts = {"state": "busy"}  # its companion is starting, ending or moving the engine
        waits_for = [request["kind"] for request in facts.get("pending", [])] or ["dialog"]
        row = {
            "name": self.name,
            "engine": entry.engine,
            "tank": entry.tank.partition("/")[2],
            "session": entry.session,
        }
        row |= {
            "cwd": entry.cwd,
            "state": facts["state"],
            "waiting_for": waits_for[0] if facts["state"] == "waiting" else None,
        }
        return row | {
            "queued": facts.get("queued", 0),
            "capped_until": facts.get("capped_until"),
            "trouble": facts.get("trouble"),
        }

    def ask(self, text: str, *, wait: bool = True, timeout: float | None = None, command: bool = False) -> Reply:
        """Queue a prompt, resuming the agent if need be. Past `timeout` it raises TimeoutError; the turn goes on."""
        if not text.strip() or len(text.encode(errors="replace")) > MAX_PROMPT_BYTES:
            raise ClikaeError(
                f"A prompt has 1 to {MAX_PROMPT_BYTES:,} bytes", "Put a long one in a file, and name that."
            )
        if command and not text.lstrip().startswith("/"):
            raise ClikaeError("A command starts with /", "Send other text as a prompt.")
        try:
            facts = self._call("ask", text=text, command=command)
        except GoneError:
            facts = self._resume(partial(self._call, "ask", text=text, command=command))
        return self._wait(facts["ticket"], timeout) if wait else Reply(self.name, facts["session"], None, None)

    def _resume(self, then: Callable[[], Record]) -> Record:
        with ipc.in_charge(self._store, self.name):
            with suppress(GoneError):  # another caller may have resumed it
                return then()
            ipc.await_end(self._store, self.name)
            if (entry := agent_records.load(self._store, self.name)).ended == "stopped":
                again = f"clikae agent start {entry.engine} --name {self.name}" + f" --resume {entry.session}" * bool(
                    entry.session
                )
                raise ClikaeError(f"{self.name} was stopped", f"Start it again with `{again}`.")
            ipc.tidy(self._store, entry)
            _check_can_run(fleet := Fleet(context_of_this_process()), entry)
            _launch(fleet, entry)
            return then()

    def wait(self, *, timeout: float | None = None) -> Reply:
        """Until it has nothing more to do, or waits for an answer. Returns how its last turn ended."""
        try:
            return self._wait(None, timeout)
        except GoneError:
            if not (ended := [event for event in self.events() if event["event"] == "turn_ended"]):
                raise
            return Reply(self.name, self.status()["session"], ended[-1]["outcome"], ended[-1]["reply"])

    def _wait(self, ticket: int | None, timeout: float | None) -> Reply:
        deadline, known = None if timeout is None else time.monotonic() + timeout, list[str]()
        while True:
            seconds = None if deadline is None else max(0.001, deadline - time.monotonic())
            facts = self._call("wait", seconds=seconds, ticket=ticket, known=known)
            requests = [Request(**one) for one in facts["pending"] if one["id"] not in known]
            if facts["outcome"] != "waiting" or not requests or not all(map(self._settle, requests)):
                return Reply(self.name, facts["session"], facts["outcome"], facts["reply"])
            known += [request.id for request in requests]

    def _settle(self, request: Request) -> bool:
        if self._on_request is None or (answer := self._on_request(request)) is None:
            return False
        if request in self.pending():  # a person may have been quicker
            if isinstance(answer, bool):
                (self.allow if answer else self.deny)(request.id)
            else:
                self.answer(request.id, *([answer] if isinstance(answer, str | Mapping) else answer))
        return True

    def pending(self) -> list[Request]:
        with suppress(GoneError):
            return [Request(**one) for one in self._call("facts")["pending"]]
        return []

    def allow(self, request_id: str) -> None:
        decide(request_id, Decision(True))

    def deny(self, request_id: str, message: str | None = None) -> None:
        decide(request_id, Decision(False, message=message) if message else Decision(False))

    def answer(self, request_id: str, *answers: str | Mapping[str, Any]) -> None:
        """One answer for each question, or the fields of a form."""
        decide(
            request_id, Decision(True, tuple(one if isinstance(one, str) else json.dumps(dict(one)) for one in answers))
        )

    def interrupt(self) -> None:
        """End the turn that is running, and drop the prompts that are queued."""
        self._call("interrupt")

    def suspend(self) -> None:
        """End its processes. The next `ask` resumes its session."""
        self._end("suspended")

    def stop(self) -> None:
        self._end("stopped")

    def _end(self, how: Literal["suspended", "stopped"]) -> None:
        with ipc.in_charge(self._store, self.name):
            with suppress(GoneError):
                self._call(how)
            ipc.await_end(self._store, self.name)
            entry = agent_records.load(self._store, self.name)
            entry.ended = entry.ended if entry.ended == "stopped" else how
            ipc.tidy(self._store, entry)

    def events(self, *, follow: bool = False) -> Iterator[dict[str, Any]]:
        """With `follow`, it goes on for as long as the agent runs."""
        cursor, is_last = None, False
        while not is_last:
            is_last = not follow or not agent_records.is_running(self._store, self.name)
            with suppress(FileNotFoundError):
                yield from jsonl.records(
                    lines := jsonl.Lines(agent_records.events_file(self._store, self.name), cursor)
                )
                cursor = lines.cursor()
            time.sleep(0 if is_last else 0.1)

    def peek(self) -> str:
        """The text on its screen."""
        return pane_of(self.name).screen()


def pane_of(name: str) -> PrivatePane:
    if not (folder := agent_records.load(Store(context_of_this_process()), name).folder) or not os.path.exists(
        f"{folder}/tmux"
    ):
        raise GoneError(name)
    return PrivatePane(Path(folder, "tmux"))


def listed(*, stopped_too: bool = False, problems: list[str] | None = None) -> list[Agent]:
    """An agent whose record cannot be read is an error, unless there is a list of `problems` to name it in."""
    store, found = Store(context_of_this_process()), []
    for name in agent_records.names(store):
        try:
            if stopped_too or agent_records.load(store, name).ended != "stopped":
                found.append(Agent(name))
        except UnreadableError as error:
            if problems is None:
                raise
            problems.append(str(error))
    return found


def all_pending(problems: list[str] | None = None) -> list[Request]:
    from clikae.mail import service

    return [
        *(request for agent in listed(problems=problems) for request in agent.pending()),
        *service.held(Fleet(context_of_this_process())),
    ]


def decide(request_id: str, decision: Decision) -> None:
    from clikae.mail import file_transport, service

    if decision.allowed:
        file_transport.refuse_inside_agent(context_of_this_process(), "Allowing or answering")
    name, *rest = request_id.split(":")
    if len(rest) == 2 and not decision.answers:
        service.release(Fleet(context_of_this_process()), request_id, decision.allowed)
    elif name in agent_records.names(store := Store(context_of_this_process())):
        ipc.call(store, name, "decide", id=request_id, **decision._asdict())
    else:
        raise ClikaeError(f"Nothing with the id '{request_id[:60]}' is waiting", "See `clikae agent pending`.")


def _free_name(store: Store, engine: str) -> str:
    taken = agent_records.names(store)
    return next(name for n in itertools.count(1) if (name := f"{engine}-{n}") not in taken)


def _usual_tank(fleet: Fleet, engine: str, cwd: str) -> Tank:
    if tank := bindings.first_at(fleet, cwd, engine) or fleet.only(engine):
        return tank
    names = ", ".join(tank.name for tank in fleet.of(engine))
    raise ClikaeError(
        f"Which {engine} tank is not clear", f"Name one: {names}." if names else "Make one with `clikae init`."
    )


def _check_can_run(fleet: Fleet, entry: AgentRecord) -> None:
    from clikae.launch.start import program_of
    from clikae.system import tmux

    tank = fleet.named(entry.tank)
    program_of(fleet, tank.engine)
    tmux.program("Install it: an agent runs in it.")
    if is_signed_out(fleet, tank):
        raise ClikaeError(
            f"{tank.key} is signed out", f"Sign in with `{engine_named(tank.engine).sign_in_command(tank)}`."
        )
    if not os.path.isdir(entry.cwd):
        raise ClikaeError(f"The directory {entry.cwd} is gone", "Start the agent in another.")


def _launch(fleet: Fleet, entry: AgentRecord) -> None:
    from clikae.sessions import live

    if entry.session and (found := live.find_open(fleet.of(entry.engine), entry.session)):
        raise ClikaeError(f"That session is already open on {live.whereabouts(found)}", "Close it first.")
    if not ipc.launch(fleet.store, entry)["is_ready"]:
        cause = f"{entry.name} is at a trust or sign-in screen or another dialog, or has its hooks off"
        raise ClikaeError(cause, f"It is left running. Answer it with `clikae agent attach {entry.name}`.")
