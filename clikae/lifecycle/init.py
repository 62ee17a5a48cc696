"""Making a tank."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.fleet.store import MAX_NAME_LENGTH, STORE_VERSION, Store, is_name
from clikae.launch.plan import require_launchable
from clikae.model.errors import ClikaeError
from clikae.model.tank import Tank
from clikae.system import files, shellrc
from clikae.system.handover import find_program


def check_name(name: str) -> None:
    if not is_name(name) or name.startswith("-") or len(name) > MAX_NAME_LENGTH:
        raise ClikaeError(
            f"'{name[:MAX_NAME_LENGTH]}' cannot be a tank's name",
            f"Use up to {MAX_NAME_LENGTH} letters, digits, '.', '_' and '-', not starting with '.' or '-'.",
        )


def create_tank(store: Store, engine: Engine, name: str, *, alias: bool = False) -> Tank:
    check_name(name)
    require_launchable(engine.name)
    tank = Tank(engine.name, name, store.profiles / engine.folder / name)
    with store.writing():
        if os.path.lexists(tank.path):
            raise ClikaeError(f"{tank.key} already exists", f"Start it with `clikae {engine.name} {name}`.")
        rc_text = _rc_with_alias(tank) if alias else None
        # A tank exists as soon as its folder does, so it is filled under a name that is no tank's.
        draft = tank.path.with_name(f".{name}.clikae-draft")
        shutil.rmtree(draft, ignore_errors=True)
        files.make_private_folder(draft)
        _seed(engine, draft)
        if not (store.root / "version").exists() or store.text("version").strip() == "1":
            files.write_text(store.root / "version", f"{STORE_VERSION}\n")
        if rc_text is not None:
            shellrc.save(rc_text)
        draft.rename(tank.path)
    return tank


def _seed(engine: Engine, folder: Path) -> None:
    if engine.file:
        (folder / engine.file).touch(0o600)
    for name in engine.linked_from_default:
        if (shared := Path.home() / (engine.default_home or "") / name).is_dir():
            (folder / name).symlink_to(shared)


def alias_name(tank: Tank) -> str:
    return f"{tank.engine}-{tank.name}"


def _rc_with_alias(tank: Tank) -> str:
    engine = ENGINES[tank.engine]
    line = shellrc.alias_line(alias_name(tank), engine.variables_for(tank), engine.name, engine.arguments_for(tank))
    return shellrc.with_block(f"{engine.folder}.{tank.name}", line)


def how_to_sign_in(tank: Tank) -> str:
    command = f"`clikae {tank.engine} {tank.name} -- {ENGINES[tank.engine].sign_in}`"
    if find_program(tank.engine):
        return f"Sign in with {command}."
    return f"{tank.engine} is not installed yet. Once it is, sign in with {command}."
