"""Driving grok as an agent, over ACP.

Each agent has its own grok leader process, and its interface attaches to that too.

A leader that writes to a client while it is reading from it can lose its place in the stream, and
drops that client. The client reconnects and says so, but its last message is gone. So each kind of
message here can be sent again.
"""

from __future__ import annotations

import time
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path

from clikae.adapters import driver_support, trust
from clikae.adapters.abilities.driver import AgentHost, Driver, DriverFactory, Listener
from clikae.adapters.grok.headless import why_no_sandbox
from clikae.adapters.grok.open_sessions import interfaces
from clikae.model.agent import Decision, RequestKind, TurnOutcome
from clikae.model.json_access import Record, record_at, records_at, text_at
from clikae.model.open_session import Activity
from clikae.model.tank import Tank
from clikae.system import config_edit, files, log, processes, projects
from clikae.system.rpc import LOST, Peer
from clikae.text.errors import ClikaeError, CodedError

_REQUESTS: dict[str, RequestKind] = {
    "session/request_permission": "permission",
    "_x.ai/ask_user_question": "question",
    "_x.ai/exit_plan_mode": "plan",
}
_OUTCOMES: dict[str | None, TurnOutcome] = {"end_turn": "completed", "cancelled": "interrupted"}
_IGNORED_WITH_A_LEADER = ("--allow", "--deny", "--disallowed-tools", "--rules", "--sandbox")
_LISTEN_SECONDS = 20
_LOAD_PAUSES = (0.3, 1, 2)  # seconds
_RECONNECTED = "x.ai/leader_reconnected"


class GrokDrivers(DriverFactory, trust.AsksForTrust):
    """Starts grok as an agent."""

    start_attempts = 3  # its leader can drop the interface as it starts, and then ends

    def start(self, host: AgentHost, listener: Listener) -> Driver:
        return GrokDriver(host, listener)

    def trust_folder(self, tank: Tank, cwd: str) -> None:
        entry = {"trusted": True, "decided_at": int(time.time())}
        # grok asks once for a whole repository, and heeds no entry for a subfolder or a worktree.
        project = projects.project_of(cwd)
        trust.set_entry(tank.path / "trusted_folders.toml", "folders", project, entry)


def _check(host: AgentHost) -> None:
    for flag in _IGNORED_WITH_A_LEADER:
        if any(word.partition("=")[0] == flag for word in host.args):
            raise CodedError("grok_agent_argument", flag=flag)
    if host.permissions == "read-only" and (why := why_no_sandbox(host.tank, [])):
        raise CodedError("grok_needs_sandbox", why=why)
    path = Path(host.resumes.location).with_name("summary.json") if host.resumes else None
    if path and (profile := config_edit.load(path).get("sandbox_profile")) not in (None, "off"):
        if not profile == host.permissions == "read-only":
            raise CodedError("grok_session_sandboxed", profile=profile)
        # With `sandbox_profile` set, grok's interface would bypass the leader process. So remove
        # the key: the leader itself is started in the sandbox.
        config_edit.edit(path, lambda summary: summary.pop("sandbox_profile", None))


