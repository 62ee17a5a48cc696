"""Driving kimi as an agent. Its records say what happens, and `screen.py` types into it."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from clikae.adapters import driver_support, trust
from clikae.adapters.abilities.driver import AgentHost, Driver, DriverFactory, Listener
from clikae.adapters.kimi import importer, screen
from clikae.adapters.kimi.layout import WIRE, folder_of, trust_file
from clikae.model.agent import Decision, RequestKind, TurnOutcome
from clikae.model.json_access import Record, number_at, record_at, records_at, text_at
from clikae.model.open_session import Activity
from clikae.model.tank import Tank
from clikae.system import files, jsonl
from clikae.text.message import Message

_OUTCOMES: dict[object, TurnOutcome] = {"completed": "completed", "cancelled": "interrupted"}
_ACCEPT_SECONDS = 15
_COMMAND_SECONDS = 2  # a slash command that has begun no turn by then is not going to
_ANSWER_SECONDS = 3


class KimiDrivers(DriverFactory, trust.AsksForTrust):
    """Starts kimi as an agent."""

    why_not_read_only = Message("kimi_agent_not_read_only")

    def start(self, host: AgentHost, listener: Listener) -> Driver:
        return KimiDriver(host, listener)

    def trust_folder(self, tank: Tank, cwd: str) -> None:
        record = {"root": cwd, "trustedAt": int(time.time() * 1000)}
        files.write_text(trust_file(tank, cwd), json.dumps(record))


class _NewRecords:
    """The records that are added to a session, by its main agent and by any subagent."""

    def __init__(self, folder: Path) -> None:
        self._agents = folder / "agents"
        self._cursors: dict[Path, str] = {}
        for _ in self:  # what is there already is not news
            pass

    def __iter__(self) -> Iterator[Record]:
        found: list[Record] = []
        for wire in self._agents.glob(f"*/{WIRE}"):
            with suppress(FileNotFoundError):
                lines = jsonl.Lines(wire, self._cursors.get(wire))
                found += jsonl.records(lines)
                self._cursors[wire] = lines.cursor()
        return iter(sorted(found, key=lambda record: number_at(record, "time") or 0))


class KimiDriver(Driver):
    """Drives one running kimi session."""

    def __init__(self, host: AgentHost, listener: Listener) -> None:
        self._host = host
        self._listener = listener
        if host.resumes:
            wire = Path(host.resumes.location)
        else:
            wire = importer.write_blank(host.tank, str(files.real(host.cwd)))
        if not any(jsonl.lines_with(wire, json.dumps(host.briefing)[1:80].encode(), 0)):
            importer.add_note(wire, host.briefing)
        self._session = folder_of(wire).name
        self._records = _NewRecords(folder_of(wire))
        self._open: dict[str, Record] = {}  # in the order in which kimi shows them
        self._decisions: dict[str, Decision] = {}  # each waits for its dialog
        self._answered_at = 0.0
        self._sent_at: float | None = None  # until its turn begins
        self._is_command = self._is_ours = False
        self._is_up = self._is_in_a_turn = self._is_blocked = self._is_interrupted = False
        self._reply = ""
        host.open_interface(["--session", self._session, *host.args])

    @property
    def activity(self) -> Activity:
        if self._is_blocked or self._open.keys() - self._decisions.keys():
            return "waiting"
        return "busy" if self._sent_at or self._is_in_a_turn or not self._is_up else "idle"

    def poll(self) -> None:
        self._read_records()
        if not self._is_up or self._is_blocked:
            showing = screen.showing(self._host)
            self._is_blocked = showing == "dialog" or (self._is_up and showing == "draft")
            if showing == "empty_box" and not self._is_up:
                self._is_up = True
                self._listener.ready(self._session)
        if self._is_interrupted and self._is_in_a_turn:
            self._press_escape()
        elif self._open:
            self._answer_first_dialog()
        self._give_up_on_prompt()

    def _read_records(self) -> None:
        for record in self._records:
            key = str(record.get("id"))
            if record.get("type") == "interaction.request":
                self._on_request(key, record)
            elif record.get("type") == "interaction.resolved":
                self._close(key)
            elif record.get("agentId") == "main":
                self._on_main_agents(record)

    def _on_main_agents(self, record: Record) -> None:
        event = record_at(record, "event")
        if record.get("type") == "turn.prompt":
            self._sent_at = None
            self._is_in_a_turn = True
            self._is_blocked = False
            self._reply = ""
            self._listener.began()
        elif event.get("type") == "content.part":
            self._reply += text_at(event, "part", "text") or ""
        elif event.get("type") == "tool.call":
            self._reply = ""  # the reply is what follows the last tool
            self._listener.used(text_at(event, "name") or "tool")
        elif record.get("type") == "turn.ended":
            outcome = _OUTCOMES.get(record.get("reason"), "failed")
            error = text_at(record, "error", "message") or ""
            self._end(outcome, error if outcome == "failed" else self._reply)

    def _on_request(self, key: str, record: Record) -> None:
        request = self._open[key] = record_at(record, "request")
        tool = text_at(request, "toolName")
        details = record_at(request, "display")
        kind: RequestKind = "plan" if tool == "ExitPlanMode" else "permission"
        if "questions" in request:
            questions = {"questions": request["questions"]}
            self._listener.asked(key, "question", "AskUserQuestion", questions)
        elif tool == "Bash" and driver_support.is_plain_mail(details.get("command")):
            self.decide(key, Decision(True))
        else:
            self._listener.asked(key, kind, tool, details)

    def _close(self, key: str) -> None:
        self._open.pop(key, None)
        self._decisions.pop(key, None)
        self._answered_at = 0
        self._listener.withdrawn(key)

    def _answer_first_dialog(self) -> None:
        key = next(iter(self._open))
        is_answered = time.monotonic() < self._answered_at + _ANSWER_SECONDS
        if key not in self._decisions or is_answered or screen.showing(self._host) != "dialog":
            return
        self._read_records()  # a person may just have answered it, and the dialog be the next one
        if key not in self._open:
            return
        questions = records_at(self._open[key], "questions")
        if questions:
            screen.answer_questions(self._host, questions, self._decisions[key])
        else:
            screen.answer_approval(self._host, self._decisions[key])
        self._answered_at = time.monotonic()

    def _press_escape(self) -> None:
        """In a dialog it only rejects, so it is pressed until the turn has ended."""
        if time.monotonic() > self._answered_at + _ANSWER_SECONDS:
            self._host.paste(screen.ESCAPE, bracketed=False)
            self._answered_at = time.monotonic()

    def _give_up_on_prompt(self) -> None:
        waited = time.monotonic() - self._sent_at if self._sent_at else 0
        if self._is_command and waited > _COMMAND_SECONDS:
            if screen.showing(self._host) == "dialog":
                self._host.paste(screen.ESCAPE, bracketed=False)
            self._end("completed", "")
        elif waited > _ACCEPT_SECONDS:
            self._end("failed", Message("prompt_not_taken"))

    def _end(self, outcome: TurnOutcome, reply: str) -> None:
        for key in list(self._open):
            self._close(key)
        ours = self._is_ours
        self._sent_at = None
        self._answered_at = 0
        self._is_ours = self._is_in_a_turn = self._is_interrupted = False
        self._listener.ended(outcome, reply, ours=ours)

    def send(self, text: str, *, command: bool) -> bool:
        self._read_records()
        self._is_ours = self.activity == "idle" and self._submit(text, is_command=command)
        return self._is_ours

    def _submit(self, text: str, *, is_command: bool) -> bool:
        self._is_blocked = not screen.submit(self._host, text, is_command=is_command)
        self._is_command = is_command
        self._sent_at = None if self._is_blocked else time.monotonic()
        return not self._is_blocked

    def offer_mail(self) -> None:
        self._read_records()
        if self.activity == "idle" and screen.showing(self._host) == "empty_box":
            mail = self._listener.take_mail()
            if mail:
                self._submit(mail, is_command=False)

    def decide(self, key: str, decision: Decision) -> None:
        questions = records_at(self._open[key], "questions")
        if questions and decision.allowed:
            driver_support.paired(questions, decision)  # it raises now, while there is one to tell
        self._decisions[key] = decision

    def interrupt(self) -> None:
        self._is_interrupted = self._is_in_a_turn or self._sent_at is not None
        self._answered_at = 0

    def on_hook(self, payload: Record, respond: Callable[[int, str], None]) -> None:
        respond(0, "")

    def close(self) -> None:
        pass
