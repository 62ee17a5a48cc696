"""Starting an agent that goes on from a recorded session, on its own tank or on another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clikae.adapters.registry import ENGINES, SPELLINGS
from clikae.agents import after_carry, calls, ipc, starting
from clikae.model import formatting
from clikae.model.consent import Consents
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.ops import agent_move, agents, live_move
from clikae.ops import carry as carry_op
from clikae.ops.agents import AgentOptions
from clikae.relay import carry, route
from clikae.relay.carry import Carry, CarryOptions
from clikae.sessions.enclosing import is_inside_an_engine
from clikae.sessions.progress import open_index
from clikae.sessions.protected import Protected
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.system import files
from clikae.text.errors import CodedError
from clikae.text.message import Message


class AgentFromSession(NamedTuple):
    """An agent that would be started, and the carry that comes first, if it needs one."""

    record: AgentRecord
    session: Session
    carry: Carry | None

    @property
    def opens_the_session(self) -> bool:
        """Another engine does not: it gets a new session, with a brief or an import."""
        return self.record.engine == self.session.tank.engine


def propose(
    fleet: Fleet, reference: str, words: Sequence[str], options: AgentOptions
) -> AgentFromSession:
    """`words` name an engine, a tank or both, as for `clikae to`. It changes nothing."""
    if options.resume:
        raise CodedError("from_and_resume")
    agents.check_options(fleet, options)
    source = route.find_source(fleet, open_index(fleet), reference)
    session = source.session
    assert session
    tank = _tank_for(fleet, session, words)
    record = agents.new_record(fleet, tank, session, options)
    proposal = AgentFromSession(record, session, None)
    if proposal.opens_the_session:
        if options.full:
            raise CodedError("full_within_engine")
        _refuse_if_in_use(fleet, session, record.name)
    if tank.key == session.tank.key:
        if session.cwd and carry.directory_of(session) is None:
            gone = Message("carried_directory_gone", directory=formatting.place(session.cwd))
            fleet.context.reporter.warn(gone)
        return proposal
    proposed_carry = carry_op.propose(fleet, source, tank, "import" if options.full else None)
    if is_inside_an_engine(fleet):
        live_move.refuse_if_nobody_can_be_asked(fleet, proposed_carry)
    return proposal._replace(carry=proposed_carry)


def _tank_for(fleet: Fleet, session: Session, words: Sequence[str]) -> Tank:
    """The session's own, unless another tank or another engine is named."""
    own_engine = ENGINES[session.tank.engine]
    if not words or (len(words) == 1 and SPELLINGS.get(words[0]) is own_engine):
        return session.tank
    return agent_move.find_target(fleet, session.tank, words, session.cwd)


def _refuse_if_in_use(fleet: Fleet, session: Session, name: str) -> None:
    """An agent that is not running counts too, since its next prompt would open the session."""
    starting.refuse_if_open(fleet, session.tank.engine, session.id)
    agent = Protected(fleet).agent_of(session.id)
    if agent and agent != name:
        raise CodedError("session_is_an_agents", agent=agent)


def start(fleet: Fleet, proposal: AgentFromSession, consents: Consents) -> None:
    """Returns when the agent is ready."""
    store = fleet.store
    record = proposal.record
    consents.require(proposal.carry.consents if proposal.carry else [])
    consents.require(agents.consents_for(store, record))
    # Without the second lock, two starts at once would each find the session free.
    with (
        agents.holding_name(store, record.name),
        files.locked(store.root / "state" / "agent-from-session.lock"),
    ):
        if proposal.opens_the_session:
            _refuse_if_in_use(fleet, proposal.session, record.name)
        brief = None
        if proposal.carry:
            options = CarryOptions("start", history_note=f"agent {record.name}")
            result = carry.apply(fleet, proposal.carry, consents, options)
            for warning in result.warnings:
                fleet.context.reporter.warn(warning)
            after_carry.put_on_target(fleet, record, result)
            brief = after_carry.unsent_brief(result)
        agents.launch(fleet, record)
    if brief:
        ipc.call(store, record.name, calls.Ask(brief))
