"""Making a tank."""

from __future__ import annotations

from pathlib import Path

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.model.consent import Consents
from clikae.model.tank import Tank
from clikae.sharing import sync
from clikae.store import global_login
from clikae.store.fleet import Fleet
from clikae.store.store import STORE_VERSION, Store
from clikae.store.transaction import perform
from clikae.system import files, keychain
from clikae.system.changes import Changes
from clikae.tanks import adoption, aliases, global_home, keychain_logins, names
from clikae.text.errors import CodedError, UnreadableError


def stored_tank(store: Store, engine: Engine, name: str) -> Tank:
    return Tank(engine.name, name, store.profiles / engine.folder / name)


def create_tank(
    fleet: Fleet,
    engine: Engine,
    name: str,
    consents: Consents,
    *,
    alias: bool = False,
    folder: str | None = None,
) -> tuple[Tank, list[str]]:
    """With `folder`, that is adopted in place. Also returns what the user should be told."""
    names.check_name(name)
    tank = (
        stored_tank(fleet.store, engine, name)
        if folder is None
        else adoption.tank_in(fleet.context, engine, name, folder)
    )

    def plan(fleet: Fleet, changes: Changes) -> None:
        consents.require_still(global_home.consents(fleet, engine))
        taken = names.taken_as(fleet, tank)
        if engine.machine_wide and taken in (None, tank.key):
            _plan_machine_wide(fleet, changes, tank)
        elif taken:
            raise CodedError("tank_exists", taken=taken, words=taken.replace("/", " "))
        else:
            (plan_empty if tank.in_store else plan_adoption)(fleet, changes, tank)
        if alias:
            aliases.put(changes, tank)

    news = perform(fleet, f"init {engine.name} {name}", plan)
    fleet = fleet.reloaded()
    tank = fleet.get(engine.name, name)
    return tank, news + [
        message for synced in sync.sync_if_sharing(fleet, [tank]) for message in synced.messages
    ]


def _plan_machine_wide(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    """A tank that exists is no error, as in the bash clikae."""
    mark_version(fleet.store, changes)
    global_login.settle(fleet, changes, ENGINES[tank.engine])
    first = (
        global_home.plan(fleet, changes, tank)
        if global_home.is_due(fleet, ENGINES[tank.engine])
        else None
    )
    if not names.taken_as(fleet, tank):
        stale = global_login.own_item(tank)
        if keychain.exists(stale):  # an earlier tank's, and a new one starts signed out
            changes.first.append(keychain.DeleteItem(stale.service, stale.account))
        if first != tank:
            changes.make_folder(tank.path)


def plan_empty(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    engine = ENGINES[tank.engine]
    mark_version(fleet.store, changes)
    keychain_logins.plan_clearing(changes, tank)
    changes.make_folder(tank.path)
    for path, text in engine.first_files(tank).items():
        changes.put(path, text)
    for name in engine.linked_from_default:
        shared = Path.home() / (engine.default_home or "") / name
        if shared.is_dir() and not sync.was_shared_or_unshared(fleet, engine.name, name):
            changes.link(tank.path / name, str(shared))


def plan_adoption(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    mark_version(fleet.store, changes)
    adoption.plan(fleet, changes, tank)


def mark_version(store: Store, changes: Changes) -> None:
    if not files.exists(store.root / "version") or store.text("version").strip() == "1":
        changes.put(store.root / "version", f"{STORE_VERSION}\n")


def caveat(tank: Tank) -> str | None:
    """What this tank cannot keep apart from the others, to be said when it is made."""
    try:
        shared = ENGINES[tank.engine].why_logins_are_shared(tank) if tank.adopted_as else None
    except UnreadableError as error:
        return str(error)
    return f"For {tank.key}, {shared}" if shared else ENGINES[tank.engine].caveat or None


def how_to_sign_in(fleet: Fleet, tank: Tank) -> str:
    how = ENGINES[tank.engine].how_to_sign_in(tank)
    if fleet.context.find_program(tank.engine):
        return how
    return f"{tank.engine} is not installed yet. Once it is, {how[0].lower()}{how[1:]}"
