"""A carry: first proposed, so that the user can see what will happen, then performed."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.fleet import reserve
from clikae.fleet.tanks import Fleet
from clikae.launch.plan import Plan, plan_launch, plan_resume, require_launchable
from clikae.model import phrases
from clikae.model.errors import ClikaeError
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay import transfer
from clikae.relay.route import Source
from clikae.sessions import live
from clikae.sessions.copies import Relation
from clikae.system.jsonl import Lines

Mechanism = Literal["resume", "fresh"]

EXPLANATIONS: dict[Mechanism, str] = {
    "resume": "resume: the whole conversation is copied, and the source is left as it is",
    "fresh": "fresh: a new session, with nothing carried",
}
_ABOUT_COPY = {
    Relation.BEHIND: "{target} has an older copy, which will be brought up to date.",
    Relation.AHEAD: "{target} has a copy that went further. That one will be resumed.",
    Relation.DIVERGED: "{target} has a copy that went another way. It will be kept as a session of its own.",
}


class Carry(NamedTuple):
    source: Tank
    target: Tank
    mechanism: Mechanism
    session: Session | None
    warnings: list[str]


class Arrival(NamedTuple):
    plan: Plan
    session_id: str | None
    report: list[str]  # what happened, in sentences


def check_target(source: Tank, target: Tank) -> None:
    if target == source:
        raise ClikaeError(
            f"The session is already on {target.key}", "Name another tank, or run `clikae resume`."
        )
    if target.solo:
        cause = f"{target.key} is solo, so nothing is carried to it"
        raise ClikaeError(cause, f"To let it rejoin, run `clikae solo {target.engine} {target.name} --off`.")
    if not ENGINES[target.engine].is_ai:
        raise ClikaeError(f"{target.engine} holds no conversations", "Name a tank of an AI engine.")
    require_launchable(target.engine)
    if target.engine != source.engine:
        cause = f"This version of clikae cannot carry a session from {source.engine} to {target.engine}"
        raise ClikaeError(cause, f"Name a {source.engine} tank, or start afresh with `clikae {target.key}`.")


def possible_targets(readings: Sequence[Reading], source: Tank) -> list[Reading]:
    """The tanks that the user may choose, with the reserve's choices first."""
    allowed = []
    for reading in dict.fromkeys([*reserve.reserves(readings, source), *readings]):
        with suppress(ClikaeError):
            check_target(source, reading.tank)
            allowed.append(reading)
    return allowed


def propose(source: Source, target: Reading, *, fresh: bool = False) -> Carry:
    tank, session = target.tank, source.session
    check_target(source.tank, tank)
    warnings = []
    if target.state in ("dry", "signed_out"):
        warnings.append(f"{tank.key} is {phrases.verdict(target, time.time())}.")
    if fresh or session is None:
        if not fresh:
            warnings.append(
                f"{source.tank.key} has no session in this directory, so there is nothing to carry."
            )
        return Carry(source.tank, tank, "fresh", None, warnings)
    if about := _ABOUT_COPY.get(transfer.relation_in(tank, session)):
        warnings.append(about.format(target=tank.key))
    if torn := sum(line.rstrip()[-1:] not in (b"}", b"") for line in Lines(session.path)):
        warnings.append(f"Its record has {phrases.count(torn, 'damaged line')}, which the engine will skip.")
    if found := live.find_open([source.tank, tank], session.id):
        warnings.append(
            f"The session is still open on {live.whereabouts(found)}. Close it, or both may go on."
        )
    if session.cwd and not os.path.isdir(session.cwd):
        warnings.append(f"Its directory, {phrases.place(session.cwd)}, is gone. It will resume in this one.")
    return Carry(source.tank, tank, "resume", session, warnings)


def perform(fleet: Fleet, carry: Carry, args: Sequence[str] = (), *, by: str = "to") -> Arrival:
    """Do all but the launch. `by` says in the history what asked for it."""
    route = f"{carry.source.key} → {carry.target.key}"
    if carry.session is None:
        with fleet.store.writing():
            fleet.store.log(f"{by}: {route} (fresh)")
        return Arrival(
            plan_launch(fleet, carry.target, args),
            None,
            [f"Fresh start on {carry.target.key}: nothing was carried."],
        )
    session, kept_as = transfer.transfer(fleet.store, carry.session, carry.target)
    fleet.store.log(f"{by}: {route} (resume {session.id})")
    report = [f'Carried "{session.title}" {route}, to resume with its whole history.']
    if kept_as:
        report.append(f"The copy that was there is now session {kept_as}.")
    return Arrival(plan_resume(fleet, session, args, carried=True), session.id, report)
