"""Driving codex as an agent.

Each agent has its own app-server, and its interface attaches to that too.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from websockets.sync.client import unix_connect

from clikae.adapters import driver_support, trust
from clikae.adapters.abilities.driver import AgentHost, Driver, DriverFactory, Listener
from clikae.adapters.codex import arguments
from clikae.adapters.codex.login import config
from clikae.adapters.codex.sandbox import ROOTS_SETTING, writable_roots
from clikae.model.agent import Decision, RequestKind, TurnOutcome
from clikae.model.json_access import Record, record_at, records_at, text_at, value_at
from clikae.model.open_session import Activity
from clikae.model.tank import Tank
from clikae.model.version import VERSION
from clikae.system import log
from clikae.system.rpc import Peer
from clikae.text.errors import ClikaeError, CodedError

_REQUESTS: dict[str, tuple[RequestKind, str]] = {
    "item/commandExecution/requestApproval": ("permission", "shell"),
    "item/fileChange/requestApproval": ("permission", "apply_patch"),
    "item/permissions/requestApproval": ("permission", "request_permissions"),
    "item/tool/requestUserInput": ("question", "request_user_input"),
    "mcpServer/elicitation/request": ("input", "mcp"),
}
_OUTCOMES: dict[str | None, TurnOutcome] = {"completed": "completed", "interrupted": "interrupted"}
_TOOLS = ("commandExecution", "fileChange", "mcpToolCall", "webSearch")
_FOR_THE_SERVER = ("-c", "--config", "--enable", "--disable")
_LISTEN_SECONDS = 20


class CodexDrivers(DriverFactory, trust.AsksForTrust):
    """Starts codex as an agent."""

    def start(self, host: AgentHost, listener: Listener) -> Driver:
        return CodexDriver(host, listener)

    def trust_folder(self, tank: Tank, cwd: str) -> None:
        trust.set_entry(tank.path / "config.toml", "projects", cwd, {"trust_level": "trusted"})


def _roots(host: AgentHost) -> list[str]:
    own = value_at(config(host.tank), *ROOTS_SETTING.split("."))
    listed = [root for root in own if isinstance(root, str)] if isinstance(own, list) else []
    return writable_roots([*listed, *host.writable])


def _server_settings(host: AgentHost) -> list[str]:
    """The settings for the agent's app-server.

    Ours replace the user's own, so they repeat them. The interface is only a view, and takes no
    setting.
    """
    own = config(host.tank) or {}
    words = arguments.split(host.args)[1]
    settings = {
        ROOTS_SETTING: _roots(host),
        "allow_login_shell": False,  # a profile may reset PATH, and lose clikae
        "developer_instructions": (
            f"{text_at(own, 'developer_instructions') or ''}\n\n{host.briefing}"
        ).strip(),
    }
    passed = []
    for flag in [*words.flags, *([word] for word in words.positionals)]:
        name, _, value = flag[0].partition("=")
        if name in ("-m", "--model"):
            settings["model"] = value or flag[-1]
        elif name in _FOR_THE_SERVER:
            passed += flag
        else:
            raise CodedError("codex_agent_argument", name=name)
    return [
        *(
            word
            for key, value in settings.items()
            for word in ("-c", f"{key}={json.dumps(value, ensure_ascii=False)}")
        ),
        *passed,
    ]


def _approvals(host: AgentHost) -> dict[str, str]:
    return {
        "approvalPolicy": "never" if host.permissions == "read-only" else "on-request",
        "approvalsReviewer": "user",
    }


class CodexDriver(Driver):
    """Drives one running codex session."""

    def __init__(self, host: AgentHost, listener: Listener) -> None:
        self._host = host
        self._listener = listener
        self._turn: str | None = None
        self._ours: str | None = None
        self._reply = ""
        self._answers: list[str] = []  # a turn that mail or a person has steered can have several
        self._must_interrupt = False
        self._rules_of_a_new_thread: Record = {}
        self._open: dict[str, Record] = {}
        # For each tool of this turn, the edits that it proposes.
        self._changes: dict[object, Any] = {}
        address = f"unix://{host.folder}/codex"
        server = host.spawn(["app-server", *_server_settings(host), "--listen", address])
        self._peer = self._connect(address.removeprefix("unix://"), server.poll)
        hello = {
            "clientInfo": {"name": "clikae", "version": VERSION},
            "capabilities": {"experimentalApi": True},
        }
        self._peer.request("initialize", hello)
        self._peer.tell(method="initialized")
        self._thread = self._open_thread()
        host.open_interface(
            [
                "--remote",
                address,
                "-c",
                "notice.hide_rate_limit_model_nudge=true",
                "resume",
                self._thread,
            ]
        )
        listener.ready(self._thread)

    def _connect(self, path: str, exit_code: Callable[[], int | None]) -> Peer:
        deadline = time.monotonic() + _LISTEN_SECONDS
        while exit_code() is None and time.monotonic() < deadline:
            with suppress(OSError):  # it is not listening yet
                socket = unix_connect(
                    os.path.realpath(path), max_size=None, ping_interval=None, compression=None
                )
                return Peer(
                    "codex",
                    socket.send,
                    socket,
                    lambda message: self._host.post(partial(self._on, message)),
                )
            time.sleep(0.02)
        raise CodedError("codex_server_not_started")

    def _open_thread(self) -> str:
        host = self._host
        is_read_only = self._host.permissions == "read-only"
        rules = {
            "sandbox": "read-only" if is_read_only else "workspace-write",
            "cwd": os.path.realpath(host.cwd),
        }
        rules |= _approvals(host)
        if host.resumes is None:
            thread = text_at(self._peer.request("thread/start", rules), "thread", "id") or ""
            # This writes its rollout.
            self._peer.request(
                "thread/name/set", {"threadId": thread, "name": f"Agent {self._host.name}"}
            )
            return thread
        self._peer.request(
            "thread/resume", {"threadId": host.resumes.id, "excludeTurns": True, **rules}
        )
        # A resumed thread is sent its old instructions.
        item = {
            "type": "message",
            "role": "developer",
            "content": [{"type": "input_text", "text": host.briefing}],
        }
        self._peer.request("thread/inject_items", {"threadId": host.resumes.id, "items": [item]})
        return host.resumes.id

    @property
    def activity(self) -> Activity:
        return "waiting" if self._open else "busy" if self._turn else "idle"

    def poll(self) -> None:
        if not self._peer.is_open:
            raise CodedError("codex_server_ended")

    def _on(self, message: Record) -> None:
        method = message["method"]
        params = record_at(message, "params")
        item = record_at(params, "item")
        if method in _REQUESTS and "id" in message:
            key = str(message["id"])
            self._open[key] = message
            details = {
                name: value
                for name, value in params.items()
                if not name.endswith("Id") and value is not None
            }
            changes = self._changes.get(params.get("itemId"))
            kind, tool = _REQUESTS[method]
            kind = "permission" if value_at(params, "_meta", "codex_approval_kind") else kind
            self._listener.asked(
                key, kind, tool, details | ({"changes": changes} if changes else {})
            )
        elif method == "serverRequest/resolved" and self._open.pop(
            key := str(params.get("requestId")), None
        ):
            self._listener.withdrawn(key)
        elif method == "thread/started":
            self._follow(record_at(params, "thread"))
        elif params.get("threadId") != self._thread:
            return
        elif method == "turn/started":
            self._turn = text_at(params, "turn", "id")
            self._reply = ""
            self._answers = []
            self._listener.began()
            if self._must_interrupt:
                self.interrupt()
        elif method == "item/started" and item.get("type") in _TOOLS:
            self._changes[item.get("id")] = item.get("changes")
            self._listener.used(text_at(item, "tool") or item["type"])
        elif method == "item/completed" and item.get("type") == "agentMessage":
            self._reply = text_at(item, "text") or ""
            self._answers += [self._reply] if item.get("phase") == "final_answer" else []
        elif method == "turn/completed":
            self._end(record_at(params, "turn"))

    def _follow(self, thread: Record) -> None:
        """A person has typed /new."""
        is_side_work = (
            thread.get("ephemeral")
            or thread.get("parentThreadId")
            or isinstance(thread.get("source"), dict)
        )
        if thread.get("id") != self._thread and not is_side_work and not self._turn:
            self._thread = thread["id"]
            is_read_only = self._host.permissions == "read-only"
            # The interface made it with the tank's own rules, and only a turn can change them.
            roots = _roots(self._host)
            sandbox = (
                {"type": "readOnly"}
                if is_read_only
                else {"type": "workspaceWrite", "writableRoots": roots}
            )
            self._rules_of_a_new_thread = {"sandboxPolicy": sandbox, **_approvals(self._host)}
            self._peer.request(
                "thread/name/set", {"threadId": self._thread, "name": f"Agent {self._host.name}"}
            )
            self._peer.request("thread/resume", {"threadId": self._thread, "excludeTurns": True})
            self._listener.ready(self._thread)

    def _end(self, turn: Record) -> None:
        self._must_interrupt = False
        ours = self._ours in (turn.get("id"), "any")
        self._turn = None
        self._ours = None if ours else self._ours
        self._changes = {}
        for key in list(self._open):
            del self._open[key]
            self._listener.withdrawn(key)
        outcome = _OUTCOMES.get(text_at(turn, "status"), "failed")
        self._listener.ended(
            outcome,
            text_at(turn, "error", "message") or "\n\n".join(self._answers) or self._reply,
            ours=ours,
        )

    def _say(self, text: str) -> str | None:
        """On a busy thread this steers the turn that is running."""
        params: Record = {"threadId": self._thread, "input": [{"type": "text", "text": text}]}
        params |= self._rules_of_a_new_thread
        self._turn = text_at(self._peer.request("turn/start", params), "turn", "id")
        return self._turn

    def send(self, text: str, *, command: bool) -> bool:
        if command and text.strip() != "/compact":
            raise CodedError("codex_slash_command")
        if command:
            self._peer.request("thread/compact/start", {"threadId": self._thread})
        self._ours = "any" if command else self._say(text)
        return True

    def offer_mail(self) -> None:
        # Until a turn uses a tool, mail would be read with its prompt, and answered in its place.
        if (self._changes or not self._turn) and (mail := self._listener.take_mail()):
            self._say(mail)

    def decide(self, key: str, decision: Decision) -> None:
        message = self._open[key]
        kind, tool = _REQUESTS[message["method"]]
        params = record_at(message, "params")
        result: Record = {"decision": "accept" if decision.allowed else "decline"}
        if kind == "question":
            pairs = (
                driver_support.paired(records_at(params, "questions"), decision)
                if decision.allowed
                else []
            )
            result = {
                "answers": {question.get("id"): {"answers": [text]} for question, text in pairs}
            }
        elif kind == "input":
            result = {
                "action": result["decision"],
                "content": driver_support.form_of(decision) if decision.allowed else None,
            }
        elif tool == "request_permissions":
            result = {"permissions": record_at(params, "permissions") if decision.allowed else {}}
        self._peer.tell(id=self._open.pop(key)["id"], result=result)

    def interrupt(self) -> None:
        if self._turn:
            self._must_interrupt = True
            with log.ignoring(ClikaeError):  # it has just ended, or has not yet begun
                self._peer.request(
                    "turn/interrupt", {"threadId": self._thread, "turnId": self._turn}
                )
                self._peer.request("thread/backgroundTerminals/clean", {"threadId": self._thread})

    def on_hook(self, payload: Record, respond: Callable[[int, str], None]) -> None:
        respond(0, "")

    def close(self) -> None:
        self.interrupt()  # or the server would wait for the turn
