"""Making a tank, or adopting a folder as one."""

from __future__ import annotations

import os
from pathlib import Path

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.fleet import settings, switch
from clikae.fleet.operation import perform
from clikae.fleet.store import MAX_NAME_LENGTH, STORE_VERSION, Store, is_name
from clikae.fleet.tanks import Fleet
from clikae.lifecycle import aliases, belongings, takeover
from clikae.model.errors import ClikaeError
from clikae.model.phrases import place
from clikae.model.tank import Tank
from clikae.sharing import sync
from clikae.system import files, keychain
from clikae.system.changes import Changes
from clikae.system.handover import find_program


def check_name(name: str) -> None:
    if not is_name(name) or name.startswith("-") or len(name) > MAX_NAME_LENGTH:
        raise ClikaeError(
            f"'{name[:MAX_NAME_LENGTH]}' cannot be a tank's name",
            f"Use up to {MAX_NAME_LENGTH} letters, digits, '.', '_' and '-', not starting with '.' or '-'.",
        )


def stored_tank(store: Store, engine: Engine, name: str) -> Tank:
    return Tank(engine.name, name, store.profiles / engine.folder / name)


def adopted_tank(engine: Engine, name: str, spelling: str) -> Tank:
    return Tank(engine.name, name, Path(spelling), adopted_as=spelling)


def is_default_home(engine: Engine, folder: Path) -> bool:
    return engine.default_home is not None and files.real(folder) == files.real(Path.home() / engine.default_home)


def is_implicit(tank: Tank) -> bool:
    """Whether it is a default login that the user has not made a tank of."""
    return tank.is_default and tank.adopted_as is None


def owner_of(fleet: Fleet, engine: Engine, folder: Path) -> Tank | None:
    return next((tank for tank in fleet.of(engine.name) if files.real(tank.path) == files.real(folder)), None)


def is_taken(fleet: Fleet, tank: Tank) -> bool:
    in_store = stored_tank(fleet.store, ENGINES[tank.engine], tank.name).path
    return os.path.lexists(in_store) or tank.key in fleet.settings.adopted()


def create_tank(
    store: Store, engine: Engine, name: str, *, alias: bool = False, folder: str | None = None
) -> tuple[Tank, list[str]]:
    """With `folder`, that is adopted in place. Also returns what the user should be told."""
    check_name(name)
    tank = stored_tank(store, engine, name) if folder is None else _to_adopt(engine, name, folder)

    def plan(fleet: Fleet, changes: Changes) -> None:
        if engine.machine_wide:
            _plan_machine_wide(fleet, changes, tank)
        elif is_taken(fleet, tank):
            raise ClikaeError(f"{tank.key} already exists", f"Start it with `clikae {engine.name} {name}`.")
        else:
            (plan_empty if tank.in_store else plan_adoption)(fleet, changes, tank)
        if alias:
            aliases.put(changes, tank)

    news = perform(f"init {engine.name} {name}", plan)
    return tank, news + [problem for synced in sync.sync_if_sharing(Fleet(), [tank]) for problem in synced.problems]


def _plan_machine_wide(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    """The caller has the user's consent to a takeover. A tank that exists is no error, as in the bash clikae."""
    mark_version(fleet.store, changes)
    switch.settle(fleet, changes, ENGINES[tank.engine])
    first = takeover.plan(fleet, changes, tank) if takeover.is_due(fleet, ENGINES[tank.engine]) else None
    if not is_taken(fleet, tank):
        if keychain.exists(stale := switch.own_item(tank)):  # an earlier tank's, and a new one starts signed out
            changes.first.append(keychain.DeleteItem(stale.service, stale.account))
        if first != tank:
            changes.make_folder(tank.path)


def _to_adopt(engine: Engine, name: str, folder: str) -> Tank:
    if engine.strategy in ("env-var", "subcommand"):
        raise ClikaeError(f"{engine.name} cannot be pointed at a folder of your choice", "Leave out --from.")
    path = Path(os.path.abspath(os.path.expanduser(folder)))
    if not folder or not path.is_dir():
        raise ClikaeError(f"'{folder}' is not a folder", "Name the one that the engine keeps its login in.")
    return adopted_tank(engine, name, str(path))._replace(is_default=is_default_home(engine, path))


def plan_empty(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    engine = ENGINES[tank.engine]
    mark_version(fleet.store, changes)
    changes.make_folder(tank.path)
    if engine.file:
        changes.put(tank.path / engine.file, "")
    for name in engine.linked_from_default:
        if (shared := Path.home() / (engine.default_home or "") / name).is_dir() and not sync.is_withheld(
            fleet, engine.name, name
        ):
            changes.link(tank.path / name, str(shared))


def plan_adoption(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    owner = owner_of(fleet, ENGINES[tank.engine], tank.path)
    if owner and not is_implicit(owner):
        raise ClikaeError(f"{place(tank.path)} is already the tank {owner.key}", "Rename that, if you like.")
    if files.real(tank.path).is_relative_to(files.real(fleet.store.root)):
        raise ClikaeError(f"{place(tank.path)} is inside the store", "Name a folder outside it.")
    if owner and owner.key != tank.key:
        belongings.hand_on(fleet, changes, owner, tank)
    mark_version(fleet.store, changes)
    values = {"path": tank.adopted_as, "default_login": tank.is_default or None}
    path = fleet.settings.path
    changes.put(path, settings.with_values(changes.text(path), ("tanks", tank.key), **values))


def mark_version(store: Store, changes: Changes) -> None:
    if not (store.root / "version").exists() or store.text("version").strip() == "1":
        changes.put(store.root / "version", f"{STORE_VERSION}\n")


def how_to_sign_in(tank: Tank) -> str:
    command = f"`{ENGINES[tank.engine].sign_in_command(tank)}`"
    if find_program(tank.engine):
        return f"Sign in with {command}."
    return f"{tank.engine} is not installed yet. Once it is, sign in with {command}."
