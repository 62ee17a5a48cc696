"""A carry: first proposed, so that the user can see what will happen, and then applied."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.fuel import next_tank
from clikae.fuel.next_tank import Chooser
from clikae.fuel.read import read_fuel
from clikae.model import formatting
from clikae.model.consent import Consent, Consents
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay import copy_session
from clikae.relay.crossing import Crossing
from clikae.relay.size import CarrySize
from clikae.sessions import live
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

Mechanism = Literal["resume", "brief", "import", "fresh"]


class Carry(NamedTuple):
    """A proposed carry."""

    crossing: Crossing
    mechanism: Mechanism
    session: Session | None  # None for a fresh start
    warnings: list[str]
    consents: list[Consent]
    size: CarrySize = CarrySize()  # measured only where there is someone to tell

    @property
    def source(self) -> Tank:
        return self.session.tank if self.session else self.crossing.source

    @property
    def target(self) -> Tank:
        return self.crossing.target


class CarryOptions(NamedTuple):
    """The details of how a carry is made."""

    by: str = "to"  # the history's word for who asked
    args: Sequence[str] = ()  # for the engine on the target
    brief: str | None = None  # one that has been written already
    brief_as_session: bool = True  # False if the caller sends the brief itself, as a prompt
    history_note: str | None = None  # in place of the mechanism and the session's id


class CompletedCarry(NamedTuple):
    """A carry that has been made. The engine has not been started."""

    carry: Carry
    report: list[str]  # what happened
    session: Session | None = None  # as it is in the target, if there is one yet
    brief: str | None = None
    brief_path: Path | None = None
    warnings: Sequence[str] = ()


def explanation(mechanism: Mechanism) -> str:
    return {
        "resume": Message("how_resume"),
        "brief": Message("how_brief"),
        "import": Message("how_import"),
        "fresh": Message("how_fresh"),
    }[mechanism]


def check_target(source: Tank, target: Tank, mechanism: Mechanism | None = None) -> None:
    """Refuse a target that cannot take a session from the source."""
    if target.key == source.key and mechanism != "brief":
        raise CodedError("already_there", target=target.key)
    Crossing(source, target).check()
    if mechanism == "import" and not ENGINES[target.engine].writer.can_import:
        raise CodedError("cannot_import", engine=target.engine)


def possible_targets(chooser: Chooser, readings: Sequence[Reading], source: Tank) -> list[Reading]:
    """The tanks that the user may choose, with the reserve's choices first."""
    allowed = []
    for reading in dict.fromkeys([*chooser.reserves(readings, source), *readings]):
        with suppress(ClikaeError):  # it only means that this tank is not offered
            check_target(source, reading.tank)
            allowed.append(reading)
    return allowed


def propose(
    fleet: Fleet,
    crossing: Crossing,
    session: Session | None,
    mechanism: Mechanism | None = None,
    *,
    ends_engine: bool = False,
) -> Carry:
    """By default, a resume within an engine and a brief to another. It changes nothing."""
    target = crossing.target
    check_target(session.tank if session else crossing.source, target, mechanism)
    consents = crossing.consents(fleet)
    warnings = next_tank.billing_warnings(read_fuel(fleet, [target])[0])
    if session is None or mechanism == "fresh":
        return Carry(crossing, "fresh", None, warnings, consents)
    mechanism = mechanism or ("resume" if target.engine == session.tank.engine else "brief")
    if mechanism == "resume":
        warnings += copy_session.about_the_copy(session, target)
    open_session = live.find_open([target] if ends_engine else [session.tank, target], session.id)
    if open_session:
        warnings.append(Message("still_open", place=live.whereabouts(open_session)))
    if session.cwd and not os.path.isdir(session.cwd):
        warnings.append(Message("carried_directory_gone", directory=formatting.place(session.cwd)))
    return Carry(crossing, mechanism, session, warnings, consents)


def apply(fleet: Fleet, carry: Carry, consents: Consents, options: CarryOptions) -> CompletedCarry:
    """Put the session into the target. Every carry, by any front end or failover, is made here."""
    consents.require(carry.consents)
    session = carry.session
    if session is None:
        with carry.crossing.permitted(fleet, consents):
            result = CompletedCarry(carry, [Message("fresh_start", target=carry.target.key)])
    elif carry.mechanism == "resume":
        result = _by_resume(fleet, carry, session, consents)
    elif carry.mechanism == "import":
        result = _by_import(fleet, carry, session, consents)
    else:
        result = _by_brief(fleet, carry, session, consents, options)
    note = options.history_note or (f"{carry.mechanism} {session.id}" if session else "fresh")
    fleet.store.add_to_history(f"{options.by}: {_route(carry)} ({note})")
    return result


def _route(carry: Carry) -> str:
    return f"{carry.source.key} → {carry.target.key}"


def _by_resume(fleet: Fleet, carry: Carry, session: Session, consents: Consents) -> CompletedCarry:
    with carry.crossing.permitted(fleet, consents) as current:
        copy, kept_as = copy_session.copy_session(current, session, carry.target)
    report: list[str] = [Message("carried_whole", title=session.title, route=_route(carry))]
    if kept_as:
        report.append(Message("old_copy_kept", session_id=kept_as))
    return CompletedCarry(carry, report, copy)


def _by_import(fleet: Fleet, carry: Carry, session: Session, consents: Consents) -> CompletedCarry:
    from clikae.relay import importing

    imported, losses = importing.prepare(fleet, session, _new_directory(fleet, session))
    with carry.crossing.permitted(fleet, consents):
        new = importing.write_session(fleet, session, carry.target, imported)
        copy_session.note_arrival(fleet, session._replace(id=new.id), carry.target)
    done = Message("imported", title=session.title, route=_route(carry), session_id=new.id)
    return CompletedCarry(carry, [done, losses], new)


def _by_brief(
    fleet: Fleet, carry: Carry, session: Session, consents: Consents, options: CarryOptions
) -> CompletedCarry:
    from clikae.relay import brief_delivery

    # A summariser can take minutes, so the brief is written before the lock is taken.
    text, warning = (
        (options.brief, None) if options.brief else brief_delivery.write_brief(fleet, session)
    )
    new = None
    with carry.crossing.permitted(fleet, consents):
        if options.brief_as_session:
            directory = _new_directory(fleet, session)
            new = brief_delivery.as_session(
                fleet, session, carry.target, text, directory, options.args
            )
        if new:
            copy_session.note_arrival(fleet, session._replace(id=new.id), carry.target)
        path = brief_delivery.keep(fleet, text, alone=options.brief_as_session and new is None)
    done = Message(
        "carried_as_brief",
        title=session.title,
        route=_route(carry),
        size=formatting.size(len(text.encode())),
        path=formatting.place(path),
    )
    return CompletedCarry(carry, [done], new, text, path, [warning] if warning else [])


def directory_of(session: Session) -> str | None:
    """A session's directory with its links resolved, if it is still there."""
    return os.path.realpath(session.cwd) if session.cwd and os.path.isdir(session.cwd) else None


def _new_directory(fleet: Fleet, source: Session) -> str:
    return directory_of(source) or fleet.context.cwd or "/"
