"""Changing the tank of an engine that has one login for the whole machine.

A link in the home says which tank is active. A login that is a file follows the link. One in the keychain does not,
so it is moved between the item that the engine reads and an item of the tank's own.
"""

from __future__ import annotations

from pathlib import Path

from clikae.adapters.abilities.login import GlobalLoginStore
from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.model.formatting import place
from clikae.model.keychain import KeychainItem
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.store.store import Store
from clikae.store.transaction import perform
from clikae.system import files, keychain, locks, processes
from clikae.system.changes import Changes
from clikae.system.processes import Process
from clikae.text.errors import ClikaeError

# Set on the tank whose login was left in the engine's item, by a switch that had no keychain in reach.
LEFT_LOGIN = "clikae-meta/login-still-live"


def link_of(engine: Engine) -> Path:
    return Path.home() / (engine.default_home or "")


def turn_lock(store: Store, engine: Engine) -> Path:
    """Held by a job that switches tanks as it goes."""
    return store.root / "state" / f"{engine.name}-job.lock"


def own_item(tank: Tank) -> KeychainItem:
    return ENGINES[tank.engine].login.keychain_items(tank, tank.spelling, tank.spelling)[0]


def active(fleet: Fleet, engine: Engine) -> Tank | None:
    """Even if its folder has gone, since the login may still be there."""
    target = Path(fleet.pointer(engine) or "")
    gone = Tank(engine.name, target.name, target) if target.parent == fleet.store.profiles / engine.folder else None
    return fleet.pinned(engine) or gone


def login_owner(fleet: Fleet, engine: Engine) -> Tank | None:
    """Whose login is in the item that the engine reads."""
    return next((tank for tank in fleet.of(engine.name) if files.exists(tank.path / LEFT_LOGIN)), active(fleet, engine))


def is_in_use(fleet: Fleet, tank: Tank) -> bool:
    """Whether the engine, started now, would run on this tank and its login."""
    engine = ENGINES[tank.engine]
    return not engine.machine_wide or fleet.pinned(engine) == login_owner(fleet, engine) == tank


def _keychain_mark(store: Store, engine: Engine) -> Path:
    return store.root / "state" / f"{engine.name}-has-keychain"


def settle(fleet: Fleet, changes: Changes, engine: Engine) -> None:
    """Comes before any change to the engine's tanks, which would otherwise part a login from its tank."""
    if not keychain.reachable():
        if files.exists(_keychain_mark(fleet.store, engine)):
            cause = f"{engine.name}'s logins may be in a keyring that cannot be reached from here"
            raise ClikaeError(
                cause, f"Run this on the desktop. If it is gone, delete {_keychain_mark(fleet.store, engine)}."
            )
        return
    changes.put(_keychain_mark(fleet.store, engine), "")
    if tank := fleet.pinned(engine):
        plan(fleet, changes, tank)


def running(engine: Engine) -> list[Process]:
    """The processes that use the engine's one login."""
    adapter = login_store(engine.name)
    return processes.sharing_this_home(lambda one: one.runs(engine.name) or adapter.other_program(one) is not None)


def require_stopped(store: Store, engine: Engine, *, holds_turn: bool = False) -> None:
    found = running(engine)
    if daemon := next((one for one in found if engine.is_daemon(one.argv)), None):
        cause = f"{engine.name}'s service is running (pid {daemon.pid}), and has one login for all shells"
        raise ClikaeError(cause, f"Stop it with `{engine.name} {engine.stop_daemon}`, and try again.")
    if found:
        program = login_store(engine.name).other_program(found[0]) or engine.name
        cause = f"{program} is running (pid {found[0].pid}), and has one login for all shells"
        raise ClikaeError(cause, "Close it, and try again.")
    if not holds_turn and locks.is_locked(turn_lock(store, engine)):
        raise ClikaeError(f"A burn is using {engine.name}", "Wait for it to end.")


def plan(fleet: Fleet, changes: Changes, tank: Tank, *, holds_turn: bool = False) -> None:
    engine = ENGINES[tank.engine]
    current, owner = active(fleet, engine), login_owner(fleet, engine)
    if current is None or owner is None:
        cause = f"{place(link_of(engine))} is not one of clikae's tanks"
        raise ClikaeError(cause, f"To let clikae take it over, run `clikae init {engine.name} {tank.name}`.")
    live = login_store(engine.name).live_item()
    reachable = (current.key, owner.key) != (tank.key, tank.key) and keychain.reachable()
    if current.key == tank.key and not reachable:
        return
    require_stopped(fleet.store, engine, holds_turn=holds_turn)
    if reachable and owner.key != tank.key:
        _require_own_login(owner, live)
        changes.first += [keychain.Unlock(*item[:2]) for item in (live, own_item(tank))]
        changes.first += [keychain.ShiftItem(*live[:2], *own_item(owner)[:2])] if keychain.exists(live) else []
        incoming = own_item(tank)
        changes.first += [keychain.ShiftItem(*incoming[:2], *live[:2])] if keychain.exists(incoming) else []
    if reachable:
        changes.put(_keychain_mark(fleet.store, engine), "")
    if owner.path.is_dir():
        changes.put(owner.path / LEFT_LOGIN, None if reachable or owner.key == tank.key else "")
    changes.link(link_of(engine), str(tank.path))


def _require_own_login(owner: Tank, live: KeychainItem) -> None:
    """Refuse if the keychain holds another account's login, which a switch would save as this tank's."""
    expected = account_of(owner).email
    login = keychain.read(live) if expected and keychain.exists(live) else None
    actual = login_store(owner.engine).email_in(login) if login else None
    if expected and actual and actual.lower() != expected.lower():
        cause = f"{owner.engine} is signed in as {actual}, but {owner.key} was last used as {expected}"
        raise ClikaeError(
            cause, f"Run `{owner.engine}` once, sign in to the account that you want there, and try again."
        )


def switch(fleet: Fleet, tank: Tank, *, holds_turn: bool = False) -> None:
    """Make a tank its engine's active one."""

    def plan_switch(fleet: Fleet, changes: Changes) -> None:
        plan(fleet, changes, fleet.require_same(tank), holds_turn=holds_turn)

    perform(fleet, f"{tank.engine} {tank.name}", plan_switch)


def login_store(engine: str) -> GlobalLoginStore:
    login = ENGINES[engine].login
    assert isinstance(login, GlobalLoginStore)
    return login