class GrokDriver(Driver):
    """Drives one running grok session."""

    def __init__(self, host: AgentHost, listener: Listener) -> None:
        _check(host)
        self._host = host
        self._listener = listener
        self._socket = host.folder / "leader.sock"
        self._peer: Peer | None = None
        self._session: str | None = None
        self._listed_at: float | None = None
        self._running: str | None = None
        self._ours: str | None = None
        self._awaited: set[str] = set()  # prompts that were sent, and have not ended
        self._unanswered: set[str] = set()  # the response comes a little after the end
        self._received: set[str | None] = set()  # prompts that the leader is known to have
        self._is_cancelled = self._has_used_a_tool = False
        self._decided: dict[str, Record] = {}
        self._replies: dict[str | None, str] = {}
        self._open: dict[str, Record] = {}
        # A resumed session ignores --rules, so its briefing goes in with the next prompt.
        self._unbriefed = host.resumes is not None
        leader = host.spawn(
            ["agent", "leader", *self._address, "--relay-on-demand", "--no-auto-update"],
            GROK_SANDBOX="read-only" if host.permissions == "read-only" else None,
        )
        deadline = time.monotonic() + _LISTEN_SECONDS
        while not self._socket.exists():
            if leader.poll() is not None or time.monotonic() > deadline:
                raise CodedError("grok_leader_not_started")
            time.sleep(0.02)
        which = (
            ["--resume", host.resumes.id]
            if host.resumes
            else ["-s", str(uuid.uuid4()), "--rules", host.briefing]
        )
        is_chosen = any(
            word.startswith(("--always-approve", "--permission-mode")) for word in host.args
        )
        args = [
            "--leader",
            *self._address,
            *which,
            *([] if is_chosen else ["--permission-mode", "default"]),
            *host.args,
        ]
        # Otherwise a person's stray Enter would approve every tool from then on.
        self._pane = host.open_interface(args, GROK_DEFAULT_SELECTED_PERMISSION="reject")

    @property
    def _address(self) -> list[str]:
        return ["--leader-socket", str(self._socket)]

    @property
    def _acp(self) -> Peer:
        """The ACP connection.

        Made once the interface is up: a client that comes first loses the rules.
        """
        if self._peer is None:
            client = self._host.spawn(["agent", "--leader", "stdio", *self._address], piped=True)
            stdin = client.stdin
            stdout = client.stdout
            assert stdin
            assert stdout

            def send(line: str) -> None:
                stdin.write(line.encode() + b"\n")
                stdin.flush()

            def receive(message: Record) -> None:
                self._host.post(partial(self._on, message))
                if message["method"] == _RECONNECTED and self._peer:
                    self._peer.answer_all(LOST)

            self._peer = Peer("grok", send, stdout, receive)
            self._peer.request("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        return self._peer

    @property
    def activity(self) -> Activity:
        return (
            "waiting"
            if self._open
            else "busy"
            if self._running or self._awaited or self._unanswered
            else "idle"
        )

    def poll(self) -> None:
        """Check grok's list of open interfaces.

        Only this list says that the interface is up, or that a person has typed /new.
        """
        listed_at = files.modified_at(self._host.tank.path / "active_sessions.json")
        if listed_at == self._listed_at:
            return
        self._listed_at = listed_at
        ours = [
            interface
            for interface in interfaces(self._host.tank)
            if self._pane in processes.lineage(interface.get("pid"))
        ]
        if ours and (session := text_at(ours[-1], "session_id")) and session != self._session:
            self._session = session
            self._load(session)
            self._listener.ready(session)

    def _load(self, session: str) -> None:
        """Load a session, and try again if grok refuses it.

        On a busy machine it has refused one that it had just listed.
        """
        params = {
            "sessionId": session,
            "cwd": self._host.cwd,
            "mcpServers": [],
            "_meta": {"yoloMode": "--always-approve" in self._host.args},
        }
        for pause in _LOAD_PAUSES:
            try:
                self._acp.request("session/load", params)
                return
            except CodedError as error:
                if error.code != "server_refused":
                    raise
                log.swallowed(error)
                time.sleep(pause)
        self._acp.request("session/load", params)

    def _on(self, message: Record) -> None:
        method = message["method"]
        params = record_at(message, "params")
        update = record_at(params, "update")
        meta = record_at(params, "_meta")
        if method in _REQUESTS and "id" in message:
            self._on_request(message, _REQUESTS[method])
        elif method == _RECONNECTED and self._is_cancelled:
            self.interrupt()
        elif meta.get("isReplay") or params.get("sessionId") != self._session:
            return
        elif method == "_x.ai/queue/changed":
            before = self._running
            self._running = text_at(params, "runningPromptId")
            self._received |= {
                self._running,
                *(text_at(entry, "id") for entry in records_at(params, "entries")),
            }
            if self._running not in (None, before):
                self._listener.began()
        elif (kind := update.get("sessionUpdate")) == "agent_message_chunk":
            prompt = text_at(meta, "promptId")
            self._replies[prompt] = self._replies.get(prompt, "") + (
                text_at(update, "content", "text") or ""
            )
        elif kind == "tool_call":
            # The reply is what follows the last tool.
            self._replies.pop(text_at(meta, "promptId"), None)
            self._has_used_a_tool = True
            self._listener.used(text_at(update, "title") or "tool")
        elif kind == "interaction_resolved" and self._open.pop(
            key := str(update.get("tool_call_id")), None
        ):
            self._listener.withdrawn(key)
        elif kind == "turn_completed":
            self._end(
                text_at(update, "prompt_id"),
                text_at(update, "stop_reason"),
                text_at(update, "agent_result"),
            )

    def _on_request(self, message: Record, kind: RequestKind) -> None:
        params = record_at(message, "params")
        call = record_at(params, "toolCall")
        key = str(call.get("toolCallId") or params.get("toolCallId") or message["id"])
        self._open[key] = message
        details = call.get("rawInput") or {
            name: params[name] for name in ("questions", "planContent") if name in params
        }
        if key in self._decided:
            self._acp.tell(id=self._open.pop(key)["id"], result=self._decided[key])
        elif call.get("kind") == "execute" and driver_support.is_plain_mail(
            text_at(details, "command")
        ):
            # With a leader, a rule would have to go in the tank's config.toml.
            self.decide(key, Decision(True))
        else:
            self._listener.asked(
                key, kind, text_at(call, "title") or message["method"].rpartition("/")[2], details
            )

    def _end(self, prompt: str | None, reason: str | None, error: str | None) -> None:
        outcome = _OUTCOMES.get(reason, "failed")
        reply = self._replies.pop(prompt, "")
        ours = prompt == self._ours
        self._running = None if prompt == self._running else self._running
        self._ours = None if ours else self._ours
        self._awaited.discard(prompt or "")
        self._received.discard(prompt)
        self._decided = {}
        self._is_cancelled = False
        self._has_used_a_tool = False
        for key in list(self._open):
            del self._open[key]
            self._listener.withdrawn(key)
        self._listener.ended(outcome, (error or "") if outcome == "failed" else reply, ours=ours)

    def _briefed(self, text: str) -> str:
        text = f"{self._host.briefing}\n\n{text}" if self._unbriefed else text
        self._unbriefed = False
        return text

    def _prompt(self, text: str) -> str:
        prompt = str(uuid.uuid4())
        self._awaited.add(prompt)
        params = {
            "sessionId": self._session,
            "prompt": [{"type": "text", "text": text}],
            "_meta": {"promptId": prompt},
        }

        def send() -> None:
            awaited = self._acp.begin("session/prompt", params)
            self._unanswered.add(prompt)
            awaited.add_done_callback(
                lambda done: self._host.post(partial(answered, done.result()))
            )

        def answered(response: Record) -> None:
            self._unanswered.discard(prompt)
            if prompt not in self._awaited:
                return
            if response is not LOST:  # a slash command, or a refusal, has no turn
                self._end(
                    prompt,
                    text_at(response, "result", "stopReason"),
                    text_at(response, "error", "message"),
                )
            elif prompt not in self._received:
                send()
            elif self._leader_is_idle():
                # Posted, so that it runs after the messages that the leader has already sent.
                self._host.post(partial(answered, {"result": {"stopReason": "end_turn"}}))

        send()
        return prompt

    def _leader_is_idle(self) -> bool:
        listed = records_at(self._acp.request("_x.ai/sessions/list", {}), "result", "sessions")
        return all(
            session.get("activity") == "idle"
            for session in listed
            if session.get("sessionId") == self._session
        )

    def send(self, text: str, *, command: bool) -> bool:
        text = text if command else self._briefed(text)
        self._ours = self._prompt(
            "\\" + text.lstrip() if text.lstrip().startswith("/") and not command else text
        )
        return True

    def offer_mail(self) -> None:
        # Until a turn uses a tool, mail would be read with its prompt, and answered in its place.
        if self.activity == "idle" and (mail := self._listener.take_mail()):
            self._prompt(mail)
        elif self._has_used_a_tool and (mail := self._listener.take_mail()):
            self._acp.request("_x.ai/interject", {"sessionId": self._session, "text": mail})

    def decide(self, key: str, decision: Decision) -> None:
        message = self._open[key]
        kind = _REQUESTS[message["method"]]
        result = Record(outcome="approved" if decision.allowed else "cancelled")
        if kind == "permission":  # by its id: another option of the same kind approves everything
            result = {
                "outcome": {
                    "outcome": "selected",
                    "optionId": "allow-once" if decision.allowed else "reject-once",
                }
            }
            result |= {} if decision.allowed else {"_meta": {"followup_message": decision.message}}
        elif kind == "question" and decision.allowed:
            pairs = driver_support.paired(records_at(message, "params", "questions"), decision)
            result = {
                "outcome": "accepted",
                "answers": {question.get("question"): [text] for question, text in pairs},
            }
        self._decided[key] = result
        self._acp.tell(id=self._open.pop(key)["id"], result=result)

    def interrupt(self) -> None:
        self._is_cancelled = self.activity != "idle"
        if self._is_cancelled:
            self._acp.tell(method="session/cancel", params={"sessionId": self._session})

    def on_hook(self, payload: Record, respond: Callable[[int, str], None]) -> None:
        respond(0, "")

    def close(self) -> None:
        if self._peer and self._peer.is_open:
            with log.ignoring(ClikaeError, TimeoutError):
                # Its processes are ended next in any case.
                self._peer.begin("session/close", {"sessionId": self._session}).result(2)
