"""Moving sessions that the user has chosen to the trash."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.sessions import clean
from clikae.sessions.clean import Candidate, Criteria
from clikae.sessions.index import Index
from clikae.sessions.sweep import Swept, sweep
from clikae.store.fleet import Fleet
from clikae.text.message import Message


def propose(fleet: Fleet, criteria: Criteria) -> list[Candidate]:
    return clean.candidates(fleet, Index(fleet, warn=fleet.context.reporter.warn), criteria)


def apply(fleet: Fleet, criteria: Criteria, chosen: Sequence[Candidate]) -> Swept:
    """One that was opened or changed since it was proposed stays where it is."""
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
