"""Finding the accounts that a user set up by hand, in shell start-up files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.engine import Engine
from clikae.lifecycle.aliases import expanded, selection
from clikae.model.phrases import place
from clikae.system import shellrc
from clikae.system.shellalias import Definition, definitions
from clikae.system.shellwords import MARK


class Handmade(NamedTuple):
    file: Path
    where: str
    definition: Definition
    folder: str  # as the engine is given it

    @property
    def name(self) -> str:
        return self.definition.alias.name


class Left(NamedTuple):
    where: str
    why: str


def find(engine: Engine, path: Path, text: str) -> Iterator[Handmade | Left]:
    """Every use of the engine's variable outside comments and managed blocks, understood or not."""
    if str(engine.variable) not in text.replace("\0", ""):
        return
    text, fish = shellrc.checked(path, text), shellrc.is_fish(path)
    managed = [range(block.start, block.end) for block in shellrc.blocks(path, text)]
    defined = {range(one.start, one.end): one for one in definitions(text, fish)}
    seen = set()
    for line in re.finditer(rf"(?m)^(?![\ufeff \t]*#).*?(\b{engine.variable}\b)", text):
        span = next((span for span in (*managed, *defined) if line.start(1) in span), range(*line.span()))
        if span not in managed and span not in seen:
            seen.add(span)
            where = f"{place(path)}:{shellrc.line_at(text, span.start)}"
            yield _understood(engine, path, where, defined.get(span))


def _understood(engine: Engine, path: Path, where: str, definition: Definition | None) -> Handmade | Left:
    word = definition and selection(definition.alias.command, engine, shellrc.is_fish(path))
    runs = rf"""(?<![\w.-]){engine.name}(?![^\s"';&|)])"""
    if not definition or not word or not re.search(runs, definition.alias.command[word.end :]):
        return Left(where, f"it is no plain alias or function that sets {engine.variable} and runs {engine.name}")
    folder = expanded(word.value)
    if MARK in folder or not os.path.isabs(folder):
        return Left(where, f"the folder '{folder.replace(MARK, '')}' depends on when or where it is run")
    return Handmade(path, where, definition, folder)
