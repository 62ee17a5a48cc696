"""Putting a tank in a memory group."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.model.consent import Consent, Consents
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.sharing import groups, memory, merging
from clikae.store import boundaries
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.store.store import stored_key
from clikae.store.transaction import perform
from clikae.system import files
from clikae.system.changes import Changes
from clikae.text.message import Message

# Which of the tank's own memory is copied into the group. "seed" is this directory's, and only
# into an empty group, as in the bash clikae.
Merge = Literal["all", "seed", "none"]


class Joining(NamedTuple):
    """A tank that is to join a group, and the consents that it needs."""

    tank: Tank
    group: str
    folder: Path
    leaves: str | None  # the other group that it is in now
    unmerged: int  # how many of its own memory's files the group lacks
    consents: list[Consent]


def propose(fleet: Fleet, tank: Tank, group: str) -> Joining:
    memory.check_can_join(fleet, tank, group)
    folder = groups.folder_of(fleet.store, group)
    before = groups.group_of(fleet.store, tank)
    leaves = None if before == group else before
    return Joining(
        tank, group, folder, leaves, count_unmerged(tank, folder), _consents(fleet, tank, group)
    )


def count_unmerged(tank: Tank, folder: Path) -> int:
    return merging.merge(Changes(), tank, merging.own_memories(tank), folder)


def _consents(fleet: Fleet, tank: Tank, group: str) -> list[Consent]:
    if groups.group_of(fleet.store, tank) == group:
        return []
    needed = _across_a_binding(fleet, tank, group)
    others = memory.other_accounts(fleet, tank, group)
    if not others:
        return needed
    reason = Message(
        "memory_to_other_account",
        tank=tank.key,
        email=account_of(tank).email,
        others=", ".join(others),
    )
    return [*needed, Consent("other_account", reason)]


def _across_a_binding(fleet: Fleet, tank: Tank, group: str) -> list[Consent]:
    members = groups.members(fleet.store, group)
    for member in (other for other in fleet.ai_tanks if stored_key(other) in members):
        boundary = boundaries.against_sharing(fleet, member, tank)
        if boundary:
            reason = Message(
                "memory_across_binding", reason=boundary.reason, tank=tank.key, member=member.key
            )
            return [boundary._replace(reason=reason).consent]
    return []


def apply(fleet: Fleet, joining: Joining, consents: Consents, merge: Merge) -> list[str]:
    """Returns what the user should be told."""
    consents.require(joining.consents)
    group = joining.group

    def plan(current: Fleet, changes: Changes) -> None:
        tank = current.require_same(joining.tank)
        memory.check_can_join(current, tank, group)
        consents.require_still(_consents(current, tank, group))
        own = _to_merge(current, joining, merge)
        memory.join(current, changes, tank, group)
        merging.merge(changes, tank, own, joining.folder)

    notes = perform(fleet, f"memory share {group}", plan)
    if not account_of(joining.tank).email and len(groups.members(fleet.store, group)) > 1:
        notes.insert(0, Message("account_not_known"))
    return notes


def _to_merge(fleet: Fleet, joining: Joining, merge: Merge) -> list[Path]:
    if merge == "all":
        return merging.own_memories(joining.tank)
    is_empty = not (files.read_text(joining.folder / memory.INDEX) or "").strip()
    if merge == "seed" and is_empty:
        return merging.own_memories(joining.tank, fleet.context.cwd or "/")
    return []


def group_to_offer(fleet: Fleet, tank: Tank) -> str | None:
    """The group that a new tank could join.

    It is never joined unasked: it may be a client's account.
    """
    if tank.solo or not ENGINES[tank.engine].is_ai or groups.group_of(fleet.store, tank):
        return None
    return groups.default_group(fleet.store)


def hint_for(tank: Tank, group: str) -> Message:
    return Message("has_own_memory", group=group, tank=tank.key)


def status_json(fleet: Fleet, tank: Tank) -> Record:
    group = groups.group_of(fleet.store, tank)
    return {
        "cli": ENGINES[tank.engine].folder,
        "tank": tank.name,
        "group": group,
        "account": account_of(tank).email,
        "solo": tank.solo,
        "inconsistent": tank.solo and group is not None,
        "dispatchable": not tank.solo,
        "fault": memory.wiring_fault(fleet, tank, group),
    }
