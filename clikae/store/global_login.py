"""Changing the tank of an engine that has one login for the whole machine.

A link in the home says which tank is active. A login that is a file follows the link. One in the
keychain does not, so it is moved between the item that the engine reads and an item of the tank's
own.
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
from clikae.text.errors import CodedError

# Set on the tank whose login was left in the engine's item, by a switch that had no keychain in
# reach.
LEFT_LOGIN = "clikae-meta/login-still-live"


def link_of(engine: Engine) -> Path:
    return Path.home() / (engine.default_home or "")


def turn_lock(store: Store, engine: Engine) -> Path:
    """The lock that a job holds while it switches the engine's tanks."""
    return store.root / "state" / f"{engine.name}-job.lock"


def own_item(tank: Tank) -> KeychainItem:
    return ENGINES[tank.engine].login.keychain_items(tank, tank.spelling, tank.spelling)[0]


def active(fleet: Fleet, engine: Engine) -> Tank | None:
    """The active tank, even if its folder has gone, since the login may still be there."""
    target = Path(fleet.pointer(engine) or "")
    gone = (
        Tank(engine.name, target.name, target)
        if target.parent == fleet.store.profiles / engine.folder
        else None
    )
    return fleet.pinned(engine) or gone


def login_owner(fleet: Fleet, engine: Engine) -> Tank | None:
    """Whose login is in the item that the engine reads."""
    return next(
        (tank for tank in fleet.of(engine.name) if files.exists(tank.path / LEFT_LOGIN)),
        active(fleet, engine),
    )


def is_in_use(fleet: Fleet, tank: Tank) -> bool:
    """Whether the engine, started now, would run on this tank and its login."""
    engine = ENGINES[tank.engine]
    return not engine.machine_wide or fleet.pinned(engine) == login_owner(fleet, engine) == tank


def _keychain_mark(store: Store, engine: Engine) -> Path:
    return store.root / "state" / f"{engine.name}-has-keychain"


def settle(fleet: Fleet, changes: Changes, engine: Engine) -> None:
    """Finish a switch that was left half done.

    It comes before any change to the engine's tanks, which would otherwise part a login from its
    tank.
    """
    if not keychain.reachable():
        if files.exists(_keychain_mark(fleet.store, engine)):
            raise CodedError(
                "keyring_out_of_reach", engine=engine.name, path=_keychain_mark(fleet.store, engine)
            )
        return
    changes.put(_keychain_mark(fleet.store, engine), "")
    tank = fleet.pinned(engine)
    if tank:
        plan(fleet, changes, tank)


def running(engine: Engine) -> list[Process]:
    """The processes that use the engine's one login."""
    adapter = login_store(engine.name)
    return processes.sharing_this_home(
        lambda process: process.runs(engine.name) or adapter.other_program(process) is not None
    )


def require_stopped(store: Store, engine: Engine, *, holds_turn: bool = False) -> None:
    found = running(engine)
    daemon = next((process for process in found if engine.is_daemon(process.argv)), None)
    if daemon:
        raise CodedError(
            "service_running", engine=engine.name, pid=daemon.pid, stop_daemon=engine.stop_daemon
        )
    if found:
        program = login_store(engine.name).other_program(found[0]) or engine.name
        raise CodedError("engine_running", program=program, pid=found[0].pid)
    if not holds_turn and locks.is_locked(turn_lock(store, engine)):
        raise CodedError("engine_in_burn", engine=engine.name)


def plan(fleet: Fleet, changes: Changes, tank: Tank, *, holds_turn: bool = False) -> None:
    engine = ENGINES[tank.engine]
    current = active(fleet, engine)
    owner = login_owner(fleet, engine)
    if current is None or owner is None:
        raise CodedError(
            "home_not_taken_over", path=place(link_of(engine)), engine=engine.name, name=tank.name
        )
    live = login_store(engine.name).live_item()
    reachable = (current.key, owner.key) != (tank.key, tank.key) and keychain.reachable()
    if current.key == tank.key and not reachable:
        return
    require_stopped(fleet.store, engine, holds_turn=holds_turn)
    if reachable and owner.key != tank.key:
        _require_own_login(owner, live)
        changes.first += [keychain.Unlock(*item[:2]) for item in (live, own_item(tank))]
        changes.first += (
            [keychain.ShiftItem(*live[:2], *own_item(owner)[:2])] if keychain.exists(live) else []
        )
        incoming = own_item(tank)
        changes.first += (
            [keychain.ShiftItem(*incoming[:2], *live[:2])] if keychain.exists(incoming) else []
        )
    if reachable:
        changes.put(_keychain_mark(fleet.store, engine), "")
    if owner.path.is_dir():
        changes.put(owner.path / LEFT_LOGIN, None if reachable or owner.key == tank.key else "")
    changes.link(link_of(engine), str(tank.path))


def _require_own_login(owner: Tank, live: KeychainItem) -> None:
    """Refuse if the keychain holds another account's login, which a switch would save as this
    tank's.
    """
    expected = account_of(owner).email
    login = keychain.read(live) if expected and keychain.exists(live) else None
    actual = login_store(owner.engine).email_in(login) if login else None
    if expected and actual and actual.lower() != expected.lower():
        raise CodedError(
            "wrong_account_signed_in",
            engine=owner.engine,
            actual=actual,
            owner=owner.key,
            expected=expected,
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
