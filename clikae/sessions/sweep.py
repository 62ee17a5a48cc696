"""Moving the sessions that the user chose in `clean` to the trash."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.fuel import collect
from clikae.sessions.clean import Candidate, Criteria, candidates
from clikae.sessions.index import Index
from clikae.sessions.inventory import contents_of
from clikae.store.fleet import Fleet
from clikae.system import files, trash
from clikae.text.errors import UnreadableError


class Swept(NamedTuple):
    """What `clean` moved, what it skipped, and the error that stopped it."""

    moved: list[Candidate]
    size: int
    skipped: list[Candidate]  # opened or changed since they were listed
    failure: OSError | UnreadableError | None


def sweep(fleet: Fleet, criteria: Criteria, chosen: Sequence[Candidate]) -> Swept:
    """Move these to the trash, and stop at the first that will not go."""
    trash.check_usable()
    # A checklist can stay open for hours, while a session is resumed or forked, or its other copy
    # goes.
    index = Index(fleet)
    offered = {
        (candidate.section, candidate.ticked, candidate.size, *candidate.paths)
        for candidate in candidates(fleet, index, criteria)
    }
    skipped = [
        candidate
        for candidate in chosen
        if (candidate.section, candidate.ticked, candidate.size, *candidate.paths) not in offered
    ]
    moved = []
    size = 0
    failure = None
    try:
        for candidate in (candidate for candidate in chosen if candidate not in skipped):
            if candidate.file:
                for tank in candidate.holders:
                    collect.preserve(fleet, tank, candidate.file)
            for path in candidate.paths:
                size += _move_to_trash(candidate, path)
            moved.append(candidate)
    except (OSError, UnreadableError) as error:
        failure = error
    index.forget(swept.file.location for swept in moved if swept.file)
    return Swept(moved, size, skipped, failure)


def _move_to_trash(candidate: Candidate, path: str) -> int:
    """Trash one of a candidate's parts, and return its size."""
    if candidate.tank and candidate.file and path == candidate.file.location:
        ENGINES[candidate.tank.engine].sessions.storage.move_to_trash(path)
        return candidate.file.size
    if not files.exists(path):
        return 0
    size = sum(contents_of([path]).values())
    trash.discard(path)
    return size
