"""How an agent's `clikae mail` reaches the mail service from inside a sandbox.

It writes a request into a spool folder, and the agent's daemon writes the answer beside it.
"""

from __future__ import annotations

import json
import os
import time
from pathlib import Path
from typing import Any

import msgspec

from clikae.adapters.registry import ENGINES
from clikae.mail import commands
from clikae.mail.commands import MailCommand
from clikae.mail.service import MailService
from clikae.model.agent import IDENTITY, INSIDE
from clikae.store import agent_records
from clikae.store.context import Context
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import files, log
from clikae.text.errors import (
    ClikaeError,
    CodedError,
    UnreadableError,
    error_from_json,
    error_to_json,
    explained,
)

_ANSWER_SECONDS = 10
_MAX_REQUEST_BYTES = 200_000


def is_inside_agent(context: Context) -> bool:
    return bool(context.environment.get(INSIDE) or context.environment.get(IDENTITY))


def _own_name(store: Store) -> str:
    """The agent's name, if this process is that agent.

    An engine that the agent has started inherits its variables, but names a session of its own.
    """
    name = store.context.environment.get(IDENTITY)
    if name:
        entry = agent_records.load(store, name)
        sessions = {
            engine.name: store.context.environment.get(engine.session_variable)
            for engine in ENGINES.values()
            if engine.session_variable
        }
        if all(
            session is None or (engine, session) == (entry.engine, entry.session)
            for engine, session in sessions.items()
        ):
            return name
    raise CodedError("not_the_agent")


def ask_daemon(store: Store, command: MailCommand) -> Any:
    """Send a command from inside an agent, and wait for its result."""
    for folder in _spools(store, _own_name(store), store.context.environment.get(INSIDE)):
        request = folder / f"{time.time_ns()}-{os.getpid()}.request"
        try:
            files.write_text(request, json.dumps(commands.to_json(command)))
        except OSError as error:  # the sandbox forbids this folder, and the log's too
            log.swallowed(error)
            continue
        return _await(request.with_suffix(".answer"))
    raise CodedError("cannot_write_spool")


def _spools(store: Store, name: str, run_folder: str | None) -> list[Path]:
    """The second is for a sandbox that leaves only /tmp open."""
    return [
        agent_records.outbox_of(store, name),
        *([Path(run_folder, "spool")] if run_folder else []),
    ]


def _await(path: Path) -> Any:
    deadline = time.monotonic() + _ANSWER_SECONDS
    while not (answer := files.read_json(path)):
        if time.monotonic() > deadline:
            raise CodedError("daemon_not_answering")
        time.sleep(0.02)
    path.unlink()
    if "error" in answer:
        raise error_from_json(answer)
    return answer["result"]


def serve(store: Store, name: str, run_folder: str | None, *, is_idle: bool = False) -> None:
    """Answer the mail commands that an agent has left in its spool folders.

    The agent can write anything there, so a link is never followed.
    """
    # The agent can also make a spool unreadable. Skip that one, so that the daemon goes on: the
    # agent's `clikae mail` command then reports that no answer came.
    found = (
        entry
        for folder in _spools(store, name, run_folder)
        for entry in files.entries_or_empty(folder)
    )
    for entry in sorted(found, key=lambda entry: entry.name):
        if entry.name.endswith(".request"):
            request = Path(entry.path)
            with log.ignoring(OSError):  # the agent has removed or closed the file
                is_sound = (
                    entry.is_file(follow_symlinks=False)
                    and entry.stat().st_size < _MAX_REQUEST_BYTES
                )
                answer = _answer(store, name, request, is_idle) if is_sound else {}
                request.unlink()
                draft = request.with_suffix(".draft")
                with open(draft, "x", opener=files.private) as file:
                    json.dump(answer, file)
                draft.replace(request.with_suffix(".answer"))


def _answer(store: Store, name: str, request: Path, is_idle: bool) -> dict[str, object]:
    try:
        command = commands.from_json(files.read_json(request))
    except (UnreadableError, msgspec.ValidationError):
        return error_to_json(CodedError("unknown_mail_request"))
    if is_idle and isinstance(command, commands.Answer):
        # The command has outlasted its turn, so the model may never see what it prints.
        command.peek = True
    try:
        return {"result": MailService(Fleet(store.context), name, is_agent=True).run(command)}
    except (ClikaeError, OSError) as error:
        return error_to_json(explained(error))
