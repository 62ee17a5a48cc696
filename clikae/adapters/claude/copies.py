"""Where claude keeps a session, how two copies of one relate, and who last used one."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clikae.adapters import copies
from clikae.adapters.claude.login import read_state
from clikae.adapters.claude.sessions import is_bookkeeping
from clikae.adapters.copies import Relation
from clikae.model.json_access import instant_at, text_at
from clikae.model.tank import Tank
from clikae.system.jsonl import lines_with, records


def compare(this: Path, other: Path) -> Relation:
    return copies.compare(this, other, is_bookkeeping)


def folder_for(tank: Tank, cwd: str) -> Path:
    from clikae.adapters.claude.importer import slug

    return tank.path / "projects" / slug(cwd)


def recorded_user(path: Path, tanks: Sequence[Tank]) -> tuple[list[Tank], float]:
    """claude notes the organisation whenever another one serves the session. It does not note the seat."""
    organisation, at = None, 0.0
    for record in records(lines_with(path, b'"credential_org"', 0)):
        if text_at(record, "attachment", "type") == "credential_org":
            organisation, at = text_at(record, "attachment", "organizationUuid"), instant_at(record, "timestamp") or 0
    if organisation is None:
        return [], 0
    return [tank for tank in tanks if text_at(read_state(tank), "oauthAccount", "organizationUuid") == organisation], at
