"""Turning hand-made accounts into tanks."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Literal, NamedTuple

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.fleet.operation import perform
from clikae.fleet.tanks import Fleet
from clikae.lifecycle import aliases, guard, handmade, init, mentions, relocation
from clikae.lifecycle.handmade import Handmade, Left
from clikae.model.errors import ClikaeError
from clikae.model.phrases import place
from clikae.model.tank import Tank
from clikae.system import files, shellrc
from clikae.system.changes import Changes
from clikae.system.shellwords import MARK

_OLD_MARKERS = re.compile(r"(?im)^[ \t]*#[ <>=-]*(end )?claude dual accounts( \(.*\))?[ <>=\r-]*$\n?")


class Arrival(NamedTuple):
    source: Tank  # the folder as it is now
    tank: Tank
    aliases: list[Handmade]  # one name, perhaps in several shells
    how: Literal["move", "adopt", "new"]
    why: str = ""  # it is adopted


class Survey(NamedTuple):
    arrivals: list[Arrival]
    left: list[Left]


def survey(fleet: Fleet, engine: Engine) -> Survey:
    if engine.strategy != "env-dir":
        how = "Make a tank with `clikae init`; --from adopts a folder."
        raise ClikaeError(f"{engine.name} has no variable that names a folder, so there is nothing to migrate", how)
    texts = {path: files.read_exactly(path) or "" for path in shellrc.start_up_files()}
    found = [one for path, text in texts.items() for one in handmade.find(engine, path, text)]
    understood = [one for one in found if isinstance(one, Handmade)]
    groups: dict[tuple[str, Path], list[Handmade]] = {}
    for one in understood:
        groups.setdefault((one.name, Path(one.folder)), []).append(one)
    neighbours = [*fleet.tanks, *(init.adopted_tank(engine, one.name, one.folder) for one in understood)]
    result = Survey([], [one for one in found if isinstance(one, Left)])
    for group in groups.values():
        source = init.adopted_tank(engine, _tank_name(engine, group[0]), group[0].folder)
        if why := _obstacle(fleet, source, result.arrivals):
            result.left.extend(Left(one.where, why) for one in group)
        elif source.path.is_dir() and (
            why := _why_in_place(fleet, source, _apart_from(engine, group, texts), neighbours)
        ):
            result.arrivals.append(Arrival(source, source, group, "adopt", why))
        else:
            tank = init.stored_tank(fleet.store, engine, source.name)
            result.arrivals.append(Arrival(source, tank, group, "move" if source.path.is_dir() else "new"))
    return result


def _tank_name(engine: Engine, alias: Handmade) -> str:
    name = Path(alias.folder).name.lstrip(".") if alias.name == engine.name else alias.name
    return re.sub(rf"^{engine.name}[-_](?=.)", "", name)


def _obstacle(fleet: Fleet, source: Tank, earlier: list[Arrival]) -> str | None:
    try:
        init.check_name(source.name)
    except ClikaeError as error:
        return error.cause
    real, owner = files.real(source.path), init.owner_of(fleet, ENGINES[source.engine], source.path)
    claimed = [arrival.tank for arrival in earlier if files.real(arrival.source.path) == real]
    if claimed or (owner and not init.is_implicit(owner)):
        return f"its folder is that of {(claimed or [owner or source])[0].key}"
    named = [tank for tank in (*fleet.tanks, *(arrival.tank for arrival in earlier)) if tank.key == source.key]
    if init.is_taken(fleet, source) or any(tank != owner for tank in named):
        return f"the name {source.key} is taken"
    if real.is_relative_to(files.real(fleet.store.root)):
        return "its folder is inside the store"
    if os.path.lexists(source.path) and not source.path.is_dir():
        return f"{place(source.path)} is not a folder"
    if not source.path.parent.exists() and not source.path.is_relative_to(Path.home()):
        return f"{place(source.path.parent)} is not there, and may be on a disk that is not mounted"
    return None


def _apart_from(engine: Engine, group: list[Handmade], texts: dict[Path, str]) -> dict[Path, str]:
    """The start-up files, less the words that will be rewritten. An alias's own flags may name the folder too."""
    texts = dict(texts)
    for one in reversed(group):
        text, ((_, command, *_), start, end) = texts[one.file], one.definition
        if word := aliases.selection(command, engine, shellrc.is_fish(one.file)):
            rest = (command[: word.start] + command[word.end :]).replace("\n", " ").replace(MARK, "")
            texts[one.file] = text[:start] + rest + "\n" * text.count("\n", start, end) + text[end:]
    return texts


