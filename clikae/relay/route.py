"""Finding the session that a carry takes, and the tank that it goes to."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from clikae.adapters.registry import SPELLINGS
from clikae.fuel import next_tank
from clikae.fuel.next_tank import Chooser
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.session import CLOCK_SLACK, Session
from clikae.model.tank import Tank
from clikae.relay.crossing import Crossing
from clikae.sessions import unreadable
from clikae.sessions.index import Filter, Index
from clikae.store import boundaries
from clikae.store.boundaries import Boundary
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, CodedError, UnreadableError, with_guess
from clikae.text.message import Message


class Source(NamedTuple):
    """The tank that a carry starts from, and its session, if it has one here."""

    tank: Tank
    session: Session | None


def crossing_from(fleet: Fleet, source: Source, target: Tank) -> Crossing:
    directory = (source.session and source.session.cwd) or fleet.context.cwd
    return Crossing(source.tank, target, [directory])


def find_source(
    fleet: Fleet,
    index: Index,
    session_id: str | None = None,
    tank: Tank | None = None,
    engine: str | None = None,
) -> Source:
    """The named session; else the newest one here, on the named or pinned tank if there is one.

    If this directory has no sessions, "here" is its project.
    """
    pinned = (
        [tank]
        if tank
        else [
            shell_tank
            for shell_tank in fleet.pinned_in_shell()
            if engine in (None, shell_tank.engine)
        ]
    )
    if session_id is not None:
        scope = [tank] if tank else fleet.of(engine) if engine else []
        session = _named_session(
            index, session_id, [tank.key for tank in scope], [tank.key for tank in pinned]
        )
        return Source(session.tank, session)
    if len(pinned) > 1:
        raise CodedError("several_pins", pinned=", ".join(tank.key for tank in pinned))
    here = fleet.context.cwd
    wanted = Filter(cwd=here, engine=engine, tanks=[tank.key for tank in pinned])
    newest = _newest_session(index, index.or_project(wanted)) if here else None
    if newest:
        return Source(newest.tank, newest)
    if pinned:
        return Source(pinned[0], None)
    raise CodedError("no_session_here", path=formatting.place(here))


def _named_session(
    index: Index, reference: str, scope: Sequence[str], pinned: Sequence[str]
) -> Session:
    """The pinned tank's own copy if it has one, unless the reference names a tank."""
    found = index.named(reference, scope)
    is_one_session = len({(match.tank.engine, match.id) for match in found}) == 1
    if (
        is_one_session
        and "@" not in reference
        and (own := [key for key in pinned if key in found[0].copies])
    ):
        session = index.by_id(found[0].id, own)
    else:
        session = index.by_id(reference, scope)
    if "@" not in reference:
        problems = [
            problem for problem in index.unreadable if not scope or problem.tank.key in scope
        ]
        unreadable.check_no_copy_is_among(problems, session)
        _tell_if_diverged(index, session)
    return session


def _newest_session(index: Index, wanted: Filter) -> Session | None:
    """The newest session in this directory.

    It fails if a newer one may be unreadable, and says so if the choice was not clear.
    """
    assert wanted.cwd
    newest = next(iter(index.sessions(wanted, 1)), None)
    now = time.time()
    problems = [problem for problem in index.unreadable if wanted.covers(problem.tank)]
    try:
        unreadable.check_none_is_newer(index.fleet.context, problems, wanted.cwd, newest)
    except UnreadableError as error:
        raise CodedError("newest_not_known", cause=error.cause) from None
    if newest is None:
        return None
    _tell_if_diverged(index, newest)
    for other in index.sessions(wanted._replace(since=now + CLOCK_SLACK), 1):
        if other.id != newest.id:
            hint = Message("take_it_instead", reference=other.reference)
            index.warn(Message("dated_in_future", title=other.title, hint=hint))
    return newest


def _tell_if_diverged(index: Index, session: Session) -> None:
    if session.diverged:
        others = " or ".join(f"`--session {reference}`" for reference in session.diverged)
        index.warn(Message("taking_one_copy", tank=session.tank.key, others=others))


def find_target(
    fleet: Fleet,
    readings: Sequence[Reading],
    source: Tank,
    words: Sequence[str],
    cwd: str | None = None,
    *,
    may_bill: bool = True,
) -> Tank:
    """The tank that the words name.

    With none, or only an engine, the reserve for work in `cwd`, by default here.
    """
    cwd = cwd or fleet.context.cwd
    if len(words) == 2:
        return fleet.get(*words)
    if words and "/" in words[0]:
        return fleet.named(words[0])
    if words and words[0] not in SPELLINGS:
        return _tank_named(fleet, source.engine, words[0])
    for tank in fleet.tanks_hiding(words[0]) if words else []:
        if tank.engine == source.engine:
            note = Message("engine_is_also_a_tank", word=tank.name, tank=tank.key)
            fleet.context.reporter.warn(note)
            return tank
    if source.solo:
        raise CodedError("solo_source", source=source.key)
    if words:
        engine = SPELLINGS[words[0]].name
        active = fleet.pinned(SPELLINGS[engine]) if SPELLINGS[engine].machine_wide else None
        only = fleet.only(engine) or active
        if only and only != source:
            kept = boundaries.bound_elsewhere(fleet, only, [cwd])
            if kept:
                raise _only_beyond(kept, source)
            return only
        if not fleet.of(engine):
            raise CodedError("no_tank_of_engine", engine=engine)
        if SPELLINGS[engine].machine_wide:
            raise CodedError("reserve_never_switches", engine=engine)
        readings = [reading for reading in readings if reading.tank.engine == engine]
    return _reserve(fleet, readings, source, cwd, may_bill)


def _reserve(
    fleet: Fleet, readings: Sequence[Reading], source: Tank, cwd: str | None, may_bill: bool
) -> Tank:
    chooser = Chooser.of(fleet, may_bill=may_bill)
    best = chooser.reserves(boundaries.within_reach(fleet, source, readings, cwd), source)
    if best:
        return best[0].tank
    for beyond in chooser.reserves(readings, source):
        boundary = boundaries.between(fleet, source, beyond.tank, [cwd])
        if boundary:
            raise _only_beyond(boundary, source)
    raise next_tank.no_reserve(readings, source, time.time())


def _tank_named(fleet: Fleet, engine: str, name: str) -> Tank:
    """A bare name is a tank of the source's engine."""
    others = [tank for tank in fleet.tanks if tank.name == name]
    if any(tank.engine == engine for tank in others):
        return fleet.get(engine, name)
    if others:
        raise CodedError(
            "tank_of_other_engine", engine=engine, name=name, other_engine=others[0].engine
        )
    known = [*(tank.name for tank in fleet.of(engine)), *SPELLINGS]
    error = CodedError("unknown_target", engine=engine, name=name[:80])
    raise with_guess(error, name, known)


def _only_beyond(boundary: Boundary, source: Tank) -> ClikaeError:
    """The error for work whose only reserves are across a binding."""
    if boundary.kind == "binding":
        return CodedError("no_bound_reserve", source=source.key)
    return CodedError("reserve_bound_elsewhere", source=source.key, reason=boundary.reason)
