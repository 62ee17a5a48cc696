"""Renaming a tank, with all that belongs to it."""

from __future__ import annotations

from clikae.adapters.registry import ENGINES
from clikae.fleet import switch
from clikae.fleet.operation import perform
from clikae.fleet.tanks import Fleet
from clikae.lifecycle import belongings, guard, mentions, relocation
from clikae.lifecycle.init import check_name, is_implicit, is_taken, stored_tank
from clikae.model.errors import ClikaeError
from clikae.model.tank import Tank
from clikae.system import keychain, shellrc
from clikae.system.changes import Changes


def renamed(fleet: Fleet, old: Tank, name: str) -> Tank:
    path = stored_tank(fleet.store, ENGINES[old.engine], name).path if old.in_store else old.path
    return old._replace(name=name, path=path)


def plan(fleet: Fleet, changes: Changes, old: Tank, name: str) -> None:
    check_name(name)
    if is_implicit(old):
        adopt = f"`clikae init {old.engine} {name} --from ~/{ENGINES[old.engine].default_home}`"
        raise ClikaeError(f"{old.key} is the engine's own login, and cannot be renamed", f"Adopt it with {adopt}.")
    new, engine, links = renamed(fleet, old, name), ENGINES[old.engine], []
    if is_taken(fleet, new) or any(tank.key == new.key for tank in fleet.tanks):
        raise ClikaeError(f"{new.key} already exists", "Choose another name.")
    if engine.machine_wide:
        if switch.login_owner(fleet, engine) != switch.active(fleet, engine) and keychain.reachable():
            raise ClikaeError(f"{engine.name}'s last switch is not complete", f"Run `clikae {engine.name}` once.")
        switch.settle(fleet, changes, engine)
    if engine.machine_wide and fleet.pinned(engine) == old:
        switch.require_stopped(fleet.store, engine)
        links.append(switch.link_of(engine))
        changes.link(links[0], str(new.path))
    if old.in_store:
        guard.require_free(old)
        changes.first += relocation.login_moves(old, new)
        relocation.plan(fleet, changes, old, new)
    belongings.hand_on(fleet, changes, old, new)
    if old.in_store:
        start_up = {path: changes.text(path) or "" for path in shellrc.start_up_files()}
        unrepaired = [tank for tank in fleet.tanks if is_implicit(tank)]
        changes.notes += [
            f"{where} still names the old folder." for where in mentions.of(old.path, start_up, unrepaired, links)
        ]
    if engine.strategy == "env-var":
        changes.notes.append(f"The tank's name is {old.engine}'s name for the profile: rename '{old.name}' there too.")


def rename(tank: Tank, name: str) -> list[str]:
    title = f"rename {tank.engine} {tank.name} {name}"
    return perform(title, lambda fleet, changes: plan(fleet, changes, fleet.get(tank.engine, tank.name), name))
