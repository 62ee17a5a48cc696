"""Removing a tank. Its folder goes to the system trash, unless it was adopted."""

from __future__ import annotations

from clikae.adapters.registry import ENGINES
from clikae.model.formatting import count, place
from clikae.model.keychain import KeychainItem
from clikae.model.tank import Tank
from clikae.store import global_login
from clikae.store.fleet import Fleet
from clikae.store.transaction import perform
from clikae.system import files, keychain, trees
from clikae.system.changes import Changes
from clikae.system.steps import DropIfEmpty
from clikae.tanks import (
    global_home,
    in_use,
    keychain_logins,
    names,
    old_paths,
    path_references,
    related_state,
)
from clikae.tanks.adoption import is_implicit
from clikae.text.errors import CodedError
from clikae.text.message import Message


def _is_active(fleet: Fleet, tank: Tank) -> bool:
    return ENGINES[tank.engine].machine_wide and fleet.pinned(ENGINES[tank.engine]) == tank


def consequence(fleet: Fleet, tank: Tank) -> str:
    if _is_active(fleet, tank):
        return Message(
            "last_tank_becomes_home", path=place(global_login.link_of(ENGINES[tank.engine]))
        )
    if not tank.in_store:
        return Message("adopted_is_forgotten", path=place(tank.path))
    if tank.path.is_symlink():
        return Message("only_link_goes")
    return Message("folder_goes_to_trash")


def outcome(fleet: Fleet, tank: Tank) -> str:
    """To be worded before the tank is removed."""
    if _is_active(fleet, tank):
        return Message(
            "removed_and_home_restored",
            tank=tank.key,
            path=place(global_login.link_of(ENGINES[tank.engine])),
        )
    return f"Removed {tank.key}. " + (
        Message("is_in_trash") if tank.in_store else Message("folder_untouched")
    )


def plan(fleet: Fleet, changes: Changes, tank: Tank, keep_data: bool = False) -> None:
    """The tank may be gone already, and have left entries behind."""
    other = names.namesake(fleet.store, tank, fleet.tanks)
    if other and other.key != tank.key:
        raise CodedError(
            "wrong_letter_case", engine=tank.engine, name=tank.name, other_name=other.name
        )
    if keep_data:
        related_state.drop_shortcuts(fleet, changes, tank)
        return
    if is_implicit(tank):
        raise CodedError("cannot_remove_default", tank=tank.key, engine=tank.engine, name=tank.name)
    related_state.forget(fleet, changes, tank)
    if _is_active(fleet, tank):
        other = next((other for other in fleet.of(tank.engine) if other != tank), None)
        if other:
            raise CodedError("cannot_remove_active", tank=tank.key, other=other.key)
        global_home.plan_return(fleet, changes, tank, keep_tank=False)
        changes.last.append(DropIfEmpty(str(tank.path.parent)))
    elif tank.in_store and files.exists(tank.path) and tank.path.is_dir():
        in_use.require_free(fleet, tank)
        if ENGINES[tank.engine].machine_wide:
            global_login.settle(fleet, changes, ENGINES[tank.engine])
        # A later tank of the same name would find the item, and be signed in to this account.
        for item in _login_items(tank):
            # The item may not exist yet: `settle`, above, has planned to move a login into it.
            arrives = (tank.path / global_login.LEFT_LOGIN).exists() and keychain.reachable()
            if arrives or keychain.exists(item._replace(optional=True)):
                changes.first.append(keychain.DeleteItem(item.service, item.account))
                changes.notes.append(Message("login_deleted_for_good", item=item))
                if item.asks_for_password:
                    changes.notes.append(Message("password_to_open_item"))
        _note_links(fleet, changes, tank)
        _note_stored_results(fleet, changes, tank)
        old_paths.plan_removal(changes, tank)
        changes.trash(tank.path)
        changes.last.append(DropIfEmpty(str(tank.path.parent)))


def _note_links(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    skipped: trees.Skipped = []
    for link in path_references.links_into(
        tank.path, (other for other in fleet.tanks if other != tank), skipped
    )[:5]:
        changes.notes.append(Message("link_left_dangling", path=place(link)))
    changes.notes += [Message("links_may_dangle", cause=error.cause) for error in skipped]


def _note_stored_results(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    """Warn that carried sessions know large tool results by their path in this tank."""
    pattern = ENGINES[tank.engine].stored_results
    others = [other for other in fleet.of(tank.engine) if other != tank]
    folders = (
        [folder.relative_to(tank.path) for folder in tank.path.glob(pattern)] if pattern else []
    )
    carried = sum(any((other.path / folder).is_dir() for other in others) for folder in folders)
    if carried:
        changes.notes.append(
            Message("results_known_by_path", carried_sessions=count(carried, "carried session"))
        )


def _login_items(tank: Tank) -> list[KeychainItem]:
    """The keychain items that go with a tank.

    If the tank is a link, an item that is named after the folder it leads to stays with that
    folder.
    """
    return (
        keychain_logins.items_named_by_spelling(tank)
        if tank.path.is_symlink()
        else keychain_logins.items(tank)
    )


def remove(fleet: Fleet, tank: Tank, keep_data: bool = False) -> list[str]:
    return perform(
        fleet,
        f"remove {tank.engine} {tank.name}",
        lambda fleet, changes: plan(fleet, changes, tank, keep_data),
    )
