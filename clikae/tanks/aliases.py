"""A tank's aliases: one managed block to a start-up file.

The flags that a user put in one are kept.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.model.formatting import place
from clikae.model.tank import Tank
from clikae.system import platforms, shellrc, shellwords
from clikae.system.changes import Changes
from clikae.system.shellalias import NAME, Alias, definitions
from clikae.system.shellrc import Block, is_fish
from clikae.system.shellwords import MARK, Word
from clikae.tanks import powershell_aliases
from clikae.text.errors import CodedError
from clikae.text.message import Message

_HOME = re.compile(rf"^~(?=/|$)|{MARK}(?:\$HOME|\$\{{HOME\}}|\{{\$HOME\}}){MARK}")

# An alias by one of these names would break the shell, or the alias itself.
_RESERVED = frozenset(
    """alias and begin builtin case cd clikae command do done elif else end env esac
    eval exec export fi for function if in not or return set source switch test then
    time until while""".split()
)


def default_name(tank: Tank) -> str:
    return f"{tank.engine}-{tank.name}"


def usual_file() -> Path:
    """Where a new alias goes."""
    return shellrc.rc_file("pwsh" if shellrc.shell_in_use() == "pwsh" else None)


def label_of(tank: Tank) -> str:
    return f"{ENGINES[tank.engine].folder}.{tank.name}"


def selection(command: str, engine: Engine, fish: bool) -> Word | None:
    """The one word by which a command points the engine at a tank.

    Its value is what it points at.
    """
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


def aimed(alias: Alias, tank: Tank, fish: bool) -> Alias | None:
    """The same alias, pointed at this tank.

    None if there is no telling which of its words to change.
    """
    if starts(alias, tank, fish):
        return alias
    engine = ENGINES[tank.engine]
    word = selection(alias.command, engine, fish)
    selector = _selector(tank, fish)
    if not selector:
        return None
    if word and alias.is_function:
        return _aimed_function(alias, tank, fish)
    if word:
        return alias._replace(
            command=alias.command[: word.start] + selector + alias.command[word.end :], source=""
        )
    if not alias.is_function and alias.command.startswith(unset := f"env -u {engine.variable} "):
        return alias._replace(
            command=f"env {selector} {alias.command.removeprefix(unset)}", source=""
        )
    return None


def _aimed_function(function: Alias, tank: Tank, fish: bool) -> Alias | None:
    """Only the word that names the folder changes.

    Words are tried last first, because fish's description is first.
    """
    name = ENGINES[tank.engine].selector
    source = function.source
    selector = _selector(tank, fish)
    for before, word in reversed(list(pairwise(shellwords.words(source, fish)))):
        if word.value.startswith(f"{name}="):
            return function._replace(source=source[: word.start] + selector + source[word.end :])
        if before.value == name:  # fish's `set`, or a flag
            value = selector.removeprefix(f"{name}=")
            return function._replace(source=source[: word.start] + value + source[word.end :])
    return None


def starts(alias: Alias, tank: Tank, fish: bool) -> bool:
    engine = ENGINES[tank.engine]
    wanted = [*engine.variables_for(tank).values(), *engine.arguments_for(tank)]
    if not wanted:
        return alias.command.startswith(f"env -u {engine.variable} ")
    word = selection(alias.command, engine, fish)
    return word is not None and expanded(word.value) == wanted[-1]


def expanded(value: str) -> str:
    """With the home folder spelt out. Any other expansion stays marked."""
    return _HOME.sub(lambda _: platforms.home_as_spelt(), value)


def _selector(tank: Tank, fish: bool) -> str:
    engine = ENGINES[tank.engine]
    arguments = engine.arguments_for(tank)
    if arguments:
        return shellwords.double_quote(arguments[-1], fish)
    return "".join(
        f"{name}={shellwords.double_quote(v, fish)}"
        for name, v in engine.variables_for(tank).items()
    )


def _plain_command(tank: Tank, fish: bool) -> str:
    engine = ENGINES[tank.engine]
    selector = _selector(tank, fish)
    if engine.strategy == "flag":
        return f"{engine.name} {engine.selector} {selector}"
    if not selector:
        return f"env -u {engine.variable} {engine.name}"
    return f"env {selector} {engine.name}" if fish else f"{selector} {engine.name}"


def alias_in(block: Block, fish: bool) -> tuple[Alias, int, int] | None:
    """A block's alias, and where it is in the body.

    Of one that no shell could read, only the name is known.
    """
    found = next(definitions(block.body, fish), None)
    if found:
        return found
    broken = re.search(rf"(?m)^[ \t]*alias[ \t]+({NAME}).*\n", block.body)
    return broken and (Alias(broken[1], ""), *broken.span())


def blocks_of(changes: Changes, tank: Tank) -> Iterator[tuple[Path, str, list[Block]]]:
    """Each file that has blocks of this tank's, with its text.

    The blocks come last first, ready to be replaced.
    """
    for path in shellrc.start_up_files():
        if f"clikae:{label_of(tank)} " in (text := changes.text(path) or ""):
            found = [
                block
                for block in shellrc.blocks(path, shellrc.checked(path, text))
                if block.label == label_of(tank)
            ]
            if found:
                yield path, text, found[::-1]


def _with_body(text: str, block: Block, tank: Tank, body: str) -> str:
    return text[: block.start] + shellrc.block(label_of(tank), body) + text[block.end :]


def _renewed(
    changes: Changes, block: Block, fish: bool, tank: Tank, name: str
) -> tuple[Alias, str]:
    """The block's alias, made to start the tank under that name, and the block's body with it."""
    old, start, end = alias_in(block, fish) or (Alias(name, ""), 0, 0)
    alias = aimed(old.renamed(name), tank, fish)
    if alias is None:
        alias = Alias(name, _plain_command(tank, fish))
        if old.command:
            changes.notes.append(Message("alias_replaced", name=old.name, tank=tank.key))
    return alias, block.body[:start] + alias.text(fish) + block.body[end:]


def _name_in(block: Block, fish: bool, tank: Tank) -> str:
    found = alias_in(block, fish)
    return found[0].name if found else default_name(tank)


def put(changes: Changes, tank: Tank, name: str | None = None) -> tuple[str, Path]:
    """Give the tank an alias in the user's shell, or renew the one that it has.

    Returns its name and its file.
    """
    if ENGINES[tank.engine].machine_wide:
        raise CodedError("engine_has_no_alias", engine=tank.engine, tank=tank.key)
    if ENGINES[tank.engine].shares_variable:
        raise CodedError("alias_would_leak", variable=ENGINES[tank.engine].variable, tank=tank.key)
    if name is not None:
        _check_name(changes, tank, name)
    if shellrc.shell_in_use() == "pwsh":
        return powershell_aliases.put(changes, tank, label_of(tank), name, default_name(tank))
    rc = shellrc.rc_file()
    done = None
    unread = None
    for path, text, found in blocks_of(changes, tank):
        fish = is_fish(path)
        is_read = shellrc.reaches_the_users_shell(path)
        for block in found if is_read or shellrc.go_together(path, rc) else ():
            alias, body = _renewed(changes, block, fish, tank, name or _name_in(block, fish, tank))
            if is_read:
                text = _with_body(text, block, tank, body)
                done = (alias.name, path)
            else:
                unread = alias
        _put_renaming_the_file(
            changes, path, text, _name_in(found[0], fish, tank), name if is_read else None
        )
    if done:
        return done
    alias = unread or Alias(name or default_name(tank), _plain_command(tank, is_fish(rc)))
    where = _rival(changes, tank, alias.name, rc)
    if where:
        changes.notes.append(Message("alias_shadowed", name=alias.name, where=where))
    _append(changes, rc, tank, alias)
    return alias.name, rc


def _put_renaming_the_file(
    changes: Changes, path: Path, text: str, old_name: str, name: str | None
) -> None:
    """Save a file in which a function may have a new name.

    fish loads some functions by the name of their file.
    """
    if name in (None, old_name) or not shellrc.is_loaded_by_name(path, old_name):
        changes.put(path, text, backup=True)
        return
    new_path = path.with_name(f"{name}.fish")
    if changes.text(new_path):
        raise CodedError("alias_exists", path=place(new_path))
    changes.put(new_path, text)
    changes.put(path, "" if path.is_symlink() else None, backup=True)


def _append(changes: Changes, path: Path, tank: Tank, alias: Alias) -> None:
    text = shellrc.checked(path, changes.text(path))
    # This raises if a clikae block is never closed. Ours would seem to be part of that block.
    list(shellrc.blocks(path, text))
    changes.put(
        path,
        shellrc.appended(text, shellrc.block(label_of(tank), alias.text(is_fish(path)))),
        backup=True,
    )


def _check_name(changes: Changes, tank: Tank, name: str) -> None:
    if not re.fullmatch(NAME, name, re.ASCII) or name in _RESERVED or name.strip(".") == "":
        raise CodedError("bad_alias_name", name=name[:80])
    where = _rival(changes, tank, name, shellrc.rc_file())
    if where:
        raise CodedError("alias_name_taken", name=name, where=where)


def _rival(changes: Changes, tank: Tank, name: str, beside: Path) -> str | None:
    """Where something else has that name, in the shell that reads `beside`."""
    for path in shellrc.start_up_files():
        text = changes.text(path) or ""
        if name in text and shellrc.go_together(path, beside):
            own = [block for block in shellrc.blocks(path, text) if block.label == label_of(tank)]
            for alias, start, _ in definitions(text, is_fish(path)):
                if alias.name == name and not any(
                    block.start <= start < block.end for block in own
                ):
                    return f"{place(path)}:{shellrc.line_at(text, start)}"
    return None


def follow(changes: Changes, old: Tank, new: Tank) -> None:
    """Point a tank's aliases at its new name.

    Their flags, and any lines that the user added, stay.
    """
    old_folder = re.compile(
        rf"(?<=/profiles/{ENGINES[old.engine].folder}/){re.escape(old.name)}(?![\w.-])"
    )
    new_names = {default_name(old): default_name(new)}
    powershell_aliases.follow(changes, label_of(old), label_of(new), new, new_names)
    caller = _where_called(changes, old)
    for path, text, found in blocks_of(changes, old):
        fish = is_fish(path)
        renamed = None
        for block in found:
            body = old_folder.sub(new.name, block.body) if old.in_store else block.body
            alias, start, end = alias_in(block._replace(body=body), fish) or (
                Alias(default_name(old), ""),
                0,
                0,
            )
            if alias.name == default_name(old):
                where = caller or _rival(changes, old, default_name(new), path)
                if where:
                    why = (
                        Message("alias_in_use", where=where)
                        if caller
                        else f"{where} has {default_name(new)}"
                    )
                    changes.notes.append(Message("alias_not_renamed", name=alias.name, why=why))
                else:
                    renamed = default_name(new)
                    alias = alias.renamed(renamed)
            if not alias.command:  # no shell could read it
                alias = Alias(alias.name, _plain_command(new, fish))
            alias = aimed(alias, new, fish) or alias
            text = _with_body(text, block, new, body[:start] + alias.text(fish) + body[end:])
        _put_renaming_the_file(changes, path, text, default_name(old), renamed)


def _where_called(changes: Changes, tank: Tank) -> str | None:
    """The first line of a start-up file that uses the tank's usual alias, apart from the lines that
    define it.
    """
    name = default_name(tank)
    use = re.compile(rf"(?m)^[^#\n]*?(?<![\w./-])({re.escape(name)})(?![\w./-])")
    for path in shellrc.start_up_files():
        text = changes.text(path) or ""
        if name in text:
            own = [
                range(definition.start, definition.end)
                for definition in definitions(text, is_fish(path))
                if definition.alias.name == name
            ]
            for found in use.finditer(text):
                if not any(found.start(1) in span for span in own):
                    return f"{place(path)}:{shellrc.line_at(text, found.start(1))}"
    return None


def release(changes: Changes, default: Tank, adopted: Tank) -> None:
    """When a default login's folder is adopted, its aliases lose their markers and become the
    user's own lines.
    """
    for path, text, found in blocks_of(changes, default):
        for block in found:
            defined = alias_in(block, is_fish(path))
            if default.key != adopted.key or not (
                defined and starts(defined[0], adopted, is_fish(path))
            ):
                text = text[: block.start] + block.body + text[block.end :]
        changes.put(path, text, backup=True)


def drop(changes: Changes, tank: Tank) -> None:
    powershell_aliases.drop(changes, label_of(tank))
    for path, text, found in blocks_of(changes, tank):
        for block in found:
            _, start, end = alias_in(block, is_fish(path)) or (None, 0, 0)
            text = shellrc.without(text, block, block.body[:start] + block.body[end:])
        changes.put(path, text, backup=True)
