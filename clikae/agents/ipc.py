"""Talking to an agent's daemon over its socket, and starting one."""

from __future__ import annotations

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from clikae.agents import calls
from clikae.model.agent import IDENTITY, INSIDE
from clikae.model.json_access import Record
from clikae.store import agent_records
from clikae.store.agent_records import AgentRecord
from clikae.store.store import Store
from clikae.system import files, processes
from clikae.system.jsonl import parse
from clikae.text.errors import CodedError, error_from_json
from clikae.text.message import Message

_ANSWER_SECONDS = 60


class GoneError(CodedError):
    """The agent's daemon is not running."""

    def __init__(self, name: str) -> None:
        super().__init__("agent_not_running", name=name)


def call(
    store: Store, name: str, request: calls.Call, seconds: float | None = _ANSWER_SECONDS
) -> calls.Status:
    """Send a call to an agent's daemon. It raises TimeoutError if there is no answer in time."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(seconds)
        try:
            connection.connect(os.readlink(agent_records.socket_link(store, name)))
            connection.sendall(json.dumps(msgspec.to_builtins(request)).encode())
            connection.shutdown(socket.SHUT_WR)
            answer = receive(connection)
        except (FileNotFoundError, ConnectionError):
            answer = None
    if answer is None:
        raise GoneError(name)
    if "error" in answer:
        raise error_from_json(answer)
    return msgspec.convert(answer, calls.Status)


def receive(connection: socket.socket) -> Record | None:
    """The one JSON object that the other end sends before it shuts its side."""
    with connection.makefile("rb") as stream:
        return parse(stream.read())


@contextmanager
def in_charge(store: Store, name: str) -> Iterator[None]:
    """Held while an agent is started or ended, so that two callers never do it at once."""
    store.check_writable()
    with files.locked(agent_records.home_of(store, name) / "start.lock"):
        yield


def await_end(store: Store, name: str) -> None:
    with files.locked(agent_records.daemon_lock(store, name)):
        pass


def tidy(store: Store, record: AgentRecord) -> None:
    """Clear away what a killed daemon left. The caller holds `in_charge`."""
    clear_away(record)
    link = agent_records.socket_link(store, record.name)
    if link.is_symlink():
        folder = link.readlink().parent
        if folder.name.startswith(agent_records.FOLDER_PREFIX):
            shutil.rmtree(folder, ignore_errors=True)
        link.unlink()
    agent_records.save(store, record)


def launch(store: Store, record: AgentRecord) -> calls.Status:
    """Start the daemon, and wait until the agent is ready or is plainly stuck.

    The caller holds `in_charge`.
    """
    record.ended = "exited"
    record.trouble = None
    tidy(store, record)
    environment = {
        name: value
        for name, value in store.context.environment.items()
        if name not in (IDENTITY, INSIDE)
    }
    log = agent_records.home_of(store, record.name) / "companion.log"
    with open(log, "wb", opener=files.private) as errors:
        daemon = subprocess.Popen(
            [sys.executable, "-P", "-m", "clikae.agents.daemon", record.name],
            env=environment | {"CLIKAE_HOME": str(store.root)},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=errors,
            stderr=errors,
            start_new_session=True,
        )
    # Or a long-lived caller would collect zombies.
    threading.Thread(target=daemon.wait, daemon=True).start()
    while daemon.returncode is None:
        try:
            status = call(store, record.name, calls.Ready())
            if status.state != "exited":
                return status
        except GoneError:
            time.sleep(0.02)
    trouble = agent_records.load(store, record.name).trouble or Message("see_daemon_log", path=log)
    raise CodedError("agent_could_not_start", name=record.name, trouble=trouble.rstrip("."))


def clear_away(record: AgentRecord) -> None:
    """End whatever the agent's last run started, and delete its sockets."""
    if record.folder and os.path.basename(record.folder).startswith(agent_records.FOLDER_PREFIX):
        for _ in range(2):  # an engine may replace a server that ends before its clients
            processes.end_all(processes.marked(INSIDE, record.folder), grace=3)
        shutil.rmtree(record.folder, ignore_errors=True)  # it holds only sockets and scratch files
    record.folder = None
