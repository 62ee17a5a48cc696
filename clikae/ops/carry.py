"""Carrying a session to another tank, at the user's request."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from clikae.fuel.read import read_fuel
from clikae.launch.plan import LaunchPlan
from clikae.model import formatting
from clikae.model.consent import ConsentKind, Consents
from clikae.model.tank import Tank
from clikae.ops.results import CarryResult
from clikae.relay import carry, route, size
from clikae.relay.carry import Carry, CarryOptions, CompletedCarry, Mechanism
from clikae.relay.next_action import CarryTo
from clikae.relay.resume_plan import plan_after_carry
from clikae.relay.route import Source
from clikae.sessions.progress import open_index
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message


class Carried(NamedTuple):
    """A carry that has been made, and the launch that would go on with it."""

    completed: CompletedCarry
    plan: LaunchPlan

    def as_json(self) -> CarryResult:
        completed = self.completed
        return {
            "mechanism": completed.carry.mechanism,
            "from": completed.carry.source.key,
            "to": completed.carry.target.key,
            "session": completed.session.id if completed.session else None,
            "brief": str(completed.brief_path) if completed.brief_path else None,
            "argv": list(self.plan.argv),
            "context_tokens": completed.carry.size.context,
            "brief_tokens": completed.carry.size.brief,
            "host": None,
            "cwd": str(self.plan.cwd) if self.plan.cwd else None,
        }


def find_route(
    fleet: Fleet, session_id: str | None, words: Sequence[str], *, may_bill: bool = True
) -> tuple[Source, Tank]:
    """Find a carry's source and target.

    With no id the source is the newest session here. With no words the target is the reserve.
    """
    source = route.find_source(fleet, open_index(fleet), session_id)
    cwd = source.session.cwd if source.session else None
    return source, route.find_target(
        fleet, read_fuel(fleet), source.tank, words, cwd, may_bill=may_bill
    )


def _check(source: Tank, target: Tank, mechanism: Mechanism | None) -> None:
    """Refuse a target, or a way of carrying, that cannot apply."""
    is_one_engine = source.engine == target.engine
    if is_one_engine and mechanism == "import":
        raise CodedError("full_within_engine")
    if not is_one_engine and mechanism == "fresh":
        raise CodedError("fresh_across_engines", engine=target.engine, name=target.name)
    carry.check_target(source, target, mechanism)


def propose(
    fleet: Fleet,
    source: Source,
    target: Tank,
    mechanism: Mechanism | None = None,
    *,
    ends_engine: bool = False,
) -> Carry:
    """What the carry would do, what the user should know, and which consents it needs.

    `ends_engine` says that the engine which has the session open is to be ended first.
    """
    current = fleet.reloaded()
    target = current.require_same(target)
    tank = current.require_same(source.tank)
    session = source.session
    _check(tank, target, mechanism)

    warnings: list[str] = []
    [reading] = read_fuel(current, [target])
    if reading.is_stuck:
        warnings.append(formatting.tank_state(reading, time.time()))
    if session is None and mechanism != "fresh":
        if mechanism in ("brief", "import") or target.engine != tank.engine:
            raise _no_session(tank)
        warnings.append(Message("nothing_to_carry", tank=tank.key))

    crossing = route.crossing_from(current, Source(tank, session), target)
    proposal = carry.propose(current, crossing, session, mechanism, ends_engine=ends_engine)
    if proposal.session:
        proposal = proposal._replace(size=size.of(current, proposal.session))
    return proposal._replace(warnings=[*warnings, *proposal.warnings])


def given_by(choice: CarryTo, proposal: Carry) -> list[ConsentKind]:
    """Choosing a tank is the consent to its vendor, and to a boundary that was on show."""
    if not choice.leaves_boundary:
        # A boundary that is there now was made after the user had chosen, so it holds.
        Consents().require_still(one for one in proposal.consents if one.kind == "leave_boundary")
    was_shown = choice.leaves_boundary and choice.was_warned
    return ["other_vendor", "leave_boundary"] if was_shown else ["other_vendor"]


def apply(fleet: Fleet, proposal: Carry, consents: Consents, options: CarryOptions) -> Carried:
    """Do everything but the launch."""
    completed = carry.apply(fleet, proposal, consents, options)
    for warning in completed.warnings:
        fleet.context.reporter.warn(warning)
    return Carried(completed, plan_after_carry(fleet, completed, options.args))


def write_brief(fleet: Fleet, source: Source, summarizer: str | None) -> str:
    from clikae.relay import brief_delivery

    if source.session is None:
        raise _no_session(source.tank)
    text, warning = brief_delivery.write_brief(fleet, source.session, summarizer)
    if warning:
        fleet.context.reporter.warn(warning)
    return text


def _no_session(tank: Tank) -> ClikaeError:
    return CodedError("no_session_on_tank", tank=tank.key)
