"""All that belongs to a tank and is not in its folder.

Renaming and removing both go by this one list.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.fuel import collect, inherited_records, live_readings, login_history
from clikae.model.tank import Tank
from clikae.sharing import groups, ledger, sync_marker
from clikae.store import agent_records, bindings, burn_order, job_queue, settings
from clikae.store.fleet import Fleet
from clikae.store.store import Store, stored_key
from clikae.system import files
from clikae.system.changes import Changes
from clikae.tanks import aliases, launchers
from clikae.text.errors import UnreadableError
from clikae.text.message import Message
from clikae.usage import database as usage_database
from clikae.usage import tank_names


def _own_files(store: Store, tank: Tank) -> list[Path]:
    key = stored_key(tank)
    from_bash = [store.root / "dry" / key, store.root / "cache/weekly" / key.replace("/", "-")]
    from_bash += [store.root / f"{tank.engine}-harness-seeded" / tank.name]
    shared = [ledger.path_of(store, tank, kind) for kind in (ledger.OFFERS, ledger.RECEIVED)]
    owners = [
        live_readings,
        inherited_records,
        *([login_history] if os.access(store.cache, os.W_OK) else []),
    ]
    return [*from_bash, *shared, *(owner.path_of(store, tank) for owner in owners)]


def _drop_caches(store: Store, tank: Tank) -> None:
    """These are rebuilt, so they need no journal, and one that will not go stops nothing."""
    sync_marker.forget(store, [tank])
    with suppress(OSError):
        collect.path_of(store, tank).unlink()


def _member_lists(store: Store, changes: Changes) -> Iterator[tuple[Path, list[str]]]:
    for group in files.entries(store.root / "souls"):
        path = Path(group.path, "members")
        text = changes.text(path)
        if text:
            yield path, text.splitlines(keepends=True)


def _is_member(line: str, tank: Tank) -> bool:
    return groups.member_on(line) == stored_key(tank)


def _order(store: Store, changes: Changes) -> tuple[Path, str]:
    path = store.root / "order"
    text = changes.text(path) or ""
    if "\0" in text:
        raise UnreadableError(path, Message("not_utf8"))
    return path, text


def rename_state(fleet: Fleet, changes: Changes, old: Tank, new: Tank) -> None:
    """All but the aliases.

    Whatever an earlier tank of the new name left behind is cleared first.
    """
    store = fleet.store
    _forget_records(fleet, changes, new)
    for source, destination in zip(_own_files(store, old), _own_files(store, new), strict=True):
        changes.put(destination, changes.text(source))
        changes.put(source, None)
    _drop_caches(store, old)
    _note_for_usage(store, changes, old, new.key)
    for other in fleet.of(old.engine):  # their carry points name the tank that a session came from
        path = inherited_records.path_of(store, new if other.key == old.key else other)
        text = changes.text(path)
        if text:
            changes.put(path, inherited_records.with_source_renamed(text, old, new))
    for path, lines in _member_lists(store, changes):
        swap = stored_key(old), stored_key(new), 1
        changes.put(
            path, "".join(line.replace(*swap) if _is_member(line, old) else line for line in lines)
        )
    path, text = _order(store, changes)
    reordered = burn_order.renamed(text, fleet.tanks, old, new)
    if reordered != text:
        changes.put(path, reordered if path.exists() else burn_order.NOT_ARRANGED + reordered)
    bindings.rename_tank(fleet, changes, old, new)
    config = changes.text(fleet.settings.path)
    if config:
        changes.put(fleet.settings.path, settings.with_tank_renamed(config, old.key, new.key))
    for name in agent_records.names(store):
        path = agent_records.home_of(store, name) / "agent.json"
        changes.put(
            path, (changes.text(path) or "").replace(f'"tank": "{old.key}"', f'"tank": "{new.key}"')
        )
    launchers.follow(fleet, changes, old, new)


def forget(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    bindings.forget_tank(fleet, changes, tank)
    if tank in fleet.tanks:
        _note_for_usage(fleet.store, changes, tank, None)
    _forget_records(fleet, changes, tank)
    drop_shortcuts(fleet, changes, tank)


def _note_for_usage(store: Store, changes: Changes, tank: Tank, new_key: str | None) -> None:
    """Keep the usage history and the jobs with the tank, and away from a later one so named."""
    if ENGINES[tank.engine].is_ai and (usage_database.exists(store) or job_queue.exists(store)):
        path = tank_names.path_of(store)
        changes.put(path, tank_names.with_change(changes.text(path), tank.key, new_key))


def drop_shortcuts(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    aliases.drop(changes, tank)
    launchers.drop(fleet, changes, tank)


def _forget_records(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    _drop_caches(fleet.store, tank)
    for path in _own_files(fleet.store, tank):
        changes.put(path, None)
    for path, lines in _member_lists(fleet.store, changes):
        changes.put(path, "".join(line for line in lines if not _is_member(line, tank)))
    path, text = _order(fleet.store, changes)
    if text:
        changes.put(path, burn_order.without(text, fleet.tanks, tank))
    config = changes.text(fleet.settings.path)
    if config:
        changes.put(fleet.settings.path, settings.without_tank(config, tank.key))
