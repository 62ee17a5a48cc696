"""Moving an agent to another tank, by its name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from clikae.adapters.registry import ENGINES, SPELLINGS, can_be_agent, drivers_of
from clikae.agents import after_carry, calls, ipc, starting
from clikae.fuel.read import read_fuel
from clikae.model.agent import Permissions
from clikae.model.consent import Consents
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.ops import carry as carry_op
from clikae.ops import live_move
from clikae.relay import carry, route
from clikae.relay.carry import Carry, CarryOptions
from clikae.relay.crossing import Crossing
from clikae.relay.route import Source
from clikae.sessions.enclosing import is_inside_an_engine
from clikae.sessions.index import Index
from clikae.store import agent_records
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError, as_notice


def propose(fleet: Fleet, name: str, words: Sequence[str], *, full: bool = False) -> Carry:
    """The carry to the tank that the words name. With none, or only an engine, to the reserve."""
    record = agent_records.load(fleet.store, name)
    starting.refuse_if_stopped(record)
    tank = fleet.named(record.tank)
    target = find_target(fleet, tank, words, record.cwd, record.permissions)
    if target.key == tank.key:
        raise CodedError("agent_already_there", name=name, tank=tank.key)
    starting.check_can_run(fleet, replace(record, tank=target.key))
    session = _recorded_session(fleet, tank, record)
    if session:
        mechanism: carry.Mechanism | None = "import" if full else None
        proposal = carry_op.propose(
            fleet, Source(tank, session), target, mechanism, ends_engine=True
        )
    elif full and target.engine == tank.engine:
        raise CodedError("full_within_engine")
    else:
        proposal = carry.propose(fleet, Crossing(tank, target, [record.cwd]), None)
    if is_inside_an_engine(fleet):
        live_move.refuse_if_nobody_can_be_asked(fleet, proposal)
    return proposal


def find_target(
    fleet: Fleet,
    source: Tank,
    words: Sequence[str],
    cwd: str | None,
    permissions: Permissions = "ask",
) -> Tank:
    """Like the target of `clikae to`, among the tanks that can run an agent."""
    if words and words[0] in SPELLINGS:
        drivers_of(SPELLINGS[words[0]].name)
    tanks = [tank for tank in fleet.ai_tanks if can_be_agent(tank.engine, permissions)]
    may_bill = not is_inside_an_engine(fleet)
    target = route.find_target(
        fleet, read_fuel(fleet, tanks), source, words, cwd, may_bill=may_bill
    )
    drivers_of(target.engine)
    return target


def _recorded_session(fleet: Fleet, tank: Tank, record: AgentRecord) -> Session | None:
    """None until something has been said in it."""
    found = ENGINES[tank.engine].sessions.find(tank, [record.session]) if record.session else None
    return Index(fleet).at_location(tank, found.location) if found else None


def apply(fleet: Fleet, name: str, proposal: Carry, consents: Consents) -> live_move.Outcome:
    """Returns when the agent is on the target, or at once if its turn must end first.

    One that is not running stays so, and its next prompt resumes it there.
    """
    consents.require(proposal.consents)
    with ipc.in_charge(fleet.store, name):
        record = agent_records.load(fleet.store, name)
        starting.refuse_if_stopped(record)
        if record.tank != proposal.source.key:
            raise CodedError("agent_moved_meanwhile", name=name, tank=record.tank)
        if not agent_records.is_running(fleet.store, name):
            _move_without_daemon(fleet, record, proposal, consents)
            return "moved"
    outcome = live_move.request_agent_move(fleet, name, proposal, consents)
    if outcome == "moved":
        _await_engine(fleet, name)
    return outcome


def _move_without_daemon(
    fleet: Fleet, record: AgentRecord, proposal: Carry, consents: Consents
) -> None:
    store = fleet.store
    ipc.tidy(store, record)  # a daemon that was killed may have left its engine running
    # It may have had a turn, or begun another session, while the user was being asked.
    session = _recorded_session(fleet, proposal.source, record)
    mechanism: carry.Mechanism | None = "import" if proposal.mechanism == "import" else None
    proposal = carry.propose(fleet, proposal.crossing, session, mechanism)
    options = CarryOptions("move", history_note=f"agent {record.name}")
    result = carry.apply(fleet, proposal, consents, options)
    for warning in result.warnings:
        fleet.context.reporter.warn(warning)
    after_carry.put_on_target(fleet, record, result)
    agent_records.save(store, record)
    facts = {"from": proposal.source.key, "to": record.tank}
    agent_records.log_event(store, record.name, "moved", **facts)
    brief = after_carry.unsent_brief(result)
    if brief:
        starting.launch(fleet, record)
        ipc.call(store, record.name, calls.Ask(brief))


def _await_engine(fleet: Fleet, name: str) -> None:
    """Wait until the engine on the new tank is ready, and say so if it is stuck."""
    status = ipc.call(fleet.store, name, calls.Ready())
    if status.state == "exited":
        trouble = (status.trouble or "").rstrip(".")
        raise CodedError("agent_could_not_start", name=name, trouble=trouble)
    if not status.is_ready:
        fleet.context.reporter.warn(as_notice(CodedError("agent_at_a_dialog", name=name)))