def _why_in_place(fleet: Fleet, source: Tank, texts: dict[Path, str], neighbours: list[Tank]) -> str | None:
    real = files.real(source.path)
    if init.is_default_home(ENGINES[source.engine], source.path):
        return f"it is {source.engine}'s default home"
    if source.path.is_symlink() or os.path.ismount(source.path):
        return "it is a link" if source.path.is_symlink() else "it is a mount point"
    if repository := next((one for one in real.parents if one != Path.home() and (one / ".git").exists()), None):
        return f"it is in the repository {place(repository)}"
    folders = [Path.home() / engine.default_home for engine in ENGINES.values() if engine.default_home]
    for other in (fleet.store.root, *folders, *(tank.path for tank in neighbours)):
        if real in files.real(other).parents:
            return f"it holds {place(other)}"
        if files.real(other) in real.parents:
            return f"it is inside {place(other)}"
    return next((f"{where} also names it" for where in mentions.of(source.path, texts, neighbours)), None)


def has_keychain_login(arrival: Arrival) -> bool:
    """Whether moving the folder alone would sign it out. A keychain that does not answer may hold a login."""
    try:
        return arrival.how == "move" and any(relocation.login_moves(arrival.source, arrival.tank))
    except ClikaeError:
        return True


def plan(fleet: Fleet, changes: Changes, arrivals: list[Arrival], keep_login: bool) -> None:
    _replace_lines(changes, arrivals)
    for source, tank, _, how, _ in arrivals:
        if how == "new":
            init.plan_empty(fleet, changes, tank)
        elif how == "adopt":
            init.plan_adoption(fleet, changes, tank)
        else:
            guard.require_free(source)
            changes.first += relocation.login_moves(source, tank) if keep_login else []
            init.mark_version(fleet.store, changes)
            relocation.plan(fleet, changes, source, tank)


def _replace_lines(changes: Changes, arrivals: list[Arrival]) -> None:
    lines = [(one, arrival.tank) for arrival in arrivals for one in arrival.aliases]
    elsewhere, needed = [], {one.name for one, tank in lines if _must_stay_a_function(changes, one, tank)}
    for one, tank in sorted(lines, key=lambda line: -line[0].definition.start):
        text, fish, (alias, start, end) = changes.text(one.file) or "", shellrc.is_fish(one.file), one.definition
        alias = aliases.aimed(alias._replace(is_function=alias.is_function and one.name in needed), tank, fish)
        block = shellrc.block(aliases.label_of(tank), alias.line(fish))
        if fish and one.file.parent.name == "functions":  # fish loads such a file by name, which a rename changes
            block = ""
            elsewhere.append((one.file.parent.parent / "config.fish", tank, alias))
        changes.put(one.file, text[:start] + block + text[end:], backup=True)
    for path in {one.file for one, _ in lines}:
        changes.put(path, _OLD_MARKERS.sub("", changes.text(path) or "") or ("" if path.is_symlink() else None))
    for addition in elsewhere:
        aliases.append(changes, *addition)


def _must_stay_a_function(changes: Changes, one: Handmade, tank: Tank) -> bool:
    """An alias cannot be exported, or called by an earlier function. And it would expand an alias of the engine."""
    (_, start, end), own = one.definition, changes.text(one.file) or ""
    others = [changes.text(path) or "" for path in shellrc.start_up_files() if path != one.file]
    pattern = rf"(?m)^[^#\n]*?(?:(?<![\w./-]){re.escape(one.name)}(?![\w./-])|alias[ \t]+{tank.engine}=)"
    return any(re.search(pattern, text) for text in (own[:start] + own[end:], *others))


def migrate(engine: Engine, agreed: list[Arrival], keep_login: bool) -> list[str]:
    def plan_as_agreed(fleet: Fleet, changes: Changes) -> None:
        if survey(fleet, engine).arrivals != agreed:
            raise ClikaeError("Something has changed since the plan was shown", "Run the command again.")
        plan(fleet, changes, agreed, keep_login)

    return perform(f"migrate {engine.name}", plan_as_agreed)
