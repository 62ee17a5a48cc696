"""Finding the accounts that a user set up by hand, in shell start-up files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.engine import Engine
from clikae.model.formatting import place
from clikae.system import shellrc
from clikae.system.shellalias import Definition, definitions
from clikae.system.shellwords import MARK, words
from clikae.tanks.aliases import expanded, selection
from clikae.text.message import Message

# These run the rest of a command here, as this user. After ssh, sudo or docker, the folder may be
# another machine's.
_LOCAL_WRAPPERS = frozenset(
    "builtin caffeinate command env exec export nice nocorrect noglob nohup time".split()
)


class FoundAlias(NamedTuple):
    """An alias that starts an engine on a folder of the user's own."""

    file: Path
    where: str
    definition: Definition
    folder: str  # as the engine is given it

    @property
    def name(self) -> str:
        return self.definition.alias.name


class SkippedAlias(NamedTuple):
    """An alias that `migrate` leaves alone, and why."""

    where: str
    why: str


def find(engine: Engine, path: Path, text: str) -> Iterator[FoundAlias | SkippedAlias]:
    """Every use of the engine's variable outside comments and managed blocks, understood or not."""
    if str(engine.variable) not in text.replace("\0", ""):
        return
    text = shellrc.checked(path, text)
    fish = shellrc.is_fish(path)
    managed = [range(block.start, block.end) for block in shellrc.blocks(path, text)]
    defined = {
        range(definition.start, definition.end): definition
        for definition in definitions(text, fish)
    }
    seen = set()
    for line in re.finditer(rf"(?m)^(?![\ufeff \t]*#).*?(\b{engine.variable}\b)", text):
        span = next(
            (span for span in (*managed, *defined) if line.start(1) in span), range(*line.span())
        )
        if span not in managed and span not in seen:
            seen.add(span)
            where = f"{place(path)}:{shellrc.line_at(text, span.start)}"
            yield _understood(engine, path, where, defined.get(span))


def _understood(
    engine: Engine, path: Path, where: str, definition: Definition | None
) -> FoundAlias | SkippedAlias:
    word = definition and selection(definition.alias.command, engine, shellrc.is_fish(path))
    runs = rf"""(?<![\w.-]){engine.name}(?![^\s"';&|)])"""
    if not definition or not word or not re.search(runs, definition.alias.command[word.end :]):
        return SkippedAlias(
            where, Message("not_plain_alias", variable=engine.variable, engine=engine.name)
        )
    program = _wrapper(definition.alias.command[: word.start], shellrc.is_fish(path))
    if program:
        return SkippedAlias(
            where, Message("folder_through_variable", variable=engine.variable, program=program)
        )
    folder = expanded(word.value)
    if MARK in folder or not os.path.isabs(folder):
        return SkippedAlias(where, Message("folder_not_fixed", folder=folder.replace(MARK, "")))
    return FoundAlias(path, where, definition, folder)


def _wrapper(before: str, fish: bool) -> str | None:
    """The program that is handed the variable as an argument, given the text before the
    variable.
    """
    command: list[str] = []
    for word in words(before, fish):
        command = [] if word.is_operator else [*command, word.value]
    for previous, value in pairwise(["", *command]):
        is_option = value.startswith("-") or previous in ("-u", "--unset", "-n")
        if not is_option and "=" not in value and os.path.basename(value) not in _LOCAL_WRAPPERS:
            return value.replace(MARK, "")
    return None
