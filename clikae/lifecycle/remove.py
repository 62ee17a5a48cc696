"""Removing a tank. Its folder goes to the system trash, unless it was adopted."""

from __future__ import annotations

from clikae.fleet.operation import perform
from clikae.fleet.tanks import Fleet
from clikae.launch.plan import require_launchable
from clikae.lifecycle import belongings, guard, mentions, relocation
from clikae.lifecycle.init import is_implicit
from clikae.model.errors import ClikaeError
from clikae.model.phrases import place
from clikae.model.tank import Tank
from clikae.system import keychain
from clikae.system.changes import Changes
from clikae.system.steps import DropIfEmpty


def consequence(tank: Tank) -> str:
    if not tank.in_store:
        return f"clikae forgets it. {place(tank.path)} stays as it is."
    if tank.path.is_symlink():
        return "Its link goes to the trash. The folder that it leads to stays."
    return "Its folder goes to the trash, with its sessions."


def outcome(tank: Tank) -> str:
    return f"Removed {tank.key}. " + ("It is in the trash." if tank.in_store else "Its folder is untouched.")


def plan(fleet: Fleet, changes: Changes, tank: Tank, keep_data: bool = False) -> None:
    """The tank may be gone already, and have left entries behind."""
    require_launchable(tank.engine)
    if keep_data:
        belongings.drop_shortcuts(fleet, changes, tank)
        return
    if is_implicit(tank):
        cause = f"{tank.key} is the engine's own login, and cannot be removed"
        raise ClikaeError(cause, f"Keep it out of the fleet with `clikae solo {tank.engine} {tank.name}`.")
    belongings.forget(fleet, changes, tank)
    if tank.in_store and tank.path.is_dir():
        guard.require_free(tank)
        # A later tank of the same name would find the item, and be signed in to this account.
        for item in [] if tank.path.is_symlink() else relocation.login_items(tank):
            if keychain.exists(item._replace(optional=True)):
                changes.first.append(keychain.DeleteItem(item.service, item.account))
                changes.notes.append(f"A keychain has no trash, so removal deletes the login {item} for good.")
        for link in mentions.links_into(tank.path, (other for other in fleet.tanks if other != tank))[:5]:
            changes.notes.append(f"{place(link)} leads into this tank, and is left dangling.")
        changes.trash(tank.path)
        changes.last.append(DropIfEmpty(str(tank.path.parent)))


def remove(tank: Tank, keep_data: bool = False) -> list[str]:
    return perform(f"remove {tank.engine} {tank.name}", lambda fleet, changes: plan(fleet, changes, tank, keep_data))
