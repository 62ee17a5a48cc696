"""A tank's aliases: one managed block to a start-up file. The flags that a user put in one are kept."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.model.errors import ClikaeError
from clikae.model.phrases import place
from clikae.model.tank import Tank
from clikae.system import shellrc, shellwords
from clikae.system.changes import Changes
from clikae.system.shellalias import NAME, Alias, definitions
from clikae.system.shellrc import Block, is_fish
from clikae.system.shellwords import MARK, Word

_HOME = re.compile(rf"^~(?=/|$)|{MARK}(?:\$HOME|\$\{{HOME\}}|\{{\$HOME\}}){MARK}")

# An alias by one of these names would break the shell, or the alias itself.
_RESERVED = frozenset(
    """alias and begin builtin case cd clikae command do done elif else end env esac eval exec export fi for function
    if in not or return set source switch test then time until while""".split()
)


def default_name(tank: Tank) -> str:
    return f"{tank.engine}-{tank.name}"


def label_of(tank: Tank) -> str:
    return f"{ENGINES[tank.engine].folder}.{tank.name}"


def selection(command: str, engine: Engine, fish: bool) -> Word | None:
    """The one word by which a command points the engine at a tank. Its value is what it points at."""
    try:
        words = list(shellwords.words(command, fish))
    except ValueError:
        return None
    if engine.strategy == "flag":
        found = [word for flag, word in pairwise(words) if flag.value == engine.selector]
        return found[0] if len(found) == 1 else None
    found = [word for word in words if word.value.startswith(f"{engine.selector}=")]
    if len(found) != 1 or command.count(str(engine.selector)) != 1:
        return None
    return found[0]._replace(value=found[0].value.partition("=")[2])


def aimed(alias: Alias, tank: Tank, fish: bool) -> Alias:
    """The same alias, pointed at this tank."""
    engine = ENGINES[tank.engine]
    word, selector = selection(alias.command, engine, fish), _selector(tank, fish)
    if word and selector:
        return alias._replace(command=alias.command[: word.start] + selector + alias.command[word.end :])
    if starts(alias, tank, fish):
        return alias
    return alias._replace(command=_plain_command(tank, fish))


def starts(alias: Alias, tank: Tank, fish: bool) -> bool:
    engine = ENGINES[tank.engine]
    if not (wanted := [*engine.variables_for(tank).values(), *engine.arguments_for(tank)]):
        return alias.command.startswith(f"env -u {engine.variable} ")
    word = selection(alias.command, engine, fish)
    return word is not None and expanded(word.value) == wanted[-1]


def expanded(value: str) -> str:
    """With the home folder spelt out. Any other expansion stays marked."""
    return _HOME.sub(lambda _: os.environ.get("HOME") or str(Path.home()), value)


def _selector(tank: Tank, fish: bool) -> str:
    engine = ENGINES[tank.engine]
    if arguments := engine.arguments_for(tank):
        return shellwords.double_quote(arguments[-1], fish)
    return "".join(f"{name}={shellwords.double_quote(v, fish)}" for name, v in engine.variables_for(tank).items())


def _plain_command(tank: Tank, fish: bool) -> str:
    engine, selector = ENGINES[tank.engine], _selector(tank, fish)
    if engine.strategy == "flag":
        return f"{engine.name} {engine.selector} {selector}"
    return f"{'env ' * fish}{selector} {engine.name}" if selector else f"env -u {engine.variable} {engine.name}"


def alias_in(block: Block, fish: bool) -> tuple[Alias, int, int] | None:
    """A block's alias, and where it is in the body. Of one that no shell could read, only the name is known."""
    if found := next(definitions(block.body, fish), None):
        return found
    broken = re.search(rf"(?m)^[ \t]*alias[ \t]+({NAME}).*\n", block.body)
    return broken and (Alias(broken[1], ""), *broken.span())


def blocks_of(changes: Changes, tank: Tank) -> Iterator[tuple[Path, str, list[Block]]]:
    """Each file that has blocks of this tank's, with its text. The blocks come last first, ready to be replaced."""
    for path in shellrc.start_up_files():
        if f"clikae:{label_of(tank)} " in (text := changes.text(path) or ""):
            found = [one for one in shellrc.blocks(path, shellrc.checked(path, text)) if one.label == label_of(tank)]
            if found:
                yield path, text, found[::-1]


