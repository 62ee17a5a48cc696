"""Taking a tank out of the fleet, and putting it back."""

from __future__ import annotations

from clikae.model.plain_text import one_line
from clikae.model.tank import Tank
from clikae.sharing import groups, memory, sync, sync_marker
from clikae.store import settings, tank_metadata
from clikae.store.fleet import SOLO_FILE, Fleet
from clikae.store.transaction import perform
from clikae.system.changes import Changes
from clikae.text.message import Message


def set_solo(fleet: Fleet, tank: Tank, reason: str | None) -> list[str]:
    """Make a tank solo for that reason, which may be empty.

    None puts it in the fleet. Returns what else changed.
    """
    reason = None if reason is None else one_line(reason) or tank.solo_reason or ""

    def plan(fleet: Fleet, changes: Changes) -> None:
        current = fleet.require_same(tank)
        error = fleet.unreadable_marks.get(tank.key)
        if error:
            raise error
        if current.in_store:
            changes.put(tank.path / SOLO_FILE, None if reason is None else reason + "\n")
        # A folder outside the store is not clikae's to write in. A mark that a person put in the
        # settings is kept true.
        if not current.in_store or fleet.settings.solo(tank.key)[0]:
            path = fleet.settings.path
            values = {"solo": reason is not None, "solo_reason": reason or None}
            changes.put(
                path, settings.with_values(changes.text(path), ("tanks", tank.key), **values)
            )
        sync_marker.forget(fleet.store, fleet.of(tank.engine))
        if reason is not None:
            _leave_group(fleet, changes, current)
        elif current.solo:
            _rejoin_group(fleet, changes, current)

    news = perform(fleet, f"solo {tank.engine} {tank.name}", plan)
    fleet = fleet.reloaded()
    synced = sync.sync_if_sharing(fleet, fleet.of(tank.engine))
    return news + [message for result in synced for message in result.messages]


def _leave_group(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    memory.leave(fleet, changes, tank)
    group = groups.group_of(fleet.store, tank)
    if group:
        tank_metadata.put(fleet, changes, tank, tank_metadata.GROUP_LEFT, group)
        changes.notes.append(Message("left_memory_group", group=group))


def _rejoin_group(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    """Only the group that it left: joining any other takes a yes."""
    group = tank_metadata.read(fleet, tank, tank_metadata.GROUP_LEFT)
    if group not in groups.names(fleet.store) or groups.group_of(fleet.store, tank):
        return
    tank_metadata.put(fleet, changes, tank, tank_metadata.GROUP_LEFT, None)
    others = memory.other_accounts(fleet, tank, group)
    if others:
        command = f"clikae memory share {group} {tank.engine} {tank.name}"
        changes.notes.append(
            Message("group_has_other_account", group=group, others=others[0], command=command)
        )
    else:
        memory.join(fleet, changes, tank, group)
        changes.notes.append(Message("joined_memory_group", group=group))
