"""Driving opencode as an agent. Each has a server of its own, to which its interface attaches."""

from __future__ import annotations

import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from clikae.adapters import commandline, driver_support, failures
from clikae.adapters.abilities.driver import AgentHost, Driver, DriverFactory, Listener
from clikae.adapters.opencode import config
from clikae.adapters.opencode.server import PASSWORD, Server
from clikae.model.agent import Decision, TurnOutcome
from clikae.model.json_access import Record, record_at, records_at, text_at
from clikae.model.open_session import Activity
from clikae.system import files, log, loopback
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

_LISTEN_SECONDS = 60
_LIMIT_REASONS = ("account_rate_limit", "free_tier_limit")
_READING_AGENT = "clikae-reader"
_SETTINGS_FOR_FLAGS = {"-m": "model", "--model": "model", "--agent": "default_agent"}
_ALLOWED_BY_DEFAULT = ("bash", "edit")
_READING_AND_MAIL = {
    **config.READING_PERMISSIONS,
    "question": "allow",
    "bash": {"*": "deny", "clikae mail *": "ask"},
}


class OpencodeDrivers(DriverFactory):
    """Starts opencode as an agent."""

    def start(self, host: AgentHost, listener: Listener) -> Driver:
        return OpencodeDriver(host, listener)


def _settings_from(args: Sequence[str]) -> Record:
    """A server takes none of the interface's flags, so those that it can honour become settings."""
    words = commandline.split(args, switches=["--auto"])
    unknown = [*words.without([*_SETTINGS_FOR_FLAGS, "--auto"]), *words.positionals]
    if unknown:
        raise CodedError("opencode_agent_argument", word=unknown[0])
    given = ((key, words.value([flag])) for flag, key in _SETTINGS_FOR_FLAGS.items())
    return {key: value for key, value in given if value}


def _variables(host: AgentHost, settings: Record) -> dict[str, str]:
    briefing = host.folder / "briefing.md"
    files.write_text(briefing, host.briefing, durable=False)
    settings = settings | {"instructions": [str(briefing)]}
    if host.permissions == "read-only":
        reader = config.for_own_agent(_READING_AGENT, _READING_AND_MAIL)
        return config.enforcing(host.tank, Path(host.cwd), settings | reader)
    settings["permission"] = config.permission_for(host.writable)
    if "--auto" in host.args:
        return config.as_variable(host.tank, settings, is_sent_by_clikae=True)
    own = [record_at(one, "permission") for one in config.users_own()]
    denied = {tool for rules in own for tool in rules if rules[tool] == "deny"}
    asking = {tool: "ask" for tool in _ALLOWED_BY_DEFAULT if denied.isdisjoint([tool, "*"])}
    variables = config.enforcing(host.tank, Path(host.cwd), settings)
    return variables | {"OPENCODE_PERMISSION": json.dumps(asking)}


