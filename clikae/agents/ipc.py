"""Reaching an agent's companion, and starting one."""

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
from functools import partial

from clikae.model.agent import IDENTITY, INSIDE
from clikae.model.json_access import Record
from clikae.store import agent_records
from clikae.store.agent_records import AgentRecord
from clikae.store.store import Store
from clikae.system import files
from clikae.system.jsonl import parse
from clikae.text.errors import ClikaeError

_ANSWER_SECONDS = 60


class GoneError(ClikaeError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is not running", f"`clikae agent ask {name} TEXT` resumes it, unless it was stopped.")


def call(store: Store, name: str, do: str, *, seconds: float | None = _ANSWER_SECONDS, **details: object) -> Record:
    """Raises TimeoutError if there is no answer in time."""
    with socket.socket(socket.AF_UNIX) as line:
        line.settimeout(seconds)
        try:
            line.connect(os.readlink(agent_records.socket_link(store, name)))
            line.sendall(json.dumps({"do": do, **details}).encode())
            line.shutdown(socket.SHUT_WR)
            answer = parse(b"".join(iter(partial(line.recv, 2**16), b"")))
        except (FileNotFoundError, ConnectionError):
            answer = None
    if answer is None:
        raise GoneError(name)
    if "error" in answer:
        raise ClikaeError(*answer["error"])
    return answer


@contextmanager
def in_charge(store: Store, name: str) -> Iterator[None]:
    """Held while an agent is started or ended, so that two callers never do it at once."""
    store.check_writable()
    with files.locked(agent_records.home_of(store, name) / "start.lock"):
        yield


def await_end(store: Store, name: str) -> None:
    with files.locked(agent_records.daemon_lock(store, name)):
        pass


def tidy(store: Store, entry: AgentRecord) -> None:
    """After a companion that was killed. The caller is in charge."""
    agent_records.clear_away(entry)
    if (link := agent_records.socket_link(store, entry.name)).is_symlink():
        if (folder := link.readlink().parent).name.startswith(agent_records.FOLDER_PREFIX):
            shutil.rmtree(folder, ignore_errors=True)
        link.unlink()
    agent_records.save(store, entry)


def launch(store: Store, entry: AgentRecord) -> Record:
    """Start the companion, and wait until the agent is ready or is plainly stuck. The caller is in charge."""
    entry.ended, entry.trouble = "exited", None
    tidy(store, entry)
    environment = {name: value for name, value in store.context.environment.items() if name not in (IDENTITY, INSIDE)}
    with open(log := agent_records.home_of(store, entry.name) / "companion.log", "wb", opener=files.private) as errors:
        daemon = subprocess.Popen(
            [sys.executable, "-P", "-m", "clikae.agents.daemon", entry.name],
            env=environment | {"CLIKAE_HOME": str(store.root)},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=errors,
            stderr=errors,
            start_new_session=True,
        )
    threading.Thread(target=daemon.wait, daemon=True).start()  # or a long-lived caller would collect zombies
    while daemon.returncode is None:
        try:
            if (facts := call(store, entry.name, "ready"))["state"] != "exited":
                return facts
        except GoneError:
            time.sleep(0.02)
    trouble = agent_records.load(store, entry.name).trouble or f"see {log}"
    raise ClikaeError(f"{entry.name} could not start: {trouble.rstrip('.')}", "Then start it again.")