def _rewritten(text: str, block: Block, fish: bool, tank: Tank, name: str) -> str:
    alias, start, end = alias_in(block, fish) or (Alias(name, ""), 0, 0)
    body = block.body[:start] + aimed(alias._replace(name=name), tank, fish).line(fish) + block.body[end:]
    return text[: block.start] + shellrc.block(label_of(tank), body) + text[block.end :]


def _name_in(block: Block, fish: bool, tank: Tank) -> str:
    return found[0].name if (found := alias_in(block, fish)) else default_name(tank)


def put(changes: Changes, tank: Tank, name: str | None = None) -> tuple[str, Path]:
    """Give the tank an alias in the user's shell, or renew the one that it has. Returns its name and its file."""
    if ENGINES[tank.engine].machine_wide:
        raise ClikaeError(
            f"No variable points {tank.engine} at a tank, so it has no alias", f"Run `clikae {tank.key}`."
        )
    rc, renewed = shellrc.rc_file(), None
    if name is not None:
        _check_name(changes, tank, name)
    for path, text, found in blocks_of(changes, tank):
        if shellrc.go_together(path, rc):
            for block in found:
                renewed = name or _name_in(block, is_fish(path), tank), path
                text = _rewritten(text, block, is_fish(path), tank, renewed[0])
            changes.put(path, text, backup=True)
    if renewed:
        return renewed
    if where := _rival(changes, tank, name := name or default_name(tank), rc):
        changes.notes.append(f"You have another alias named {name}, at {where}. The later one wins.")
    append(changes, rc, tank, Alias(name, _plain_command(tank, is_fish(rc))))
    return name, rc


def append(changes: Changes, path: Path, tank: Tank, alias: Alias) -> None:
    text = shellrc.checked(path, changes.text(path))
    list(shellrc.blocks(path, text))  # after one that is never closed, ours would seem to be part of it
    changes.put(path, shellrc.appended(text, shellrc.block(label_of(tank), alias.line(is_fish(path)))), backup=True)


def _check_name(changes: Changes, tank: Tank, name: str) -> None:
    if not re.fullmatch(NAME, name, re.ASCII) or name in _RESERVED or name.strip(".") == "":
        cause = f"'{name[:80]}' cannot be an alias's name"
        raise ClikaeError(cause, "Use letters, digits, '.', '_' and '-', and no word of the shell's own.")
    if where := _rival(changes, tank, name, shellrc.rc_file()):
        raise ClikaeError(f"The name '{name}' is taken by the alias at {where}", "Choose another.")


def _rival(changes: Changes, tank: Tank, name: str, beside: Path) -> str | None:
    """Where something else has that name, in the shell that reads `beside`."""
    for path in shellrc.start_up_files():
        if name in (text := changes.text(path) or "") and shellrc.go_together(path, beside):
            own = [block for block in shellrc.blocks(path, text) if block.label == label_of(tank)]
            for alias, start, _ in definitions(text, is_fish(path)):
                if alias.name == name and not any(block.start <= start < block.end for block in own):
                    return f"{place(path)}:{shellrc.line_at(text, start)}"
    return None


def follow(changes: Changes, old: Tank, new: Tank) -> None:
    """A name that the user chose stays."""
    for path, text, found in blocks_of(changes, old):
        for block in found:
            name = _name_in(block, is_fish(path), old)
            if name == default_name(old) and (where := _rival(changes, old, default_name(new), path)):
                changes.notes.append(f"The alias is still {name}, because {where} has {default_name(new)}.")
            elif name == default_name(old):
                name = default_name(new)
            text = _rewritten(text, block, is_fish(path), new, name)
        changes.put(path, text, backup=True)


def drop(changes: Changes, tank: Tank) -> None:
    for path, text, found in blocks_of(changes, tank):
        for block in found:
            _, start, end = alias_in(block, is_fish(path)) or (None, 0, 0)
            text = shellrc.without(text, block, block.body[:start] + block.body[end:])
        changes.put(path, text, backup=True)
