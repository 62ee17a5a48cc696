"""The one process that stays with an agent.

It answers callers and hooks on a socket, on one thread.
"""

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

import msgspec

from clikae.agents import calls, ipc
from clikae.agents.runner import AgentRunner, EndedError, make_socket_folder
from clikae.agents.turns import Ticket
from clikae.failover.monitor import monitoring
from clikae.model import json_output
from clikae.model.agent import Decision
from clikae.model.json_access import Record
from clikae.store import agent_records
from clikae.store.fleet import Fleet
from clikae.store.this_process import context_of_this_process
from clikae.system import files, log
from clikae.text.errors import ClikaeError, error_to_json, explained
from clikae.text.message import Message

_TICK_SECONDS = 0.1
_BUSY_TICK_SECONDS = 0.02


def _reply(connection: socket.socket, data: bytes) -> None:
    with suppress(ConnectionError, TimeoutError), connection:  # the caller may have stopped waiting
        connection.sendall(data)


class Daemon:
    """Serves one agent's socket, and gives its runner a tick between calls."""

    def __init__(self, fleet: Fleet, name: str, path: Path) -> None:
        self._work: queue.Queue[Callable[[], object]] = queue.Queue()
        self._runner = AgentRunner(
            fleet, agent_records.load(fleet.store, name), path, self._work.put
        )
        # Each caller that waits, with a function that has its answer when it is time.
        self._waiting: list[tuple[socket.socket, Callable[[], calls.Status | None]]] = []
        self._is_over = False
        self._server = socket.create_server(str(path), family=socket.AF_UNIX, backlog=64)
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while True:
            connection, _ = self._server.accept()
            threading.Thread(target=self._receive, args=[connection], daemon=True).start()

    def _receive(self, connection: socket.socket) -> None:
        connection.settimeout(30)
        with log.ignoring(OSError):  # the caller hung up, or never finished
            message = ipc.receive(connection) or {}
            self._work.put(partial(self._serve, connection, message))

    def run(self) -> None:
        runner = self._runner
        record = runner.record
        try:
            runner.start()
            while True:
                self._do_queued_work()
                runner.tick()
                self._answer_waiting()
        except EndedError as error:
            if record.ended == "exited":
                record.trouble = f"{error}. {runner.startup_screen()}".strip()
        except (ClikaeError, OSError) as error:
            log.info("an agent ended on an error", agent=record.name, **log.describe(error))
            record.trouble = str(explained(error)) if record.ended == "exited" else None
        finally:
            for number in (signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, signal.SIG_IGN)
            runner.close()
            runner.turns.abandon(
                "failed" if record.ended == "exited" else "interrupted", record.trouble or ""
            )
            runner.log_event(record.ended, why=record.trouble)
            self._is_over = True
            self._answer_waiting()

    def _do_queued_work(self) -> None:
        """Wait a moment for work, and then do all that there is."""
        timeout = _BUSY_TICK_SECONDS if self._runner.turns.queue else _TICK_SECONDS
        try:
            first = self._work.get(timeout=timeout)
        except queue.Empty:
            return
        first()
        for _ in range(self._work.qsize()):
            self._work.get()()

    def _answer_waiting(self) -> None:
        for connection, answer_if_due in list(self._waiting):
            answer = answer_if_due()
            if answer is not None:
                self._waiting.remove((connection, answer_if_due))
                _reply(connection, json.dumps(msgspec.structs.asdict(answer)).encode())

    def _serve(self, connection: socket.socket, message: Record) -> None:
        if "hook_event_name" in message:
            if self._runner.driver:
                self._runner.driver.on_hook(
                    message, lambda code, text: _reply(connection, f"{code}{text}".encode())
                )
            return
        try:
            call = msgspec.convert(message, calls.Call)
        except msgspec.ValidationError as error:  # a later clikae may know more calls
            log.swallowed(error)
            call = calls.Facts()
        try:
            self._waiting.append((connection, self._begin(call)))
        except ClikaeError as error:
            _reply(connection, json.dumps(error_to_json(error)).encode())
        if isinstance(call, calls.Stopped | calls.Suspended):
            raise EndedError(self._runner.record.ended)

    def _begin(self, call: calls.Call) -> Callable[[], calls.Status | None]:
        """Do what is asked, and return a function that has the answer when it is time."""
        turns = self._runner.turns
        match call:
            case calls.Ready():
                return self._status_once_ready
            case calls.Ask(text, command):
                ticket = turns.enqueue(text, is_command=command)
                return lambda: msgspec.structs.replace(self._status(), ticket=ticket.number)
            case calls.Wait(number, known):
                return partial(self._outcome, turns.tickets.get(number or 0), known)
            case calls.Decide(request_id, allowed, answers, message):
                turns.decide(request_id, Decision(allowed, answers, message))
            case calls.Move():
                self._runner.failover.requested = call  # the next tick comes before the answer
            case calls.Interrupt():
                turns.interrupt()
            case calls.Stopped():
                self._runner.record.ended = "stopped"
            case calls.Suspended():
                self._runner.record.ended = "suspended"
        return self._status

    def _status_once_ready(self) -> calls.Status | None:
        is_due = self._is_over or self._runner.turns.driver or self._runner.state == "waiting"
        return self._status() if is_due else None

    def _outcome(self, ticket: Ticket | None, known: list[str]) -> calls.Status | None:
        turns = self._runner.turns
        state = None if self._is_over else self._runner.state
        if ticket is None and state in ("idle", "dry", None) and not turns.current:
            ticket = turns.last
        if ticket and ticket.outcome:
            return msgspec.structs.replace(
                self._status(), outcome=ticket.outcome, reply=ticket.reply
            )
        all_are_known = turns.requests and turns.requests.keys() <= set(known)
        if state == "waiting" and not all_are_known:
            return msgspec.structs.replace(self._status(), outcome="waiting")
        return None

    def _status(self) -> calls.Status:
        runner = self._runner
        return calls.Status(
            state=runner.record.ended if self._is_over else runner.state,
            is_ready=runner.turns.driver is not None,
            session=runner.record.session,
            tank=runner.record.tank,
            trouble=runner.record.trouble,
            queued=len(runner.turns.queue),
            pending=[request._asdict() for request in runner.turns.requests.values()],
            capped_until=json_output.iso(runner.mail.capped_until),
            moving_to=runner.failover.requested.target if runner.failover.requested else None,
        )


def main(name: str) -> None:
    def end(*_: object) -> None:
        raise EndedError(Message("daemon_told_to_end"))

    # The engine gets a terminal from tmux, though this process has none.
    fleet = Fleet(context_of_this_process()._replace(has_terminal=True))
    folder = make_socket_folder()
    link = agent_records.socket_link(fleet.store, name)
    with files.locked(agent_records.daemon_lock(fleet.store, name)):
        try:
            daemon = Daemon(fleet, name, folder / link.name)
            link.symlink_to(folder / link.name)
            for number in (signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, end)
            with monitoring(fleet.context):
                daemon.run()
        finally:
            link.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)  # with the lock still held, so that whoever waits for it finds no process left


if __name__ == "__main__":
    main(sys.argv[1])
