"""The one process that stays with an agent. It answers callers and hooks on a socket, all on one thread."""

from __future__ import annotations

import json
import os
import queue
import shutil
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from clikae.agents.runner import AgentRunner, EndedError, socket_folder
from clikae.agents.turns import Ticket
from clikae.model import json_output
from clikae.model.agent import Decision
from clikae.model.json_access import Record
from clikae.store import agent_records
from clikae.store.fleet import Fleet
from clikae.store.this_process import context_of_this_process
from clikae.system import files
from clikae.system.jsonl import parse
from clikae.text.errors import ClikaeError, explained

_TICK_SECONDS, _BUSY_TICK_SECONDS = 0.1, 0.02


def _reply(line: socket.socket, data: bytes) -> None:
    with suppress(OSError), line:  # the caller may have stopped waiting
        line.sendall(data)


class Daemon:
    def __init__(self, fleet: Fleet, name: str, path: Path) -> None:
        self._calls: queue.Queue[Callable[[], object]] = queue.Queue()
        self._runner = AgentRunner(fleet, agent_records.load(fleet.store, name), path, self._calls.put)
        self._waiting: list[tuple[socket.socket, Callable[[], Record | None]]] = []
        self._is_over = False
        self._server = socket.create_server(str(path), family=socket.AF_UNIX, backlog=64)
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while True:
            threading.Thread(target=self._receive, args=self._server.accept()[:1], daemon=True).start()

    def _receive(self, line: socket.socket) -> None:
        line.settimeout(30)
        with suppress(OSError):  # the caller hung up, or never finished
            message = parse(b"".join(iter(partial(line.recv, 2**16), b""))) or {}
            self._calls.put(partial(self._serve, line, message))

    def run(self) -> None:
        runner = self._runner
        try:
            runner.start()
            while True:
                with suppress(queue.Empty):
                    self._calls.get(timeout=_BUSY_TICK_SECONDS if runner.turns.queue else _TICK_SECONDS)()
                    for _ in range(self._calls.qsize()):
                        self._calls.get()()
                runner.tick()
                self._answer_waiting()
        except (EndedError, ClikaeError, OSError) as error:
            why = f"{error}. {runner.last_words()}".strip() if isinstance(error, EndedError) else str(explained(error))
            runner.entry.trouble = why if runner.entry.ended == "exited" else None
        finally:
            for number in (signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, signal.SIG_IGN)
            runner.close()
            runner.turns.abandon(
                "failed" if runner.entry.ended == "exited" else "interrupted", runner.entry.trouble or ""
            )
            runner.log(runner.entry.ended, why=runner.entry.trouble)
            self._is_over = True
            self._answer_waiting()

    def _answer_waiting(self) -> None:
        for waiter in list(self._waiting):
            if (answer := waiter[1]()) is not None:
                self._waiting.remove(waiter)
                _reply(waiter[0], json.dumps(answer).encode())

    def _serve(self, line: socket.socket, message: Record) -> None:
        if "hook_event_name" in message:
            if self._runner.driver:
                self._runner.driver.on_hook(message, lambda code, text: _reply(line, f"{code}{text}".encode()))
            return
        try:
            self._waiting.append((line, self._begin(message)))
        except ClikaeError as error:
            _reply(line, json.dumps({"error": [error.cause, error.next_step]}).encode())
        if message.get("do") in ("stopped", "suspended"):
            raise EndedError(message["do"])

    def _begin(self, message: Record) -> Callable[[], Record | None]:
        """Does what is asked, and returns a function that has the answer when it is time."""
        runner, turns = self._runner, self._runner.turns
        match message.get("do"):
            case "ready":
                return lambda: self._facts() if self._is_over or turns.driver or runner.state == "waiting" else None
            case "ask":
                ticket = turns.enqueue(message["text"], is_command=message["command"])
                return lambda: self._facts() | {"ticket": ticket.number}
            case "wait":
                return partial(self._outcome, turns.tickets.get(message.get("ticket") or 0), message.get("known") or [])
            case "decide":
                turns.decide(message["id"], Decision(message["allowed"], tuple(message["answers"]), message["message"]))
            case "interrupt":
                while turns.queue:
                    turns.finish(turns.queue.pop(), "interrupted", "")
                if turns.driver:
                    turns.driver.interrupt()
                    turns.forget_requests()
            case "stopped" | "suspended":
                runner.entry.ended = message["do"]
        return self._facts

    def _outcome(self, ticket: Ticket | None, known: list[str]) -> Record | None:
        """With no ticket, the last turn's, once there is nothing more to do. `known` requests are not news."""
        turns, state = self._runner.turns, None if self._is_over else self._runner.state
        if ticket and ticket.outcome:
            return self._facts() | {"outcome": ticket.outcome, "reply": ticket.reply}
        if state == "waiting" and not (turns.requests and turns.requests.keys() <= set(known)):
            return self._facts() | {"outcome": "waiting", "reply": None}
        if ticket is None and state in ("idle", "dry", None) and not turns.current:
            return self._facts() | {"outcome": turns.last.outcome, "reply": turns.last.reply}
        return None

    def _facts(self) -> Record:
        runner, entry = self._runner, self._runner.entry
        return {
            "state": entry.ended if self._is_over else runner.state,
            "is_ready": runner.turns.driver is not None,
            "session": entry.session,
            "tank": entry.tank,
            "trouble": entry.trouble,
            "queued": len(runner.turns.queue),
            "pending": [request._asdict() for request in runner.turns.requests.values()],
            "capped_until": json_output.iso(runner.delivery.capped_until),
        }


def main(name: str) -> None:
    def end(*_: object) -> None:
        raise EndedError("its companion was told to end")

    # The engine gets a terminal from tmux, though this process has none.
    fleet = Fleet(context_of_this_process()._replace(has_terminal=True))
    folder = socket_folder()
    link = agent_records.socket_link(fleet.store, name)
    with files.locked(agent_records.daemon_lock(fleet.store, name)):
        try:
            daemon = Daemon(fleet, name, folder / link.name)
            link.symlink_to(folder / link.name)
            for number in (signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, end)
            daemon.run()
        finally:
            link.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)  # with the lock still held, so that whoever waits for it finds no process left


if __name__ == "__main__":
    main(sys.argv[1])
