"""Driving claude as an agent.

A plugin's hooks report what happens, its status file says when it is idle, and a prompt is pasted.
"""

from __future__ import annotations

import json
import re
import shlex
import time
import uuid
from collections.abc import Callable
from typing import NamedTuple

from clikae.adapters import driver_support, trust
from clikae.adapters.abilities.driver import AgentHost, Driver, DriverFactory, Listener
from clikae.adapters.claude import arguments, composer
from clikae.adapters.claude.config_lock import config_lock
from clikae.adapters.claude.launch import ClaudeLaunch
from clikae.adapters.claude.login import state_file
from clikae.adapters.claude.slash import SlashCommand
from clikae.model.agent import MAIL_OPENING, Decision, RequestKind, TurnOutcome
from clikae.model.json_access import Record, record_at, records_at, text_at
from clikae.model.open_session import Activity
from clikae.model.plain_text import printable
from clikae.model.tank import Tank
from clikae.system import config_edit, files, processes
from clikae.text.errors import CodedError
from clikae.text.message import Message

_STASH_DRAFT = "\x13"
_ESCAPE = "\x1b"
_KINDS: dict[str | None, RequestKind] = {"AskUserQuestion": "question", "ExitPlanMode": "plan"}
_READING = (
    "Read",
    "Glob",
    "Grep",
    "WebFetch",
    "WebSearch",
    "ToolSearch",
    "AskUserQuestion",
    "Task",
    "Agent",
    "Skill",
)
_REPORTS = ("SessionStart", "CwdChanged", "UserPromptSubmit", "Stop", "StopFailure")
_A_WEEK = 7 * 86400
_ACCEPT_SECONDS = 15
_ESCAPE_SECONDS = 1
_SETTLE_SECONDS = 0.5
_RING_SECONDS = 3


class _Open(NamedTuple):
    payload: Record
    respond: Callable[[int, str], None]
    since: float


class ClaudeDrivers(DriverFactory, trust.AsksForTrust):
    """Starts claude as an agent."""

    def start(self, host: AgentHost, listener: Listener) -> Driver:
        return ClaudeDriver(host, listener)

    def trust_folder(self, tank: Tank, cwd: str) -> None:
        path = state_file(tank)

        def accept(state: Record) -> None:
            for name in trust.spellings_in(record_at(state, "projects"), cwd) or [cwd]:
                config_edit.table_in(state, path, "projects", name)["hasTrustDialogAccepted"] = True

        config_edit.edit(path, accept, lock=config_lock)


def _write_plugin(host: AgentHost) -> str:
    command = shlex.join(host.hook)
    plugin = host.folder / "plugin"

    def hook(suffix: str = "", **options: object) -> list[Record]:
        return [{"hooks": [{"type": "command", "command": command + suffix, **options}]}]

    hooks = dict.fromkeys(_REPORTS, hook()) | dict.fromkeys(
        ("PermissionRequest", "Elicitation"), hook(timeout=_A_WEEK)
    )
    hooks["FileChanged"] = hook(
        asyncRewake=True, rewakeSummary="Mail from a peer", rewakeMessage="Mail has come."
    )
    if host.permissions == "read-only":  # a hook that merely fails lets the tool run
        hooks["PreToolUse"] = hook(" || exit 2")
    files.write_text(
        plugin / ".claude-plugin/plugin.json", json.dumps({"name": "clikae"}), durable=False
    )
    files.write_text(plugin / "hooks/hooks.json", json.dumps({"hooks": hooks}), durable=False)
    return str(plugin)


