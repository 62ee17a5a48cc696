"""Turning hand-written aliases and their folders into tanks."""

from __future__ import annotations

from typing import NamedTuple

from clikae.adapters.engine import Engine
from clikae.store.fleet import Fleet
from clikae.system.changes import Changes
from clikae.tanks import migrate
from clikae.tanks.migrate import PlannedTank
from clikae.text.message import Message


class Migration(NamedTuple):
    """The tanks that would be made, and the aliases that would be left as they are."""

    engine: Engine
    keep_login: bool
    tanks: list[PlannedTank]
    skipped: list[str]


def propose(fleet: Fleet, engine: Engine, *, keep_login: bool) -> Migration:
    tanks, left = migrate.survey(fleet, engine, keep_login)
    skipped: list[str] = [Message("alias_left_alone", where=where, why=why) for where, why in left]
    return Migration(engine, keep_login, tanks, skipped)


def check(fleet: Fleet, migration: Migration) -> list[str]:
    """Refuse now whatever would be refused later. Returns what the user should know first."""
    changes = Changes()
    migrate.plan(fleet, changes, migration.tanks)
    return changes.notes


def apply(fleet: Fleet, migration: Migration) -> list[str]:
    """It is refused if a new look at the aliases no longer gives the same plan."""
    return migrate.migrate(fleet, migration.engine, migration.tanks, migration.keep_login)
