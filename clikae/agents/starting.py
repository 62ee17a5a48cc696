"""Starting an agent's daemon, for a new agent or for one that was suspended."""

from __future__ import annotations

import os

from clikae.adapters.registry import ENGINES, drivers_of
from clikae.adapters.trust import AsksForTrust
from clikae.agents import ipc
from clikae.store import agent_records
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.store.logins import is_signed_out
from clikae.text.errors import CodedError
from clikae.text.message import Message


def check_can_run(fleet: Fleet, record: AgentRecord) -> None:
    from clikae.launch.start import program_of
    from clikae.system import tmux

    tank = fleet.named(record.tank)
    why = drivers_of(tank.engine).why_not_read_only
    if why and record.permissions == "read-only":
        raise CodedError("agent_cannot_be_read_only", engine=tank.engine, why=why)
    program_of(fleet, tank.engine)
    tmux.program(Message("agents_need_tmux"))
    if is_signed_out(fleet, tank):
        raise CodedError(
            "signed_out", tank=tank.key, command=ENGINES[tank.engine].sign_in_command(tank)
        )
    if not os.path.isdir(record.cwd):
        raise CodedError("agent_directory_gone", directory=record.cwd)


def trust_directory(fleet: Fleet, record: AgentRecord) -> None:
    """If the user has vouched for the agent's directory, tell the engine on its tank."""
    drivers = drivers_of(record.engine)
    if record.is_trusted and isinstance(drivers, AsksForTrust):
        drivers.trust_folder(fleet.named(record.tank), os.path.realpath(record.cwd))


def launch(fleet: Fleet, record: AgentRecord) -> None:
    """Return when the agent is ready. The caller is `ipc.in_charge`."""
    if record.session:
        refuse_if_open(fleet, record.engine, record.session)
    if not ipc.launch(fleet.store, record).is_ready:
        raise CodedError("agent_at_a_dialog", name=record.name)


def resume(fleet: Fleet, name: str) -> None:
    """Start an agent again that was suspended, or that exited. The caller is `ipc.in_charge`."""
    ipc.await_end(fleet.store, name)
    record = agent_records.load(fleet.store, name)
    refuse_if_stopped(record)
    ipc.tidy(fleet.store, record)
    check_can_run(fleet, record)
    launch(fleet, record)


def refuse_if_stopped(record: AgentRecord) -> None:
    if record.ended == "stopped":
        command = f"clikae agent start {record.engine} --name {record.name}"
        if record.session:
            command += f" --resume {record.session}"
        raise CodedError("agent_was_stopped", name=record.name, command=command)


def refuse_if_open(fleet: Fleet, engine: str, session_id: str) -> None:
    from clikae.sessions import live

    found = live.find_open(fleet.of(engine), session_id)
    if found:
        raise CodedError("session_already_open", place=live.whereabouts(found))