class OpencodeDriver(Driver):
    """Drives one running opencode session."""

    def __init__(self, host: AgentHost, listener: Listener) -> None:
        self._host = host
        self._listener = listener
        settings = _settings_from(host.args)
        self._model = settings.get("model")
        self._open: dict[str, Record] = {}
        self._subagents: set[str] = set()
        self._answers: set[str] = set()  # the ids of the model's messages in this turn
        self._replies: dict[str, str] = {}  # by the id of their part
        self._calls: set[str] = set()
        self._error: Record = {}
        self._is_in_a_turn = self._is_awaited = self._is_ours = False
        password = {PASSWORD: os.urandom(16).hex()}
        self._server = self._start_server(password, _variables(host, settings))
        self._session: str = host.resumes.id if host.resumes else self._ask("/session", {})["id"]
        address = f"http://{loopback.HOST}:{self._server.port}"
        host.open_interface(["attach", address, "--session", self._session], **password)
        threading.Thread(target=self._listen, daemon=True).start()

    def _start_server(self, password: dict[str, str], variables: dict[str, str]) -> Server:
        port = loopback.free_port()
        args = ["serve", "--hostname", loopback.HOST, "--port", str(port)]
        process = self._host.spawn(args, piped=False, **password, **variables)
        server = Server(self._host.tank, port, password)
        deadline = time.monotonic() + _LISTEN_SECONDS
        while not server.is_up():
            if process.poll() is not None or time.monotonic() > deadline:
                raise CodedError("opencode_server_failed", reason=Message("it_did_not_start"))
            time.sleep(0.05)
        return server

    def _listen(self) -> None:
        with log.ignoring(OSError):  # the server has ended, and so the agent does
            for event in self._server.events("/event"):
                self._host.post(partial(self._on, event))

    def _ask(self, path: str, body: Record) -> Record:
        with _failures_explained():
            return record_at(self._server.post(path, body))

    @property
    def activity(self) -> Activity:
        if self._open:
            return "waiting"
        return "busy" if self._is_in_a_turn or self._is_awaited else "idle"

    def poll(self) -> None:
        pass

    def _on(self, event: Record) -> None:
        facts = record_at(event, "properties")
        session = text_at(facts, "sessionID")
        match event.get("type"):
            case "server.connected":
                self._listener.ready(self._session)
            case "session.created" if session and text_at(facts, "info", "parentID"):
                self._subagents.add(session)
            case "permission.asked" | "question.asked":
                self._on_request(facts)
            case "permission.replied" | "question.replied" | "question.rejected":
                self._close(str(facts.get("requestID")))
            case "session.status" if session:
                self._on_status(session, record_at(facts, "status"))
            case "session.error" if session == self._session:
                self._on_error(record_at(facts, "error"))
            case "message.updated" if text_at(facts, "info", "role") == "assistant":
                self._answers.add(str(text_at(facts, "info", "id")))
            case "message.part.updated" if session == self._session:
                self._on_part(record_at(facts, "part"))

    def _on_status(self, session: str, status: Record) -> None:
        if status.get("type") == "retry" and _is_a_limit(status):
            # It would sleep until the limit resets.
            self._error = {"data": {"message": status.get("message")}}
            self.interrupt()
        if session in self._subagents:
            return
        if session != self._session:  # a person has gone to another session in the interface
            if status.get("type") != "busy" or self.activity != "idle":
                return
            self._session = session
            self._listener.ready(session)
        if status.get("type") == "busy" and not self._is_in_a_turn:
            self._is_in_a_turn = True
            self._is_awaited = False
            self._listener.began()
        elif status.get("type") == "idle" and self._is_in_a_turn:
            self._end()

    def _on_error(self, error: Record) -> None:
        self._error = self._error or error
        if self._is_awaited:  # the prompt was refused, and no turn will begin
            self._end()

    def _on_part(self, part: Record) -> None:
        key = str(part.get("id"))
        if part.get("type") == "text" and part.get("messageID") in self._answers:
            self._replies[key] = text_at(part, "text") or ""
        elif part.get("type") == "tool" and key not in self._calls:
            self._calls.add(key)
            self._replies.clear()  # the reply is what follows the last tool
            self._listener.used(text_at(part, "tool") or "tool")

    def _on_request(self, request: Record) -> None:
        key = str(request.get("id"))
        self._open[key] = request
        tool = text_at(request, "permission")
        details = record_at(request, "metadata") or {"patterns": request.get("patterns")}
        is_mail = tool == "bash" and driver_support.is_plain_mail(details.get("command"))
        if "questions" in request:
            self._listener.asked(key, "question", "question", {"questions": request["questions"]})
        elif is_mail or self._allows_all:
            self.decide(key, Decision(True))
        else:
            self._listener.asked(key, "permission", tool, details)

    @property
    def _allows_all(self) -> bool:
        return "--auto" in self._host.args and self._host.permissions != "read-only"

    def _close(self, key: str) -> None:
        if self._open.pop(key, None):
            self._listener.withdrawn(key)

    def _end(self) -> None:
        outcome: TurnOutcome = "failed" if self._error else "completed"
        reply = text_at(self._error, "data", "message") or "\n".join(self._replies.values())
        if self._error.get("name") == "MessageAbortedError":
            outcome, reply = "interrupted", ""
        for key in list(self._open):
            self._close(key)
        ours = self._is_ours
        self._is_in_a_turn = self._is_awaited = self._is_ours = False
        self._error = {}
        self._answers.clear()
        self._replies.clear()
        self._calls.clear()
        self._listener.ended(outcome, reply, ours=ours)

    def send(self, text: str, *, command: bool) -> bool:
        if command:
            raise CodedError("opencode_takes_no_command")
        self._prompt(text)
        self._is_ours = True
        return True

    def _prompt(self, text: str) -> None:
        with _failures_explained():
            self._server.prompt(self._session, text, self._model)
        self._is_awaited = True

    def offer_mail(self) -> None:
        mail = self._listener.take_mail() if self.activity == "idle" else None
        if mail:
            with log.ignoring(ClikaeError):  # mail that is not recorded is handed over again
                self._prompt(mail)

    def decide(self, key: str, decision: Decision) -> None:
        questions = records_at(self._open[key], "questions")
        if questions and decision.allowed:
            answers = [[text] for _, text in driver_support.paired(questions, decision)]
            self._ask(f"/question/{key}/reply", {"answers": answers})
        elif questions:
            self._ask(f"/question/{key}/reject", {})
        elif decision.allowed:
            self._ask(f"/permission/{key}/reply", {"reply": "once"})
        else:  # with a message, the turn goes on
            self._ask(f"/permission/{key}/reply", {"reply": "reject", "message": decision.message})
        del self._open[key]

    def interrupt(self) -> None:
        if self.activity != "idle":
            self._ask(f"/session/{self._session}/abort", {})

    def on_hook(self, payload: Record, respond: Callable[[int, str], None]) -> None:
        respond(0, "")

    def close(self) -> None:
        pass


def _is_a_limit(retry: Record) -> bool:
    reason = text_at(retry, "action", "reason")
    words = text_at(retry, "message") or ""
    return reason in _LIMIT_REASONS or failures.cause_of(None, words) == "limit"


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CodedError("opencode_server_failed", reason=str(error)) from None
