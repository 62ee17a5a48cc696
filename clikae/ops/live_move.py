"""Moving a session that is open: through its supervisor, or by closing its engine first."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from clikae.adapters.registry import ENGINES, ai_engines, drivers_of
from clikae.failover import requested_move
from clikae.failover.limit_watcher import LimitWatcher
from clikae.failover.stopped import limit_of
from clikae.fuel.collect import LONGEST_LIMIT
from clikae.fuel.read import read_fuel
from clikae.model.consent import Consents
from clikae.model.open_session import OpenSession
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay import route
from clikae.relay.carry import Carry
from clikae.sessions import live, supervisors
from clikae.sessions.enclosing import enclosing_engine, is_inside_an_engine
from clikae.sessions.filters import Filter
from clikae.sessions.progress import open_index
from clikae.sessions.protected import Protected
from clikae.sessions.supervisors import MoveRequest, RunningSupervisor
from clikae.store import agent_records, boundaries
from clikae.store.fleet import Fleet
from clikae.system import processes
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

_ANSWER_SECONDS = 10
_MOVE_SECONDS = 120  # a brief's summariser may be slow
_NEW_SESSION_SECONDS = 2
_POLL_SECONDS = 0.05

Outcome = Literal["waiting", "moved"]
Mover = Callable[[Carry, Consents], Outcome]


def enclosing_session(fleet: Fleet) -> str | None:
    """The id of the open session whose engine runs this command, if one does."""
    for engine in ai_engines():
        session_id = fleet.context.environment.get(engine.session_variable or "")
        if session_id:
            open_now = live.visible_sessions(fleet.of(engine.name))
            if any(found.session_id == session_id for found in open_now):
                return session_id
    enclosing = _enclosing_supervisor(fleet)
    return (enclosing and enclosing.session) or _session_by_process(fleet)


def _session_by_process(fleet: Fleet) -> str | None:
    """For an engine that does not tell its tools. A new session takes a moment to show."""
    parent = enclosing_engine()
    if parent is None or parent.engine.session_variable:
        return None
    deadline = time.monotonic() + _NEW_SESSION_SECONDS
    while True:
        open_now = live.visible_sessions(fleet.of(parent.engine.name))
        found = next((one.session_id for one in open_now if one.pid == parent.pid), None)
        if found or time.monotonic() > deadline:
            return found
        time.sleep(0.2)


def _enclosing_supervisor(fleet: Fleet) -> RunningSupervisor | None:
    return _nearest(supervisors.running(fleet.store), os.getpid())


def _nearest(candidates: Sequence[RunningSupervisor], pid: int | None) -> RunningSupervisor | None:
    """The supervisor whose engine is that process, or its closest ancestor."""
    by_engine = {supervisor.engine_pid: supervisor for supervisor in candidates}
    lineage = processes.lineage(pid) if candidates else []
    return next((by_engine[ancestor] for ancestor in lineage if ancestor in by_engine), None)


def supervisor_of(fleet: Fleet, session: Session) -> RunningSupervisor | None:
    on_its_tank = [one for one in supervisors.running(fleet.store) if one.tank == session.tank.key]
    known = next((one for one in on_its_tank if one.session == session.id), None)
    if known or not on_its_tank:
        return known
    # A supervisor takes a few seconds to notice which session its engine has begun.
    found = live.find_open([session.tank], session.id)
    return _nearest(on_its_tank, found.pid) if found else None


def questions_for_the_user(fleet: Fleet, proposal: Carry) -> list[str]:
    """What a command from inside an engine cannot agree to by itself."""
    reasons = [consent.reason for consent in proposal.consents if consent.kind != "terms"]
    return reasons + requested_move.billing_reasons(fleet, proposal.target)


def refuse_if_nobody_can_be_asked(fleet: Fleet, proposal: Carry) -> None:
    """For a command from inside an engine, when no supervisor has a terminal to ask in."""
    questions = questions_for_the_user(fleet, proposal)
    if questions:
        raise CodedError("needs_own_terminal", reason=questions[0])


def mover_of(fleet: Fleet, session: Session, *, is_lasting: bool = False) -> Mover | None:
    """What moves a session in its own terminal: its agent's daemon, or its supervisor.

    A move waits for this process to end if it runs inside that engine, unless it `is_lasting`.
    """
    agent = Protected(fleet).agent_of(session.id)
    if agent and agent_records.is_running(fleet.store, agent):
        return partial(request_agent_move, fleet, agent)
    if agent and agent_records.load(fleet.store, agent).ended == "suspended":
        # A copy would go on elsewhere, while its next prompt woke it where it was.
        raise CodedError("suspended_agent_cannot_move", agent=agent)
    supervisor = supervisor_of(fleet, session)
    return partial(request_move, supervisor, is_lasting=is_lasting) if supervisor else None


def news_of(proposal: Carry, outcome: Outcome) -> Message:
    assert proposal.session
    title = proposal.session.title
    if outcome == "moved":
        return Message("moved_in_place", title=title, target=proposal.target.key)
    return Message("will_move_in_place", title=title, target=proposal.target.key)


def request_move(
    supervisor: RunningSupervisor,
    proposal: Carry,
    consents: Consents | None,
    *,
    is_lasting: bool = False,
) -> Outcome:
    """Have the supervisor make the carry. With no `consents`, it asks for them in its own terminal.

    It returns when the session has moved, or at once if that must wait for the turn to end.
    """
    assert proposal.session
    if consents:
        consents.require(proposal.consents)
    request = MoveRequest(
        proposal.session.id,
        proposal.source.key,
        proposal.target.key,
        full=proposal.mechanism == "import",
        consents=[consent.kind for consent in proposal.consents] if consents else [],
        is_from_engine=consents is None,
        sender=0 if is_lasting else os.getpid(),
    )
    name = supervisor.send(request)
    started = time.monotonic()
    try:
        while True:
            is_running = supervisor.is_running
            answer = supervisor.answer_to(name)
            if answer and answer.outcome == "failed":
                raise CodedError("not_moved", reason=answer.text)
            if answer and answer.outcome != "moving":
                return "moved" if answer.outcome == "moved" else "waiting"
            patience = _MOVE_SECONDS if answer else _ANSWER_SECONDS
            if not is_running or time.monotonic() > started + patience:
                raise CodedError("supervisor_silent", pid=supervisor.pid)
            time.sleep(_POLL_SECONDS)
    except (ClikaeError, KeyboardInterrupt):
        supervisor.withdraw(name)  # or the session would move later, when nobody expects it
        raise


def request_agent_move(fleet: Fleet, agent: str, proposal: Carry, consents: Consents) -> Outcome:
    """Like `request_move`, for an agent."""
    from clikae.agents import calls, ipc

    target = proposal.target
    drivers_of(target.engine)
    if is_inside_an_engine(fleet):
        refuse_if_nobody_can_be_asked(fleet, proposal)
    consents.require(proposal.consents)
    kinds = [consent.kind for consent in proposal.consents]
    call = calls.Move(proposal.source.key, target.key, proposal.mechanism == "import", kinds)
    status = ipc.call(fleet.store, agent, call, _MOVE_SECONDS)
    if status.moving_to:
        return "waiting"
    if status.tank != target.key:
        raise CodedError("agent_not_moved", agent=agent, tank=status.tank)
    return "moved"


def closable_engine(session: Session) -> OpenSession | None:
    """Where the session is open, if ending that process would close it and nothing else."""
    found = live.find_open([session.tank], session.id)
    process = processes.with_id(found.pid) if found else None
    if found is None or process is None or process.pid in processes.lineage(os.getpid()):
        return None
    is_a_daemon = ENGINES[session.tank.engine].is_daemon(processes.ask(process.cmdline) or [])
    is_an_agents = processes.variable_of(process.pid, "CLIKAE_AGENT")
    return None if is_a_daemon or is_an_agents else found


def close_engine(session: Session, agreed: OpenSession) -> None:
    """End it, with the commands that it runs, if it is still the one that the user agreed to."""
    found = closable_engine(session)
    if found and found.pid == agreed.pid:
        processes.end_all(processes.family(found.pid), grace=2.5)


def stopped_sessions(fleet: Fleet) -> list[Session]:
    """The sessions, open or not, that end on the limit which keeps their tank dry."""
    now = time.time()
    dry = [reading.tank for reading in read_fuel(fleet) if reading.state == "dry"]
    found = []
    # A session that has been carried is listed under the tank that it went to.
    for session in open_index(fleet).sessions(Filter(since=now - LONGEST_LIMIT)) if dry else ():
        if session.tank in dry:
            limit = limit_of(fleet, LimitWatcher.of(session))
            if limit and limit.holds_at(now):
                found.append(session)
    return found


def target_for_one_of_many(fleet: Fleet, session: Session, words: Sequence[str]) -> Tank:
    """Naming one tank for them all opens no boundary."""
    agent = Protected(fleet).agent_of(session.id)
    if agent:
        raise CodedError("agent_moves_itself", agent=agent)
    may_bill = not is_inside_an_engine(fleet)
    readings = read_fuel(fleet)
    target = route.find_target(fleet, readings, session.tank, words, session.cwd, may_bill=may_bill)
    boundary = boundaries.between(fleet, session.tank, target, [session.cwd])
    if boundary:
        raise CodedError(
            "all_keeps_boundaries",
            reason=boundary.reason,
            target=target.key,
            reference=session.reference,
        )
    return target