class ClaudeDriver(Driver):
    """Drives one running claude session."""

    def __init__(self, host: AgentHost, listener: Listener) -> None:
        self._host = host
        self._listener = listener
        self._bell = host.folder / "bell"
        self._open: dict[str, _Open] = {}
        self._sent_at: float | None = None  # until the prompt is accepted
        self._began_at: float | None = None
        self._mailed_at: float | None = None  # until the mail is taken up
        self._escaped_at: float | None = None  # until the turn has ended
        self._command: SlashCommand | None = None  # until it has ended, or has begun a turn
        self._is_ours = self._is_up = self._is_blocked = False
        self._session = ""
        self._rung_at = self._calm_since = 0.0
        self._bell.touch()
        args = [
            "--plugin-dir",
            _write_plugin(host),
            "--allowedTools=Bash(clikae mail *)",
            *host.args,
        ]
        if (
            not arguments.last_value(args, "--permission-mode")[0]
            and "--dangerously-skip-permissions" not in args
        ):
            # Under "auto" it has a dialog that no hook sees.
            args = ["--permission-mode", "manual", *args]
        self._pane = host.open_interface(
            ClaudeLaunch().resume_args(host.resumes, args, host.is_carried)
            if host.resumes
            else args
        )
        self._pid: int | None = None

    def _status(self) -> Activity:
        folder = self._host.tank.path / "sessions"
        if self._pid is None:  # a wrapper may stand between the pane and claude
            family = [self._pane, *(child.pid for child in processes.descendants(self._pane))]
            self._pid = next((pid for pid in family if (folder / f"{pid}.json").exists()), None)
        # A file that is missing or half written counts as busy, so that nothing is pasted.
        status = files.read_json_or_empty(folder / f"{self._pid}.json").get("status")
        return (
            "idle" if status in ("idle", "shell") else "waiting" if status == "waiting" else "busy"
        )

    @property
    def activity(self) -> Activity:
        if self._command:  # any dialog is the command's, and is about to be closed
            return "busy"
        status = "waiting" if self._is_blocked else self._status()
        return (
            "busy"
            if status == "idle" and (self._sent_at or self._began_at or self._mailed_at)
            else status
        )

    def poll(self) -> None:
        """Notice what the hooks do not report.

        No hook says that a person has answered a dialog, or that a turn was interrupted.
        """
        now = time.monotonic()
        status = self._status()
        if self._is_blocked:
            self._is_blocked = composer.state(*self._host.cursor_and_lines()) == "elsewhere"
        for key, request in list(self._open.items()):
            # A form is not shown until its hook has answered, and claude counts as busy meanwhile.
            is_form = request.payload["hook_event_name"] == "Elicitation"
            if (status == "idle" if is_form else status != "waiting") and now > request.since + 1:
                self._open.pop(key).respond(0, "")
                self._listener.withdrawn(key)
        self._calm_since = (self._calm_since or now) if status == "idle" and not self._open else 0
        if (
            self._mailed_at
            and self._calm_since
            and now > max(self._calm_since, self._mailed_at) + _RING_SECONDS
        ):
            self._mailed_at = None
        if self._escaped_at and status != "busy" and now > self._escaped_at + _ESCAPE_SECONDS:
            self.interrupt()  # a dialog that was only just opening has missed the key
        if not self._is_up:  # a dialog can open a moment after the session has started
            self._calm_since = self._calm_since if self._session else 0
            self._is_up = bool(
                self._session
                and (self._began_at or (self._calm_since and now > self._calm_since + 1))
            )
            if self._is_up:
                self._listener.ready(self._session)
        elif (
            self._began_at
            and self._calm_since
            and now > max(self._calm_since, self._began_at) + _SETTLE_SECONDS
        ):
            self._end("interrupted", "")
        elif self._command:
            # While a permission is asked for, the dialog on screen is not the command's.
            result = self._command.poll("busy" if self._open else status)
            if result:
                self._end(*result)
        elif self._sent_at and status == "idle" and now > self._sent_at + _ACCEPT_SECONDS:
            self._end("failed", Message("prompt_not_taken"))

    def _end(self, outcome: TurnOutcome, reply: str) -> None:
        ours = self._is_ours or self._sent_at is not None
        self._sent_at = None
        self._began_at = None
        self._escaped_at = None
        self._is_ours = False
        self._command = None
        self._listener.ended(outcome, reply, ours=ours)

    def send(self, text: str, *, command: bool) -> bool:
        text = printable(text).strip()  # an escape could end the paste, and make keys of the rest
        if self._status() != "idle" or not self._clear_composer():
            return False
        # The space keeps Enter from completing a last @name, or from being a line break after a
        # backslash.
        self._host.paste(
            ("\\" if re.match("[/!]", text) and not command else "") + text + " ", bracketed=True
        )
        if self._status() == "waiting":
            raise CodedError("dialog_opened")
        self._host.paste("\r", bracketed=False)
        self._sent_at = time.monotonic()
        self._command = SlashCommand(self._host, text) if command else None
        return True

    def _clear_composer(self) -> bool:
        """Stash the user's draft, if there is one.

        claude puts a stashed draft back by itself. With no draft, the same key would bring out an
        older one.
        """
        found = composer.state(*self._host.cursor_and_lines())
        if found == "draft":
            self._host.paste(_STASH_DRAFT, bracketed=False)
            deadline = time.monotonic() + 1
            while (
                found := composer.state(*self._host.cursor_and_lines())
            ) != "empty" and time.monotonic() < deadline:
                time.sleep(0.01)
        self._is_blocked = found != "empty"
        return not self._is_blocked

    def offer_mail(self) -> None:
        if time.monotonic() > self._rung_at + _RING_SECONDS:
            # claude watches the bell file, so writing to it runs the hook that takes the mail.
            # Write at most once in _RING_SECONDS.
            self._rung_at = time.monotonic()
            files.append_line(self._bell, "")

    def on_hook(self, payload: Record, respond: Callable[[int, str], None]) -> None:
        event = payload.get("hook_event_name")
        tool = text_at(payload, "tool_name")
        if event in ("PermissionRequest", "Elicitation"):
            key = uuid.uuid4().hex
            self._open[key] = _Open(payload, respond, time.monotonic())
            if event == "Elicitation":
                form = {name: payload.get(name) for name in ("message", "requested_schema")}
                self._listener.asked(key, "input", text_at(payload, "mcp_server_name"), form)
            else:
                self._listener.asked(
                    key, _KINDS.get(tool, "permission"), tool, payload.get("tool_input")
                )
        elif event == "PreToolUse":
            is_mail = tool == "Bash" and driver_support.is_plain_mail(
                text_at(payload, "tool_input", "command")
            )
            respond(*((0, "") if tool in _READING or is_mail else (2, "This agent is read-only.")))
        elif event == "FileChanged":
            # Hold mail back while a sent prompt is not yet accepted, or the mail's turn would be
            # mistaken for the prompt's. `offer_mail` will write to the bell file again.
            is_due = payload.get("file_path") == str(self._bell) and not self._sent_at
            self._rung_at = 0
            mail = self._listener.take_mail() if is_due else None
            self._mailed_at = time.monotonic() if mail else self._mailed_at
            respond(2 if mail else 0, mail or "")
        elif event in ("SessionStart", "CwdChanged"):
            said = {"additionalContext": self._host.briefing} if event == "SessionStart" else {}
            respond(0, _output(event, watchPaths=[str(self._bell)], **said))
            self._session = payload["session_id"]
            if self._is_up:
                self._listener.ready(self._session)
        else:
            respond(0, "")
            self._mailed_at = (
                None if MAIL_OPENING in (text_at(payload, "prompt") or "") else self._mailed_at
            )
            self._note_turn(event, text_at(payload, "last_assistant_message") or "")

    def _note_turn(self, event: object, words: str) -> None:
        if event != "UserPromptSubmit":
            self._end("completed" if event == "Stop" else "failed", words)
            return
        self._is_ours = self._is_ours or self._sent_at is not None
        self._sent_at = None
        self._escaped_at = None
        self._command = None
        if self._began_at is None:
            self._listener.began()
        self._began_at = time.monotonic()

    def decide(self, key: str, decision: Decision) -> None:
        payload = self._open[key].payload
        tool = text_at(payload, "tool_name")
        given = record_at(payload, "tool_input")
        answer: Record
        if payload["hook_event_name"] == "Elicitation":
            answer = (
                {"action": "accept", "content": driver_support.form_of(decision)}
                if decision.allowed
                else {"action": "decline"}
            )
        elif not decision.allowed:
            answer = {"decision": {"behavior": "deny", "message": decision.message}}
        else:
            if _KINDS.get(tool) == "question":
                pairs = driver_support.paired(records_at(given, "questions"), decision)
                given = given | {
                    "answers": {question.get("question"): text for question, text in pairs}
                }
            answer = {"decision": {"behavior": "allow", "updatedInput": given}}
        self._open.pop(key).respond(0, _output(payload["hook_event_name"], **answer))

    def interrupt(self) -> None:
        self._escaped_at = None if self._status() == "idle" else time.monotonic()
        if self._escaped_at:  # never press Esc when idle: there, two presses open a dialog
            self._host.paste(_ESCAPE, bracketed=False)

    def close(self) -> None:
        for request in self._open.values():
            request.respond(0, "")


def _output(event: object, **fields: object) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": event, **fields}})
