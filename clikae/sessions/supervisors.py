"""The running supervisors, and asking one to move its session.

Each has a folder in the store's `state/supervisors`, with a lock that it holds while it lives. It
writes what it is running there, and other processes put their requests beside that.
"""

from __future__ import annotations

import json
import os
import shutil
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, NamedTuple

from clikae.model.consent import ConsentKind
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.store.store import Store
from clikae.system import files, locks, log
from clikae.text.errors import ClikaeError, UnreadableError
from clikae.text.message import Message

_LOCK = "lock"
_STATUS = "status.json"

# "waiting" for the turn to end, and "moving", are followed by one of the others.
Outcome = Literal["waiting", "moving", "moved", "failed"]


class MoveRequest(NamedTuple):
    """A request to move a supervised session, in its own terminal."""

    session: str  # its id
    source: str  # the key of the tank that it was on, which the consents were for
    target: str
    full: bool  # to another engine: an import, not a brief
    consents: list[ConsentKind]  # those that the user gave
    is_from_engine: bool  # then it may be the model's, and the supervisor asks the user
    sender: int  # a process id, or 0 if the move need not wait for it to end


class MoveAnswer(NamedTuple):
    """How far a request has got, and the words for it."""

    outcome: Outcome
    text: str = ""


class RunningSupervisor(NamedTuple):
    """A supervisor, as another process sees it."""

    folder: Path
    pid: int
    tank: str  # its key
    session: str | None
    engine_pid: int | None  # None while it has ended the engine, and asks or waits

    def send(self, request: MoveRequest) -> str:
        """Returns the request's name."""
        name = f"{time.time_ns()}-{os.getpid()}"
        _write(self.folder / f"{name}.request", request._asdict())
        return name

    def answer_to(self, name: str) -> MoveAnswer | None:
        answer = files.read_json_or_empty(self.folder / f"{name}.answer")
        return MoveAnswer(answer["outcome"], answer["text"]) if answer else None

    def withdraw(self, name: str) -> None:
        (self.folder / f"{name}.request").unlink(missing_ok=True)

    @property
    def is_running(self) -> bool:
        return locks.is_locked(self.folder / _LOCK)


def running(store: Store) -> list[RunningSupervisor]:
    found = []
    for entry in files.entries_or_empty(_folder(store)):
        status = files.read_json_or_empty(Path(entry.path, _STATUS))
        # What cannot be read is taken for a session that has no supervisor.
        with log.ignoring(UnreadableError, KeyError):
            facts = (status[key] for key in RunningSupervisor._fields[1:])
            if status and locks.is_locked(Path(entry.path, _LOCK)):
                found.append(RunningSupervisor(Path(entry.path), *facts))
    return found


class Registration:
    """This process's own entry.

    If the store cannot be written, the session runs all the same, and cannot be reached.
    """

    def __init__(self, store: Store) -> None:
        self._folder = _folder(store) / f"{os.getpid()}-{time.time_ns()}"
        self._held = ExitStack()
        self._status: Record = {}
        self._answered: tuple[str, Outcome] | None = None
        with log.ignoring(ClikaeError, OSError):
            store.check_writable()
            _remove_the_dead(store)
            self._held.enter_context(files.locked(self._folder / _LOCK))

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._held.close()

    def describe(self, tank: Tank, session: str | None, engine_pid: int | None) -> None:
        status = {
            "pid": os.getpid(),
            "tank": tank.key,
            "session": session,
            "engine_pid": engine_pid,
        }
        if status != self._status:
            self._status = status
            with log.ignoring(ClikaeError, OSError):
                _write(self._folder / _STATUS, status)

    def has_request(self) -> bool:
        return bool(self._request_names())

    def request(self) -> tuple[str, MoveRequest] | None:
        """The newest request, with its name. Older ones, and one for another session, fail."""
        names = self._request_names()
        if not names:
            return None
        *older, newest = names
        for name in older:
            self.answer(name, "failed", Message("request_replaced"))
        written = files.read_json_or_empty(self._folder / f"{newest}.request")
        is_whole = written.keys() >= set(MoveRequest._fields)
        running_now = (self._status.get("session"), self._status.get("tank"))
        if is_whole and (written["session"], written["source"]) == running_now:
            return newest, MoveRequest(*(written[key] for key in MoveRequest._fields))
        self.answer(newest, "failed", Message("request_for_other_session"))
        return None

    def refuse_all(self, why: str) -> None:
        for name in self._request_names():
            self.answer(name, "failed", why)

    def answer(self, name: str, outcome: Outcome, text: str = "") -> None:
        """Any answer but "waiting" takes the request away."""
        if self._answered == (name, outcome):
            return
        self._answered = (name, outcome)
        with log.ignoring(ClikaeError, OSError):  # the sender stops waiting by itself
            if outcome != "waiting":
                (self._folder / f"{name}.request").unlink(missing_ok=True)
            _write(self._folder / f"{name}.answer", MoveAnswer(outcome, text)._asdict())

    def _request_names(self) -> list[str]:
        names = (entry.name for entry in files.entries_or_empty(self._folder))
        return sorted(name.removesuffix(".request") for name in names if name.endswith(".request"))


def _folder(store: Store) -> Path:
    return store.root / "state" / "supervisors"


def _write(path: Path, record: Record) -> None:
    if path.parent.is_dir():  # otherwise its supervisor has gone, or could not register
        files.write_text(path, json.dumps(record), durable=False)


def _remove_the_dead(store: Store) -> None:
    for entry in files.entries_or_empty(_folder(store)):
        # One with no status may be just starting, and not have its lock yet.
        if Path(entry.path, _STATUS).exists() and not locks.is_locked(Path(entry.path, _LOCK)):
            shutil.rmtree(entry.path, ignore_errors=True)
