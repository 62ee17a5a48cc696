"""Making a tank of a folder, where it is."""

from __future__ import annotations

import os
from pathlib import Path

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.model.formatting import place
from clikae.model.tank import Tank
from clikae.store import settings
from clikae.store.context import Context
from clikae.store.fleet import Fleet
from clikae.system import files, keychain, log, paths
from clikae.system.changes import Changes
from clikae.tanks import aliases, keychain_logins, related_state
from clikae.text.errors import CodedError, UnreadableError


def adopted_tank(engine: Engine, name: str, spelling: str) -> Tank:
    return Tank(engine.name, name, Path(spelling), adopted_as=spelling)


def is_default_home(engine: Engine, folder: Path) -> bool:
    return engine.default_home is not None and paths.is_same(
        folder, Path.home() / engine.default_home
    )


def is_implicit(tank: Tank) -> bool:
    """Whether it is a default login that the user has not made a tank of."""
    return tank.is_default and tank.adopted_as is None


def owner_of(fleet: Fleet, engine: Engine, folder: Path) -> Tank | None:
    return next((tank for tank in fleet.of(engine.name) if paths.is_same(tank.path, folder)), None)


def tank_in(context: Context, engine: Engine, name: str, folder: str) -> Tank:
    """The tank for a folder that the user named.

    Its path is spelt in the way that is signed in, if any is.
    """
    if engine.strategy in ("env-var", "subcommand"):
        raise CodedError("cannot_adopt", engine=engine.name)
    path = context.absolute(folder)
    if not folder or not files.exists(path) or not path.is_dir():
        raise CodedError("adopt_needs_folder", folder=folder)
    choices = _ways_to_name(context, engine, name, path, os.path.expanduser(folder))
    if keychain_logins.items_named_by_spelling(choices[-1]):
        for tank in choices:
            if any(keychain.exists(item) for item in keychain_logins.items(tank)):
                return tank
    return next(filter(_may_be_signed_in, choices), choices[0])


def _ways_to_name(
    context: Context, engine: Engine, name: str, path: Path, typed: str
) -> list[Tank]:
    """Each way in which the engine may have been pointed at that folder. The likeliest is first."""
    spellings = [str(path)]
    if keychain_logins.items_named_by_spelling(adopted_tank(engine, name, str(path))):
        usual = [str(path), paths.as_on_disk(path)]
        spellings = [
            typed if os.path.isabs(typed) else str(path),
            *usual,
            *(f"{candidate}/" for candidate in usual),
        ]
    choices = [adopted_tank(engine, name, spelling) for spelling in dict.fromkeys(spellings)]
    if is_default_home(engine, path):  # with the variable unset, which to claude is another login
        choices.insert(0, adopted_tank(engine, name, str(path))._replace(is_default=True))
    exported = context.environment.get(engine.variable or "", "")
    if os.path.isabs(exported) and paths.is_same(exported, path):
        choices.insert(0, adopted_tank(engine, name, exported))
    return choices


def _may_be_signed_in(tank: Tank) -> bool:
    try:
        return not ENGINES[tank.engine].login.read(tank).missing
    except (
        UnreadableError
    ) as error:  # there is a login file of some kind, and `doctor` will name it
        log.swallowed(error)
        return True


def plan(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    owner = owner_of(fleet, ENGINES[tank.engine], tank.path)
    if owner and not is_implicit(owner):
        raise CodedError("already_a_tank", path=place(tank.path), owner=owner.key)
    if paths.is_inside(tank.path, fleet.store.root):
        raise CodedError("folder_inside_store", path=place(tank.path))
    if owner:
        aliases.release(changes, owner, tank)
    if owner and owner.key != tank.key:
        related_state.rename_state(fleet, changes, owner, tank)
    values = {"path": tank.adopted_as, "default_login": tank.is_default or None}
    path = fleet.settings.path
    changes.put(path, settings.with_values(changes.text(path), ("tanks", tank.key), **values))
