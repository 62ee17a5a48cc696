"""Making, renaming and removing tanks, and changing their place in the fleet."""

from __future__ import annotations

from typing import NamedTuple, cast

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.model import formatting, json_output
from clikae.model.consent import Consent, Consents
from clikae.model.tank import Account, Tank
from clikae.ops.results import TankResult
from clikae.ops.usage import count_before_deleting
from clikae.store import burn_order, global_login
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.store.store import is_name
from clikae.system import paths
from clikae.system.changes import Changes
from clikae.tanks import create, global_home, names, remove, rename, solo
from clikae.text.errors import CodedError
from clikae.text.message import Message


class Creation(NamedTuple):
    """A tank that is to be made, and the consents that it needs."""

    engine: Engine
    name: str
    alias: bool
    folder: str | None  # one to adopt in place
    consents: list[Consent]


class Renaming(NamedTuple):
    """A rename that has been checked, and what the user should know before agreeing."""

    tank: Tank
    new_name: str
    warnings: list[str]


class Removal(NamedTuple):
    """A removal that has been checked."""

    tank: Tank
    keep_data: bool
    is_gone: bool  # then only the entries that it left behind are removed
    consequence: str
    outcome: str  # what to say afterwards
    warnings: list[str]


class Changed(NamedTuple):
    """The tank that an operation made, renamed or removed, and what the user should be told."""

    tank: Tank
    account: Account
    notes: list[str]

    def as_json(self) -> TankResult:
        return cast(
            TankResult, json_output.tank_json(self.tank, self.account) | {"notes": self.notes}
        )


def propose_creation(
    fleet: Fleet, engine: Engine, name: str, *, alias: bool = False, folder: str | None = None
) -> Creation:
    names.check_name(name)
    return Creation(engine, name, alias, folder, global_home.consents(fleet, engine))


def apply_creation(fleet: Fleet, creation: Creation, consents: Consents) -> Changed:
    consents.require(creation.consents)
    tank, notes = create.create_tank(
        fleet,
        creation.engine,
        creation.name,
        consents,
        alias=creation.alias,
        folder=creation.folder,
    )
    hiding = [
        Message("hides_default_login", path=formatting.place(other.path))
        for other in fleet.of(tank.engine)
        if other.name == tank.name and not paths.is_same(other.path, tank.path)
    ]
    return Changed(tank, account_of(tank), [*hiding, *notes])


def first_steps(fleet: Fleet, tank: Tank, *, signs_in: bool = False) -> list[str]:
    """What a new tank cannot keep apart from the others, and how to sign in.

    `signs_in` says that the sign-in comes next anyway.
    """
    steps = []
    caveat = create.caveat(tank)
    if caveat:
        steps.append(caveat)
    if tank.in_store and not (signs_in or account_of(tank).email):
        steps.append(create.how_to_sign_in(fleet, tank))
    return steps


def propose_rename(fleet: Fleet, tank: Tank, new_name: str) -> Renaming:
    return Renaming(tank, new_name, rename.check(fleet, tank, new_name))


def apply_rename(fleet: Fleet, renaming: Renaming) -> Changed:
    with fleet.locked() as current:
        tank = current.require_same(renaming.tank)
        notes = rename.rename(current, tank, renaming.new_name)
    renamed = rename.renamed(current, tank, renaming.new_name)
    return Changed(renamed, account_of(renamed), notes)


def propose_removal(fleet: Fleet, tank: Tank, *, keep_data: bool = False) -> Removal:
    changes = Changes()
    remove.plan(fleet, changes, tank, keep_data)
    if keep_data:
        consequence = Message("only_shortcuts_go")
        outcome = Message("shortcuts_removed", tank=tank.key)
        return Removal(tank, keep_data, False, consequence, outcome, changes.notes)
    engine = ENGINES[tank.engine]
    about_history = []
    if engine.is_ai and engine.sessions.records_tokens:
        about_history.append(Message("usage_history_stays"))
    return Removal(
        tank,
        keep_data,
        False,
        " ".join([remove.consequence(fleet, tank), *about_history]),
        " ".join([remove.outcome(fleet, tank), *about_history]),
        changes.notes,
    )


def propose_removal_by_name(
    fleet: Fleet, engine: Engine, name: str, *, keep_data: bool = False
) -> Removal | None:
    """The tank may be gone, and have left entries behind. None if there is nothing of it."""
    is_there = any(tank.name == name for tank in fleet.of(engine.name))
    if is_there or not is_name(name):
        return propose_removal(fleet, fleet.get(engine.name, name), keep_data=keep_data)
    tank = create.stored_tank(fleet.store, engine, name)
    changes = Changes()
    remove.plan(fleet, changes, tank, keep_data)
    if not changes.steps():
        return None
    outcome = Message("leftovers_removed", tank=tank.key)
    return Removal(tank, keep_data, True, "", outcome, changes.notes)


def apply_removal(fleet: Fleet, removal: Removal) -> Changed:
    """It is refused if the name has come to mean another tank since the proposal."""
    tank = removal.tank
    if ENGINES[tank.engine].is_ai and not (removal.is_gone or removal.keep_data):
        count_before_deleting(fleet.reloaded())
    with fleet.locked() as current:
        if not removal.is_gone:
            tank = current.require_same(tank)
        elif any(other.key == tank.key for other in current.tanks):
            raise CodedError("tank_changed", tank=tank.key)
        account = account_of(tank)
        return Changed(tank, account, remove.remove(current, tank, removal.keep_data))


def set_solo(fleet: Fleet, tank: Tank, reason: str | None) -> list[str]:
    """Make a tank solo for that reason, which may be empty. None puts it back in the fleet."""
    return solo.set_solo(fleet, tank, reason)


def move_in_burn_order(fleet: Fleet, tank: Tank, places: int) -> None:
    """Exchange it with the tank that many places further down. At an end, nothing happens."""
    with fleet.locked() as current:
        tank = current.require_same(tank)
        if tank.solo:
            raise CodedError("solo_has_no_order")
        order = [other for other in current.ai_tanks if not other.solo]
        position = order.index(tank) + places
        if 0 <= position < len(order):
            burn_order.swap(current.store, current.tanks, tank, order[position])


def switch(fleet: Fleet, tank: Tank) -> None:
    """Make it the active tank of an engine that has one login for the whole machine."""
    global_login.switch(fleet, tank)


def release(fleet: Fleet, engine: Engine, named: Tank | None) -> Tank:
    """Give such an engine its own home back. Returns the tank that was active."""
    if named and fleet.pinned(engine) not in (named, None):
        raise CodedError("release_not_active", tank=named.key)
    return global_home.release(fleet, engine)
