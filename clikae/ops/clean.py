"""Moving sessions that the user has chosen to the trash."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.model.session import Session
from clikae.ops.usage import count_before_deleting
from clikae.sessions import clean
from clikae.sessions.clean import Candidate, Criteria
from clikae.sessions.index import Index
from clikae.sessions.progress import open_index
from clikae.sessions.sweep import Swept, sweep
from clikae.store.fleet import Fleet
from clikae.system import trash
from clikae.text.errors import CodedError
from clikae.text.message import Message


def narrowed(
    fleet: Fleet, criteria: Criteria, tank: str | None, project: str | None, sessions: Sequence[str]
) -> Criteria:
    """The criteria, for just the tank, the project or the sessions that the user named."""
    tanks = [] if tank is None else [one.key for one in fleet.ai_tanks_named(tank)]
    index = open_index(fleet)
    named = [index.any_copy(reference) for reference in sessions]
    for reference, session in zip(sessions, named, strict=True):
        if session.pinned:
            raise CodedError("session_is_pinned", title=session.title, session_id=session.id)
        if "@" in reference and len(sessions) == 1 and tank is None:
            tanks = [session.tank.key]
        elif "@" in reference:
            raise CodedError("one_copy_only", reference=reference)
    return criteria._replace(
        tanks=tanks,
        project=None if project is None else fleet.context.project_directory(project),
        sessions=[session.id for session in named],
    )


def propose(fleet: Fleet, criteria: Criteria) -> list[Candidate]:
    return clean.candidates(fleet, Index(fleet, warn=fleet.context.reporter.warn), criteria)


class Discard(NamedTuple):
    """The move of some sessions to the trash, as it is proposed."""

    criteria: Criteria
    candidates: list[Candidate]
    sessions: list[Session]  # those that the candidates are of
    refused: list[Session]  # they are open or pinned, or a fork depends on them


def propose_discarding(fleet: Fleet, sessions: Sequence[Session]) -> Discard:
    """Every copy of each goes, unless its copies have diverged. Then only the one named does."""
    trash.check_usable()
    criteria = Criteria(sessions=[session.id for session in sessions])
    offered = propose(fleet, criteria) if sessions else []  # no ids would mean any session
    discard = Discard(criteria, [], [], [])
    for session in sessions:
        own = [candidate for candidate in offered if _is_of(candidate, session)]
        discard.candidates.extend(own)
        (discard.sessions if own else discard.refused).append(session)
    return discard


def why_it_stays(session: Session) -> Message:
    if session.pinned:
        return Message("stays_pinned", title=session.title)
    return Message("stays_in_use", title=session.title)


def _is_of(candidate: Candidate, session: Session) -> bool:
    if not (candidate.tank and candidate.file):
        return False
    if session.diverged:
        return candidate.file.location == session.location
    return (candidate.tank.engine, candidate.id) == (session.tank.engine, session.id)


def apply(fleet: Fleet, criteria: Criteria, chosen: Sequence[Candidate]) -> Swept:
    """One that was opened or changed since it was proposed stays where it is."""
    count_before_deleting(fleet.reloaded())
    swept = sweep(fleet.reloaded(), criteria, chosen)
    for candidate in swept.skipped:
        fleet.context.reporter.warn(Message("changed_so_it_stays", title=candidate.title))
    return swept


def as_json(candidate: Candidate) -> Record:
    return {
        "section": candidate.section,
        "ticked": candidate.ticked,
        "id": candidate.id,
        "engine": candidate.tank and candidate.tank.engine,
        "tank": candidate.tank and candidate.tank.name,
        "title": candidate.title,
        "reason": candidate.reason or None,
        "bytes": candidate.size,
        "changed_at": iso(candidate.changed_at),
        "paths": candidate.paths,
    }
