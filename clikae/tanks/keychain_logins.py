"""Logins that are kept in the system's keychain, in items named after a tank's path."""

from __future__ import annotations

from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.model.keychain import KeychainItem
from clikae.model.tank import Tank
from clikae.system import keychain, paths
from clikae.system.changes import Changes
from clikae.text.message import Message


def items(tank: Tank) -> list[KeychainItem]:
    """Where its login may be. They need not exist."""
    return _items(tank, tank.spelling, tank.path)


def _items(tank: Tank, spelling: str, folder: Path) -> list[KeychainItem]:
    return ENGINES[tank.engine].login.keychain_items(tank, spelling, paths.as_on_disk(folder))


def items_named_by_spelling(tank: Tank) -> list[KeychainItem]:
    """Those that the engine would not find through another path to the same folder, such as a
    link.
    """
    through_another = _items(tank, f"{tank.spelling}-link", tank.path)
    return [item for item in items(tank) if item not in through_another]


def moves(old: Tank, new: Tank) -> list[tuple[KeychainItem, KeychainItem]]:
    """Each item that the engine would no longer find after the move, with the one that it would
    look for.
    """
    # Of a tank that is a link, only the link moves.
    folder = old.path if old.path.is_symlink() else new.path
    pairs = zip(items(old), _items(old, new.spelling, folder), strict=True)
    return [
        (source, wanted) for source, wanted in pairs if source != wanted and keychain.exists(source)
    ]


def plan_move(changes: Changes, old: Tank, new: Tank) -> None:
    pairs = moves(old, new)
    for source, wanted in pairs:
        changes.first.append(
            keychain.MoveItem(source.service, source.account, wanted.service, wanted.account)
        )
    if any(source.asks_for_password for source, _ in pairs):
        changes.notes.append(Message("password_to_move_item", old=old.key, engine=old.engine))
    plan_clearing(changes, new, spared=[wanted for _, wanted in pairs])


def plan_clearing(changes: Changes, tank: Tank, spared: list[KeychainItem] | None = None) -> None:
    """Delete what an earlier tank of this name left, or the new tank would be signed in to that
    account.
    """
    replaced = [(item.service, item.account) for item in spared or []]
    for item in items_named_by_spelling(tank):
        if (item.service, item.account) not in replaced and keychain.exists(
            item._replace(optional=True)
        ):
            changes.first.append(keychain.DeleteItem(item.service, item.account))
            changes.notes.append(Message("stale_item_deleted", item=item))
