"""Checking a set-up, without changing it."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.fuel.read import read_fuel, shared_folders
from clikae.launch.environment import overriding
from clikae.model.formatting import count, place
from clikae.model.fuel import Reading
from clikae.model.tank import Tank
from clikae.store.context import Context
from clikae.store.fleet import Fleet
from clikae.store.problems import problems_of
from clikae.store.store import STORE_VERSION
from clikae.system import files, keychain, log, shellrc, trash, trees
from clikae.tanks import (
    aliases,
    binding_checks,
    keychain_logins,
    obsolete_env,
    old_paths,
    path_references,
    shell_integration,
)
from clikae.tanks.create import how_to_sign_in
from clikae.tanks.finding import Finding
from clikae.text.errors import ClikaeError, UnreadableError, explained, parts_of
from clikae.text.message import Message

_VERSION_SECONDS = 10


def examine(context: Context) -> Iterator[tuple[str, Finding]]:
    """Each check's name, with what it found."""
    try:
        fleet = Fleet(context)
    except ClikaeError as error:
        subject = os.path.basename(error.path) if isinstance(error, UnreadableError) else ""
        yield "store", Finding(subject, error.cause, error.next_step)
        return
    with tempfile.TemporaryDirectory() as scratch:
        fleet.store.cache = Path(scratch)
        readings = read_fuel(fleet)
    checks: dict[str, Callable[[], Iterator[Finding]]] = {
        "store": lambda: _store(fleet),
        "engines": lambda: _engines(fleet),
        "logins": lambda: chain(map(partial(_login, fleet), readings), _shared_logins(fleet)),
        "twins": lambda: _twins(readings),
        "keys": lambda: _keys(fleet),
        "variables": lambda: _variables(fleet),
        "links": lambda: _links(fleet),
        "aliases": lambda: _aliases(fleet),
        "shell": lambda: _shell(fleet),
        "bindings": lambda: binding_checks.check(fleet.reloaded()),
        "keychain": lambda: _keychain(fleet),
        "tmux": lambda: _tmux(fleet),
        "trash": _trash,
        "log": _log,
    }
    for name, check in checks.items():
        try:
            for finding in list(check()) or [Finding("", Message("nothing_amiss"))]:
                yield name, finding
        except (ClikaeError, OSError) as error:
            yield name, Finding("", explained(error).cause, explained(error).next_step)


def _store(fleet: Fleet) -> Iterator[Finding]:
    store = fleet.store
    where = place(fleet.store.root)
    if store.version > STORE_VERSION:
        yield Finding(
            where, Message("format_is_newer", version=store.version), Message("upgrade_clikae")
        )
    elif files.exists(store.journal):
        yield Finding(where, Message("operation_pending"), Message("finish_operation"))
    else:
        yield Finding(where, count(len(fleet.tanks), "tank"))
    for problem in problems_of(fleet):
        yield Finding("", problem.cause, problem.next_step)


def _engines(fleet: Fleet) -> Iterator[Finding]:
    wanted = [engine for engine in ENGINES.values() if engine.is_ai or fleet.of(engine.name)]
    with ThreadPoolExecutor() as pool:
        yield from pool.map(lambda engine: _engine(fleet, engine), wanted)


def _engine(fleet: Fleet, engine: Engine) -> Finding:
    has_tanks = bool(fleet.of(engine.name))
    program = fleet.context.find_program(engine.name)
    if program is None:
        return Finding(
            engine.name,
            Message("program_not_installed"),
            Message("install_it") if has_tanks else None,
        )
    if (
        engine.oldest_safe
        and (version := _version(fleet, engine, program))
        and _is_older(version, engine.oldest_safe)
    ):
        detail = Message("version_unsafe", version=version, oldest_safe=engine.oldest_safe)
        return Finding(engine.name, detail, Message("upgrade_engine", engine=engine.name))
    if engine.tested is None:
        return Finding(
            engine.name, place(program) + (Message("only_stand_in_tested") if engine.is_ai else "")
        )
    version = _version(fleet, engine, program)
    if version is None:
        return Finding(
            engine.name, Message("no_version", path=place(program)), Message("reinstall_it")
        )
    if version == engine.tested:
        return Finding(engine.name, Message("version_tested", version=version))
    older = _is_older(version, engine.tested)
    remedy = Message("upgrade_engine", engine=engine.name) if older else Message("upgrade_if_wrong")
    return Finding(
        engine.name,
        Message("version_older", version=version, tested=engine.tested)
        if older
        else Message("version_newer", version=version, tested=engine.tested),
        remedy,
    )


