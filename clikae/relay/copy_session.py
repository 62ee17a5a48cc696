"""Copying a session into another tank of the same engine."""

from __future__ import annotations

from clikae.adapters.copies import Relation
from clikae.adapters.registry import ENGINES
from clikae.fuel import collect, inherited_records
from clikae.model import formatting
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.sessions import live, marks
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.text.errors import CodedError
from clikae.text.message import Message


def relation_in(target: Tank, session: Session) -> Relation:
    relation = ENGINES[target.engine].writer.relation(session, target)
    if relation in (Relation.BEHIND, Relation.DIVERGED) and (
        found := live.find_open([target], session.id)
    ):
        raise CodedError("older_copy_open", place=live.whereabouts(found))
    return relation


def about_the_copy(session: Session, target: Tank) -> list[str]:
    """What the user should know before a session is copied into a tank."""
    warnings: list[str] = []
    match relation_in(target, session):
        case Relation.BEHIND:
            warnings.append(Message("copy_behind", target=target.key))
        case Relation.AHEAD:
            warnings.append(Message("copy_ahead", target=target.key))
        case Relation.DIVERGED:
            warnings.append(Message("copy_diverged", target=target.key))
    damaged = ENGINES[target.engine].sessions.storage.count_damaged(session.location)
    if damaged:
        warnings.append(
            Message("has_damaged_lines", damaged_lines=formatting.count(damaged, "damaged line"))
        )
    return warnings


def copy_session(
    fleet: Fleet, session: Session, target: Tank, *, is_from_a_host: bool = False
) -> tuple[Session, str | None]:
    """Returns the session as it is in the target, and the new id of a diverged copy that was there.

    Adapters write the main file last and all at once, and every step before it can be repeated. So
    a carry that is killed leaves the target's session as it was, and the next one finishes the job.
    """
    adapter = ENGINES[target.engine].writer
    with fleet.store.writing():
        relation = relation_in(target, session)
        kept_as = adapter.set_aside(session, target) if relation is Relation.DIVERGED else None
        if kept_as:
            marks.pass_on(fleet.store, (target.engine, session.id), (target.engine, kept_as))
        record_carry_point(fleet, session, target, is_from_a_host=is_from_a_host)
        if session.cwd and not is_from_a_host:
            adapter.pass_on_trust(session.tank, target, session.cwd)
        place = adapter.copy(session, target, relation.is_replaced)
        # An engine that deletes old sessions goes by this, and so does the choice between equal
        # copies.
        ENGINES[target.engine].sessions.storage.mark_used(place)
    return session._replace(tank=target, location=place), kept_as


def note_arrival(fleet: Fleet, session: Session, target: Tank) -> None:
    """Record the carry itself, with no fuel records.

    `clean`, the listing, the reader and the usage history use it to tell where a session went.
    """
    nothing = inherited_records.CarryPoints(set(), [])
    inherited_records.record(
        fleet.store, session.tank, target, account_of(target).identity, session.id, nothing
    )


def record_carry_point(
    fleet: Fleet, session: Session, target: Tank, *, is_from_a_host: bool = False
) -> None:
    """Record the carry, and which of the session's fuel records came with it."""
    names = [session.id, *ENGINES[target.engine].writer.inherited_marks(session)]

    def logs_in(tank: Tank) -> list[str]:
        # A folder that cannot be listed holds none of these: the source's file was read, and the
        # target's compared.
        return [
            log.location
            for log in collect.logs_of(tank, [])
            if any(name in log.location for name in names)
        ]

    logs = logs_in(session.tank)
    if not logs:  # the engine records its fuel apart from its sessions
        note_arrival(fleet, session, target)
        return
    brought = {seen.at for path in logs for seen in collect.observe_log(session.tank, path)}
    # If something else copied the session here, both tanks claim its records. Give them to the
    # source, except a limit that the session has since got past. What came from a host is in a
    # temporary tank, which can keep nothing.
    claimed = [] if is_from_a_host else collect.own_in(fleet, session.tank, logs)
    claimed = sorted(claimed, key=lambda seen: seen.at)
    conceded = [seen for seen in claimed if seen.kind != "limit" or seen is claimed[-1]]
    own = [seen for seen in collect.own_in(fleet, target, logs_in(target)) if seen not in conceded]
    point = inherited_records.CarryPoints(brought, own)
    inherited_records.record(
        fleet.store, session.tank, target, account_of(target).identity, session.id, point
    )
