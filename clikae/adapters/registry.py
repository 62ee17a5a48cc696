"""The table of engines."""

from __future__ import annotations

from clikae.adapters import agy, claude, codex, grok
from clikae.adapters.engine import Engine
from clikae.adapters.other_clis import TOOLS
from clikae.model.errors import unknown_name

_AI_ENGINES = (claude.ENGINE, codex.ENGINE, grok.ENGINE, agy.ENGINE)

USUAL = claude.ENGINE.name  # for the commands that may leave the engine out
ENGINES = {engine.name: engine for engine in sorted((*_AI_ENGINES, *TOOLS))}
SPELLINGS = ENGINES | {engine.folder: engine for engine in ENGINES.values()}


def engine_named(word: str) -> Engine:
    if word not in SPELLINGS:
        raise unknown_name("engine", word, SPELLINGS, "Run `clikae adapters` to list them.")
    return SPELLINGS[word]
