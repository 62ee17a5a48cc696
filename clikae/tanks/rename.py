"""Renaming a tank, with all that belongs to it."""

from __future__ import annotations

from clikae.adapters.registry import ENGINES
from clikae.model.formatting import count, place
from clikae.model.keychain import LoginTooLongError
from clikae.model.tank import Tank
from clikae.store import global_login
from clikae.store.fleet import Fleet
from clikae.store.store import MAX_NAME_LENGTH
from clikae.store.transaction import perform
from clikae.system import files, keychain, shellrc, trees
from clikae.system.changes import Changes
from clikae.tanks import (
    aliases,
    in_use,
    keychain_logins,
    names,
    old_paths,
    path_references,
    related_state,
    relocation,
)
from clikae.tanks.adoption import is_implicit
from clikae.tanks.create import stored_tank
from clikae.text.errors import ClikaeError, CodedError, with_next_step
from clikae.text.message import Message


def renamed(fleet: Fleet, old: Tank, name: str) -> Tank:
    path = stored_tank(fleet.store, ENGINES[old.engine], name).path if old.in_store else old.path
    return old._replace(name=name, path=path)


def check(fleet: Fleet, old: Tank, name: str) -> list[str]:
    """Refuse now whatever would be refused later.

    Returns what the user should know before agreeing.
    """
    changes = Changes()
    _plan(fleet, changes, old, _route(fleet, old, name)[0])
    return changes.notes


def rename(fleet: Fleet, tank: Tank, name: str) -> list[str]:
    """Returns what the user should be told."""
    first, *rest = _route(fleet, tank, name)
    notes = _perform(fleet, tank.engine, tank.name, first)
    for last in rest:
        try:
            notes += _perform(fleet, tank.engine, first, last)
        except ClikaeError as error:
            raise CodedError(
                "rename_half_done", cause=error.cause, first=first, engine=tank.engine, last=last
            ) from None
    fleet = fleet.reloaded()
    return [*dict.fromkeys(notes), *_what_names_the_old(fleet, tank, renamed(fleet, tank, name))]


def _route(fleet: Fleet, old: Tank, name: str) -> list[str]:
    """The names to go through.

    Where a disk takes the old name and the new for one, there is a third in between.
    """
    names.check_name(name)
    if is_implicit(old):
        adopt = f"`clikae init {old.engine} {name} --from ~/{ENGINES[old.engine].default_home}`"
        raise CodedError("cannot_rename_default", old=old.key, adopt=adopt)
    if (
        name != old.name
        and names.namesake(fleet.store, renamed(fleet, old, name), fleet.tanks) == old
    ):
        return [f"{name}.renaming"[-MAX_NAME_LENGTH:].lstrip(".-"), name]
    return [name]


def _perform(fleet: Fleet, engine: str, old: str, new: str) -> list[str]:
    try:
        return perform(
            fleet,
            f"rename {engine} {old} {new}",
            lambda fleet, changes: _plan(fleet, changes, fleet.get(engine, old), new),
        )
    except LoginTooLongError as error:
        way_round: str = Message("sign_out_to_rename")
        if not ENGINES[engine].machine_wide:
            way_round += " " + Message("or_keep_its_name", engine=engine, old=old)
        raise with_next_step(error, way_round) from None


def _plan(fleet: Fleet, changes: Changes, old: Tank, name: str) -> None:
    new = renamed(fleet, old, name)
    engine = ENGINES[old.engine]
    other = names.namesake(fleet.store, new, fleet.tanks)
    taken = other.key if other else names.taken_as(fleet, new)
    if taken:
        raise CodedError("tank_name_taken", taken=taken)
    if engine.machine_wide:
        if (
            global_login.login_owner(fleet, engine) != global_login.active(fleet, engine)
            and keychain.reachable()
        ):
            raise CodedError("switch_incomplete", engine=engine.name)
        global_login.settle(fleet, changes, engine)
    if engine.machine_wide and fleet.pinned(engine) == old:
        global_login.require_stopped(fleet.store, engine)
        changes.link(global_login.link_of(engine), str(new.path))
    if old.in_store:
        in_use.require_free(fleet, old)
        keychain_logins.plan_move(changes, old, new)
        relocation.plan(fleet, changes, old, new)
        old_paths.plan_following(changes, old, new)
    related_state.rename_state(fleet, changes, old, new)
    aliases.drop(changes, new)  # an earlier tank's
    aliases.follow(changes, old, new)


def _what_names_the_old(fleet: Fleet, old: Tank, new: Tank) -> list[str]:
    """A note for each thing that the rename could not bring along."""
    engine = ENGINES[old.engine]
    if engine.strategy == "env-var":
        return [Message("rename_profile_too", engine=old.engine, name=old.name)]
    if not old.in_store or names.namesake(fleet.store, new, [old]):
        return []
    skipped: trees.Skipped = []
    start_up = {path: files.read_exactly(path) or "" for path in shellrc.start_up_files()}
    unrepaired = [tank for tank in fleet.tanks if is_implicit(tank)]
    notes: list[str] = [
        Message("still_names_old_folder", where=where)
        for where in path_references.of(fleet.context.cwd, old.path, start_up, unrepaired, skipped)
    ]
    notes += [Message("may_name_old_folder", cause=error.cause) for error in skipped]
    if engine.stored_results and (sessions := len(list(new.path.glob(engine.stored_results)))):
        notes.append(
            Message(
                "results_known_by_old_path",
                sessions=count(sessions, "session"),
                path=place(old.path),
                other_path=place(new.path),
            )
        )
    return notes
