"""Taking over, and giving back, the home of an engine that has one login for all shells."""

from __future__ import annotations

import os
import time
from pathlib import Path

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.model.consent import Consent
from clikae.model.formatting import place
from clikae.model.tank import Tank
from clikae.store import global_login
from clikae.store.fleet import DEFAULT, Fleet
from clikae.store.store import Store
from clikae.store.transaction import perform
from clikae.system import files, keychain
from clikae.system.changes import Changes, backup_of
from clikae.system.steps import Copy, EraseAfterwards, Link, Move
from clikae.text.errors import CodedError
from clikae.text.message import Message


def _consent(store: Store, engine: Engine) -> Path:
    return store.root / f"{engine.folder}-multi-consent"


def is_due(fleet: Fleet, engine: Engine) -> bool:
    return engine.machine_wide and global_login.active(fleet, engine) is None


def consents(fleet: Fleet, engine: Engine) -> list[Consent]:
    """What the user has to agree to before a tank of this engine is made."""
    if not is_due(fleet, engine):
        return []
    home = place(global_login.link_of(engine))
    reason = Message("takeover", engine=engine.name, home=home)
    return [Consent("takeover", reason)]


def plan(fleet: Fleet, changes: Changes, wanted: Tank) -> Tank:
    """Returns the tank that the present home becomes.

    With no home and no login, that is the wanted one.
    """
    engine = ENGINES[wanted.engine]
    link = global_login.link_of(engine)
    global_login.require_stopped(fleet.store, engine)
    first = wanted
    if link.exists() or keychain.exists(global_login.login_store(engine.name).live_item()):
        name = (
            time.strftime("restored-%Y%m%d-%H%M%S")
            if files.exists(wanted.path.with_name(DEFAULT))
            else DEFAULT
        )
        first = Tank(engine.name, name, wanted.path.with_name(name))
        changes.notes.append(Message("present_login_is_tank", engine=engine.name, first=first.key))
    elif keychain.exists(own := global_login.own_item(wanted)) and wanted.path.is_dir():
        changes.first.append(
            keychain.ShiftItem(*own[:2], *global_login.login_store(engine.name).live_item()[:2])
        )
    if link.is_symlink() and link.exists():  # the user's own, which then stands for the tank
        changes.link(first.path, os.path.realpath(link))
    elif link.exists():
        backup = backup_of(link)
        changes.first.append(Copy(str(link), str(backup)))
        changes.move(link, first.path)
        changes.notes.append(Message("backup_is_at", path=place(backup)))
    else:
        changes.make_folder(first.path)
    changes.last.append(
        Link(str(link), os.readlink(link) if link.is_symlink() else None, str(first.path))
    )
    changes.put(_consent(fleet.store, engine), f"consented {time.strftime('%Y-%m-%dT%H:%M:%S')}\n")
    return first


def plan_return(fleet: Fleet, changes: Changes, tank: Tank, *, keep_tank: bool) -> None:
    """The active tank becomes the engine's real home again."""
    engine = ENGINES[tank.engine]
    link = global_login.link_of(engine)
    global_login.require_stopped(fleet.store, engine)
    global_login.settle(fleet, changes, engine)
    changes.put(_consent(fleet.store, engine), None)
    changes.last.append(Link(str(link), os.readlink(link), None))
    if keep_tank:
        changes.last.append(Copy(os.path.realpath(tank.path), str(link)))
        # A login is never in two live homes: a refresh in one would revoke it in the other.
        changes.last.append(
            EraseAfterwards(
                str(global_login.login_store(engine.name).login_file(files.real(tank.path)))
            )
        )
    else:
        changes.last.append(Move(str(tank.path), str(link), tank.path.lstat().st_ino))


def release(fleet: Fleet, engine: Engine) -> Tank:
    """Returns the tank that was active."""
    tank = fleet.pinned(engine)
    if tank is None:
        raise CodedError("nothing_to_release", path=place(global_login.link_of(engine)))

    def planned(fleet: Fleet, changes: Changes) -> None:
        if fleet.pinned(engine) != tank:
            raise CodedError("active_tank_changed")
        plan_return(fleet, changes, tank, keep_tank=True)

    perform(fleet, f"{engine.name} --release", planned)
    return tank
