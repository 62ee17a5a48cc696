"""Turning hand-made accounts into tanks."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Literal, NamedTuple

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.model.formatting import place
from clikae.model.keychain import LoginTooLongError
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.store.transaction import perform
from clikae.system import files, log, paths, shellrc, trees
from clikae.system.changes import Changes
from clikae.system.shellwords import MARK
from clikae.tanks import (
    adoption,
    alias_discovery,
    aliases,
    create,
    in_use,
    keychain_logins,
    names,
    old_paths,
    path_references,
    relocation,
)
from clikae.tanks.alias_discovery import FoundAlias, SkippedAlias
from clikae.text.errors import ClikaeError, CodedError, with_next_step
from clikae.text.message import Message

_OLD_MARKERS = re.compile(
    r"(?im)^[ \t]*#[ <>=-]*(end )?claude dual accounts( \(.*\))?[ <>=\r-]*$\n?"
)


class PlannedTank(NamedTuple):
    """A tank that `migrate` would make, and how."""

    source: Tank  # the folder as it is now
    tank: Tank
    aliases: list[FoundAlias]  # one name, perhaps in several shells
    how: Literal["move", "adopt", "new"]
    why: str = ""  # why the folder is adopted in place and not moved


class Survey(NamedTuple):
    """What `migrate` found: the tanks that it would make, and the aliases that it leaves."""

    planned_tanks: list[PlannedTank]
    left: list[SkippedAlias]


def survey(fleet: Fleet, engine: Engine, keep_login: bool) -> Survey:
    if engine.strategy != "env-dir":
        raise CodedError("cannot_migrate_engine", engine=engine.name)
    if engine.shares_variable:
        raise CodedError("cannot_migrate_shared", engine=engine.name, variable=engine.variable)
    texts = {path: files.read_exactly(path) or "" for path in shellrc.start_up_files()}
    found = [
        alias for path, text in texts.items() for alias in alias_discovery.find(engine, path, text)
    ]
    understood = [alias for alias in found if isinstance(alias, FoundAlias)]
    groups: dict[tuple[str, Path], list[FoundAlias]] = {}
    for alias in understood:
        groups.setdefault((alias.name, Path(alias.folder)), []).append(alias)
    neighbours = [
        *fleet.tanks,
        *(adoption.adopted_tank(engine, alias.name, alias.folder) for alias in understood),
    ]
    result = Survey([], [alias for alias in found if isinstance(alias, SkippedAlias)])
    for group in groups.values():
        source = adoption.adopted_tank(engine, _tank_name(engine, group[0]), group[0].folder)
        tank = create.stored_tank(fleet.store, engine, source.name)
        why = _obstacle(fleet, source, result.planned_tanks)
        if why:
            result.left.extend(SkippedAlias(alias.where, why) for alias in group)
        elif not source.path.is_dir():
            result.planned_tanks.append(PlannedTank(source, tank, group, "new"))
        elif why := (
            _why_unmovable(fleet, source, neighbours)
            or _why_a_link_will_not_do(source, tank, keep_login)
            or _why_named_elsewhere(fleet, source, _apart_from(engine, group, texts), neighbours)
        ):
            result.planned_tanks.append(PlannedTank(source, source, group, "adopt", why))
        else:
            result.planned_tanks.append(PlannedTank(source, tank, group, "move"))
    return result


def _tank_name(engine: Engine, alias: FoundAlias) -> str:
    name = Path(alias.folder).name.lstrip(".") if alias.name == engine.name else alias.name
    return re.sub(rf"^{engine.name}[-_](?=.)", "", name)


def _obstacle(fleet: Fleet, source: Tank, earlier: list[PlannedTank]) -> str | None:
    try:
        names.check_name(source.name)
        is_there = files.exists(source.path)
    except ClikaeError as error:
        return error.cause
    engine = ENGINES[source.engine]
    owner = adoption.owner_of(fleet, engine, source.path)
    claimed = [
        planned_tank.tank
        for planned_tank in earlier
        if paths.is_same(planned_tank.source.path, source.path)
    ]
    if claimed or (owner and not adoption.is_implicit(owner)):
        return Message("folder_of_another", tank=(claimed or [owner or source])[0].key)
    others = [
        tank
        for tank in (*fleet.tanks, *(planned_tank.tank for planned_tank in earlier))
        if tank != owner
    ]
    rival = names.namesake(fleet.store, source, others)
    taken = rival.key if rival else names.taken_as(fleet, source)
    if taken:
        return Message("name_is_taken", taken=taken)
    if paths.is_inside(source.path, fleet.store.root):
        return Message("is_inside_store")
    if is_there and not os.path.isdir(source.path):
        return Message("is_not_a_folder", path=place(source.path))
    if not is_there and adoption.is_default_home(engine, source.path):
        return Message("default_home_missing", engine=engine.name)
    if not source.path.parent.exists() and not source.path.is_relative_to(Path.home()):
        return Message("may_be_unmounted", path=place(source.path.parent))
    dangling = next(
        (parent for parent in source.path.parents if parent.is_symlink() and not parent.exists()),
        None,
    )
    if dangling:
        return Message("leads_nowhere", path=place(dangling))
    return None


def _apart_from(engine: Engine, group: list[FoundAlias], texts: dict[Path, str]) -> dict[Path, str]:
    """The start-up files, less the words that will be rewritten.

    An alias's own flags may name the folder too.
    """
    texts = dict(texts)
    for alias in reversed(group):
        text = texts[alias.file]
        ((_, command, *_), start, end) = alias.definition
        word = aliases.selection(command, engine, shellrc.is_fish(alias.file))
        if word:
            rest = (
                (command[: word.start] + command[word.end :]).replace("\n", " ").replace(MARK, "")
            )
            texts[alias.file] = (
                text[:start] + rest + "\n" * text.count("\n", start, end) + text[end:]
            )
    return texts


def _why_unmovable(fleet: Fleet, source: Tank, neighbours: list[Tank]) -> str | None:
    real = files.real(source.path)
    if adoption.is_default_home(ENGINES[source.engine], source.path):
        return Message("is_default_home", engine=source.engine)
    if source.path.is_symlink() or os.path.ismount(source.path):
        return Message("is_a_link") if source.path.is_symlink() else Message("is_mount_point")
    repository = next(
        (parent for parent in real.parents if parent != Path.home() and (parent / ".git").exists()),
        None,
    )
    if repository:
        return Message("is_in_repository", path=place(repository))
    folders = [
        Path.home() / engine.default_home for engine in ENGINES.values() if engine.default_home
    ]
    for other in (fleet.store.root, *folders, *(tank.path for tank in neighbours)):
        if paths.is_same(other, real):
            continue
        if paths.is_inside(other, real):
            return Message("holds_another", path=place(other))
        if paths.is_inside(real, other):
            return Message("is_inside_another", path=place(other))
    return None


def _why_a_link_will_not_do(source: Tank, tank: Tank, keep_login: bool) -> str | None:
    """Why something that still names the old path would stop working, even with a link there."""
    if ENGINES[source.engine].refuses_linked_home:
        return Message("link_would_not_do", engine=source.engine)
    if keychain_logins.items_named_by_spelling(source):
        return Message("login_keyed_on_path")
    if not keep_login and has_keychain_login(source, tank):
        return Message("login_needs_keep_login")
    return None


def _why_named_elsewhere(
    fleet: Fleet, source: Tank, texts: dict[Path, str], neighbours: list[Tank]
) -> str | None:
    skipped: trees.Skipped = []
    where = next(
        path_references.of(fleet.context.cwd, source.path, texts, neighbours, skipped), None
    )
    if where:
        return Message("also_named_by", where=where)
    return Message("may_be_named_by", path=place(skipped[0].path)) if skipped else None


def has_keychain_login(source: Tank, tank: Tank) -> bool:
    """Whether moving the folder alone would sign it out.

    A keychain that does not answer may hold a login.
    """
    try:
        return bool(keychain_logins.moves(source, tank))
    except ClikaeError as error:
        log.swallowed(error)
        return True


def plan(fleet: Fleet, changes: Changes, planned_tanks: list[PlannedTank]) -> None:
    _replace_lines(changes, planned_tanks)
    for source, tank, _, how, _ in planned_tanks:
        if how == "new":
            create.plan_empty(fleet, changes, tank)
        elif how == "adopt":
            create.plan_adoption(fleet, changes, tank)
        else:
            in_use.require_free(fleet, source)
            keychain_logins.plan_move(changes, source, tank)
            create.mark_version(fleet.store, changes)
            relocation.plan(fleet, changes, source, tank)
            old_paths.plan_leaving(changes, source, tank)


def _replace_lines(changes: Changes, planned_tanks: list[PlannedTank]) -> None:
    """Each definition gets its markers, where it stands.

    The last goes first, so that the others' offsets hold.
    """
    lines = [
        (alias, planned_tank.tank)
        for planned_tank in planned_tanks
        for alias in planned_tank.aliases
    ]
    for found, tank in sorted(lines, key=lambda line: -line[0].definition.start):
        text = changes.text(found.file) or ""
        fish = shellrc.is_fish(found.file)
        alias, start, end = found.definition
        if tank.in_store:  # if it cannot be rewritten, the link at the old path keeps it working
            alias = aliases.aimed(alias, tank, fish) or alias
        block = shellrc.block(aliases.label_of(tank), alias.text(fish))
        changes.put(found.file, text[:start] + block + text[end:], backup=True)
    for path in {alias.file for alias, _ in lines}:
        changes.put(path, _OLD_MARKERS.sub("", changes.text(path) or ""))


def migrate(fleet: Fleet, engine: Engine, agreed: list[PlannedTank], keep_login: bool) -> list[str]:
    def plan_as_agreed(fleet: Fleet, changes: Changes) -> None:
        if survey(fleet, engine, keep_login).planned_tanks != agreed:
            raise CodedError("plan_out_of_date")
        plan(fleet, changes, agreed)

    try:
        return perform(fleet, f"migrate {engine.name}", plan_as_agreed)
    except LoginTooLongError as error:
        raise with_next_step(error, Message("leave_out_keep_login")) from None