def _is_older(version: str, other: str) -> bool:
    return [*map(int, version.split("."))] < [*map(int, other.split("."))]


def _version(fleet: Fleet, engine: Engine, program: str) -> str | None:
    with tempfile.TemporaryDirectory(
        ignore_cleanup_errors=True
    ) as home:  # even --version writes there
        names = [str(engine.variable)]
        if engine.shares_variable:  # its other folders are the user's usual ones
            names += ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"]
        environment = {**fleet.context.environment, **dict.fromkeys(names, home)}
        try:
            done = subprocess.run(
                [program, "--version"],
                input=b"",
                capture_output=True,
                env=environment,
                timeout=_VERSION_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            log.swallowed(error)
            return None
    found = re.search(rb"\d{1,9}\.\d{1,9}\.\d{1,9}", done.stdout)
    return found[0].decode() if found and not done.returncode else None


def _login(fleet: Fleet, reading: Reading) -> Finding:
    if reading.problems:
        cause, next_step = parts_of(reading.problems[0])
        return Finding(reading.tank.key, cause, next_step or Message("repair_or_move"))
    if reading.state == "signed_out":
        return Finding(
            reading.tank.key, Message("is_signed_out"), how_to_sign_in(fleet, reading.tank)
        )
    return Finding(reading.tank.key, reading.account.email or Message("seems_signed_in"))


def _shared_logins(fleet: Fleet) -> Iterator[Finding]:
    for tank in fleet.tanks:
        try:
            problem = ENGINES[tank.engine].why_logins_are_shared(tank)
        except UnreadableError as error:
            problem = error
        if problem:
            yield Finding(tank.key, problem.cause, problem.next_step)


def _twins(readings: list[Reading]) -> Iterator[Finding]:
    for keys in sorted(
        {tuple(sorted([reading.tank.key, *reading.twins])) for reading in readings if reading.twins}
    ):
        remedy = Message("use_another_account")
        yield Finding(", ".join(keys), Message("one_account"), remedy)


def _keys(fleet: Fleet) -> Iterator[Finding]:
    for engine in (engine for engine in ENGINES.values() if fleet.of(engine.name)):
        for name in overriding(engine, fleet.context.environment, ()):
            kept = name in fleet.settings.keep_env
            when = Message("in_every_launch") if kept else Message("under_an_alias")
            yield Finding(
                name,
                Message("variable_replaces_login", engine=engine.name, when=when),
                Message("unset_in_start_up"),
            )


def _variables(fleet: Fleet) -> Iterator[Finding]:
    for name, (why, instead) in obsolete_env.VARIABLES.items():
        if name in fleet.context.environment:
            yield Finding(
                name,
                Message("variable_has_no_effect", why=why),
                Message("use_instead", instead=instead) if instead else Message("unset_it"),
            )


def _links(fleet: Fleet) -> Iterator[Finding]:
    skipped: trees.Skipped = []
    for engine in ENGINES.values():
        tanks = trees.links(fleet.store.profiles / engine.folder, 0, skipped)
        yield from _broken(
            [*tanks, *([Path.home() / engine.default_home] if engine.default_home else [])]
        )
    for tank in fleet.tanks:
        try:
            yield from _folder(tank)
        except UnreadableError as error:
            skipped.append(error)
        # A link within the tank is the engine's own affair.
        links = trees.links(tank.path, path_references.LINK_DEPTH, skipped)
        yield from _broken(
            [link for link in links if not files.real(link).is_relative_to(files.real(tank.path))]
        )
    for link, target, sharers in shared_folders(fleet):
        names = ", ".join(tank.key for tank in sharers)
        detail = Message("folder_is_shared", path=place(target), names=names)
        yield Finding(place(link), detail, Message("give_own_folder"))
    yield from dict.fromkeys(Finding("", error.cause, error.next_step) for error in skipped)


def _folder(tank: Tank) -> Iterator[Finding]:
    if not files.exists(tank.path) or not os.path.isdir(tank.path):
        remedy = Message("bring_back_or_remove", engine=tank.engine, name=tank.name)
        yield Finding(tank.key, Message("folder_is_gone", path=place(tank.path)), remedy)
    for link in old_paths.recorded(tank):
        if os.path.islink(link) and not os.path.exists(link):
            mend = shlex.join(["ln", "-sfn", str(tank.path), str(link)])
            yield Finding(
                place(link),
                Message("old_path_broken", tank=tank.key),
                Message("run_command", command=mend),
            )


def _broken(paths: list[Path]) -> Iterator[Finding]:
    for path in paths:
        if path.is_symlink() and not os.path.exists(path):
            remedy = Message("bring_back_or_delete", path=shlex.quote(str(path)))
            yield Finding(
                place(path), Message("link_is_broken", path=place(os.readlink(path))), remedy
            )


def _aliases(fleet: Fleet) -> Iterator[Finding]:
    tanks = {aliases.label_of(tank): tank for tank in fleet.tanks}
    for path in shellrc.start_up_files():
        try:
            text = shellrc.checked(path, files.read_exactly(path))
            for block in shellrc.blocks(path, text):
                where = f"{place(path)}:{shellrc.line_at(text, block.start)}"
                if block.label == shell_integration.LABEL:
                    continue
                yield _alias(where, block, shellrc.is_fish(path), tanks.get(block.label))
        except ClikaeError as error:
            yield Finding(place(path), error.cause, error.next_step)


def _alias(where: str, block: shellrc.Block, fish: bool, tank: Tank | None) -> Finding:
    words = block.label.replace(".", " ", 1)
    if tank is None:
        return Finding(
            where,
            Message("alias_tank_gone", tank=words.replace(" ", "/")),
            Message("run_remove", tank=words),
        )
    found = aliases.alias_in(block, fish)
    name = found[0].name if found else aliases.default_name(tank)
    if found and aliases.starts(found[0], tank, fish):
        return Finding(where, f"{name} starts {tank.key}")
    named = "" if name == aliases.default_name(tank) else f" --name {name}"
    return Finding(
        where,
        Message("alias_is_wrong", name=name, tank=tank.key),
        Message("run_alias", tank=words, name_flag=named),
    )


def _shell(fleet: Fleet) -> Iterator[Finding]:
    if not shell_integration.is_set_up(fleet.store):
        yield Finding("", Message("no_integration"))
        return
    own = shell_integration.own_definitions(shellrc.shell_in_use())
    for engine, where in own.items():
        yield Finding(where, Message("own_definition_found", engine=engine))
    if not own:
        yield Finding("", Message("has_integration"))


def _keychain(fleet: Fleet) -> Iterator[Finding]:
    for tank in fleet.ai_tanks:
        items = keychain_logins.items(tank)
        found = [item for item in items if keychain.exists(item)]
        for item in found:
            yield Finding(tank.key, Message("has_keychain_item", item=item))
        if not found and (needed := [item for item in items if not item.optional]):
            yield Finding(
                tank.key, Message("no_keychain_item", needed=needed[0]), how_to_sign_in(fleet, tank)
            )


def _tmux(fleet: Fleet) -> Iterator[Finding]:
    program = fleet.context.find_program("tmux")
    if program:
        yield Finding("", place(program))
    else:
        remedy = Message("install_or_turn_off_tmux") if fleet.settings.tmux else None
        yield Finding("", Message("tmux_not_installed"), remedy)


def _trash() -> Iterator[Finding]:
    try:
        trash.check_usable()
        yield Finding("", "usable")
    except ClikaeError as error:
        yield Finding("", error.cause, Message("mend_trash"))


def _log() -> Iterator[Finding]:
    yield Finding(str(log.path()), Message("log_holds"))
