"""Copying a session into another tank of the same engine."""

from __future__ import annotations

import hashlib
import os
import uuid
from pathlib import Path

from clikae.adapters.abilities import CARRY, FUEL, SESSIONS
from clikae.fleet import carry_points, evidence
from clikae.fleet.logins import account_of
from clikae.fleet.store import Store
from clikae.model.errors import ClikaeError
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.sessions import copies, live
from clikae.sessions.copies import Relation
from clikae.system import files


def relation_in(target: Tank, session: Session) -> Relation:
    adapter = CARRY.require(target.engine, "Use --fresh to start a new one there.")
    relation = copies.compare(
        session.path, adapter.place_in(target, session), SESSIONS.require(target.engine).is_bookkeeping
    )
    if relation in (Relation.BEHIND, Relation.DIVERGED) and (found := live.find_open([target], session.id)):
        raise ClikaeError(
            f"An older copy of this session is open on {live.whereabouts(found)}", "Close it first."
        )
    return relation


def transfer(store: Store, session: Session, target: Tank) -> tuple[Session, str | None]:
    """Returns the session as it is in the target, and the new id of a diverged copy that was there.

    The main file is written last and all at once, and every step before it can be repeated.
    So a carry that is killed leaves the target's session as it was, and the next one finishes the job.
    """
    adapter = CARRY.require(target.engine)
    with store.writing():
        place, relation = adapter.place_in(target, session), relation_in(target, session)
        kept_as = None
        if relation is Relation.DIVERGED:
            adapter.duplicate(target, place, kept_as := _id_for(place))
        replaces = relation not in (Relation.SAME, Relation.AHEAD)
        side_files = [
            (old, new)
            for old, new in adapter.side_files(session, target, place)
            if replaces or not new.exists()
        ]
        pairs = [*side_files, (session.path, place)] if replaces else side_files
        _record_carry_point(store, session, target, [*side_files, (session.path, place)])
        for old, new in pairs:
            files.copy(old, new)
        os.utime(place)  # claude's retention sweep goes by this, and so does the choice between equal copies
    return session._replace(tank=target, file=str(place)), kept_as


def _id_for(path: Path) -> str:
    """An id that depends on the contents, so that a repeated carry makes no second duplicate."""
    with path.open("rb") as file:
        return str(uuid.UUID(bytes=hashlib.file_digest(file, "sha256").digest()[:16], version=4))


def _record_carry_point(store: Store, session: Session, target: Tank, pairs: list[tuple[Path, Path]]) -> None:
    logs = {log.path for log in FUEL.require(target.engine).logs(session.tank)}
    pairs = [(old, new) for old, new in pairs if str(old) in logs]
    brought = [seen for old, _ in pairs for seen in evidence.observe_file(session.tank, old)]
    # If something else copied the session here, both tanks claim its records. They are the source's,
    # but for a limit that the session has since got past.
    claimed = sorted(
        evidence.own_in(store, session.tank, [old for old, _ in pairs]), key=lambda seen: seen.at
    )
    conceded = [seen for seen in claimed if seen.kind != "limit" or seen is claimed[-1]]
    own = [seen for seen in evidence.own_in(store, target, [new for _, new in pairs]) if seen not in conceded]
    point = carry_points.CarryPoints({seen.at for seen in brought}, own)
    carry_points.record(store, session.tank, target, account_of(target).identity, session.id, point)
