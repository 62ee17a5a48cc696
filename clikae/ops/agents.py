"""Starting an agent."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, get_args

from clikae.adapters.registry import drivers_of, engine_named
from clikae.agents import ipc, starting
from clikae.failover import policy
from clikae.mail import service
from clikae.model import formatting
from clikae.model.agent import Autonomy, Permissions
from clikae.model.consent import Consent, Consents
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.ops import which_tank
from clikae.relay import tos_notice
from clikae.sessions.enclosing import is_inside_an_engine
from clikae.store import agent_records, boundaries
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import projects
from clikae.text.errors import CodedError
from clikae.text.message import Message


class AgentOptions(NamedTuple):
    """An agent's options, as the user gave them."""

    tank: str | None = None
    name: str | None = None
    resume: str | None = None
    permissions: Permissions = "ask"
    args: Sequence[str] = ()
    suspend_after: float | None = None
    auto: Autonomy | None = None
    trust: bool = False
    full: bool = False  # from a session of another engine: an import, not a brief


def propose(fleet: Fleet, engine_word: str | None, options: AgentOptions) -> AgentRecord:
    """The record of the agent that would be started in this directory."""
    if engine_word is None:
        raise CodedError("no_engine_for_agent")
    if options.full:
        raise CodedError("full_without_from")
    engine = engine_named(engine_word).name
    drivers_of(engine)
    check_options(fleet, options)
    session = _session_to_resume(fleet, engine, options)
    tank = session.tank if session else which_tank.require(fleet, engine, "agent", options.tank)
    return new_record(fleet, tank, session, options)


def new_record(
    fleet: Fleet, tank: Tank, session: Session | None, options: AgentOptions
) -> AgentRecord:
    """The record of an agent on that tank. It works in the session's directory, or else here."""
    drivers_of(tank.engine)
    name = options.name or _free_name(fleet.store, tank.engine)
    agent_records.check_name(name)
    if session and session.cwd and os.path.isdir(session.cwd):
        cwd = session.cwd
    else:
        cwd = str(fleet.context.require_cwd())
    record = AgentRecord(name, tank.key, cwd, options.permissions, list(options.args))
    record.tank_id = str(tank.folder_id)
    record.auto = options.auto
    record.is_trusted = options.trust
    record.session = session.id if session else None
    record.suspend_after = (
        fleet.settings.suspend_after if options.suspend_after is None else options.suspend_after
    )
    if options.trust and Path.home().resolve().is_relative_to(projects.project_of(cwd)):
        # Trust extends to the folders below.
        raise CodedError("trust_too_wide", directory=formatting.place(cwd))
    starting.check_can_run(fleet, record)
    return record


def check_options(fleet: Fleet, options: AgentOptions) -> None:
    """Refuse what is not understood, and what a model may not choose for the user."""
    if options.permissions not in get_args(Permissions):
        raise CodedError("bad_permissions", permissions=options.permissions)
    if options.auto not in (None, *get_args(Autonomy)):
        raise CodedError("bad_auto_level", level=options.auto)
    if options.trust and is_inside_an_engine(fleet):
        raise CodedError("needs_own_terminal", reason=Message("what_trust_allows"))
    store_level = fleet.store.autonomy
    if (
        options.auto
        and policy.allows_more(options.auto, store_level)
        and is_inside_an_engine(fleet)
    ):
        reason = Message("auto_above_store", level=options.auto, store_level=store_level)
        raise CodedError("needs_own_terminal", reason=reason)


def consents_for(store: Store, record: AgentRecord) -> list[Consent]:
    """What the agent's own level needs. It will move while nobody is there to see the notice."""
    is_due = record.auto in ("safe", "full") and not tos_notice.was_shown(store)
    return [tos_notice.consent()] if is_due else []


def _free_name(store: Store, engine: str) -> str:
    taken = agent_records.names(store)
    names = (f"{engine}-{number}" for number in itertools.count(1))
    return next(name for name in names if name not in taken)


def _session_to_resume(fleet: Fleet, engine: str, options: AgentOptions) -> Session | None:
    if not options.resume:
        return None
    from clikae.sessions.index import Index

    tanks = [fleet.get(engine, options.tank)] if options.tank else fleet.of(engine)
    return Index(fleet).by_id(options.resume, [tank.key for tank in tanks])


def start(fleet: Fleet, record: AgentRecord, consents: Consents | None = None) -> None:
    """Returns when the agent is ready."""
    (consents or Consents()).require(consents_for(fleet.store, record))
    with holding_name(fleet.store, record.name):
        launch(fleet, record)


@contextmanager
def holding_name(store: Store, name: str) -> Iterator[None]:
    """Keep any other agent from starting under a name. It is an error if one is running."""
    with ipc.in_charge(store, name):
        if agent_records.is_running(store, name):
            raise CodedError("agent_name_taken", name=name)
        yield


def launch(fleet: Fleet, record: AgentRecord) -> None:
    """The last step of a start. The caller is `holding_name`, and has the consents."""
    store = fleet.store
    if record.name in agent_records.names(store):
        earlier = agent_records.load(store, record.name)
        ipc.tidy(store, earlier)
        _hold_mail_at_a_boundary(fleet.reloaded(), earlier, record)
    if consents_for(store, record):
        tos_notice.mark_shown(store)
    if policy.autonomy_in_force(store, record.auto) != "ask" and not tos_notice.was_shown(store):
        tos_notice.show(store)  # the agent may move later, with nobody there to see it
    starting.trust_directory(fleet, record)
    starting.launch(fleet, record)


def _hold_mail_at_a_boundary(fleet: Fleet, earlier: AgentRecord, record: AgentRecord) -> None:
    """Mail waits for the next agent of a name, unless that one is on the far side of a boundary."""
    tanks = {tank.key: tank for tank in fleet.tanks}
    old = tanks.get(earlier.tank)
    if old and earlier.tank_id not in (None, str(old.folder_id)):
        old = None
    # If the old tank is gone, it is not known whether it was solo, so the answer is no.
    if old and not boundaries.between(fleet, old, fleet.named(record.tank), [earlier.cwd]):
        return
    held = service.hold_for_new_owner(fleet.store, record.name)
    if held:
        fleet.context.reporter.warn(
            Message("mail_held_for_new_agent", name=record.name, tank=earlier.tank)
        )
