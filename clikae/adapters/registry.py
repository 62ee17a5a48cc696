"""The table of engines."""

from __future__ import annotations

from clikae.adapters import agy, claude, codex, grok
from clikae.adapters.engine import Engine
from clikae.adapters.other_clis import TOOLS
from clikae.text.errors import CodedError, with_guess

_AI_ENGINES = (claude.ENGINE, codex.ENGINE, grok.ENGINE, agy.ENGINE)

USUAL = claude.ENGINE.name  # for the commands that may leave the engine out
ENGINES = {engine.name: engine for engine in sorted((*_AI_ENGINES, *TOOLS))}
SPELLINGS = ENGINES | {engine.folder: engine for engine in ENGINES.values()}


def engine_named(word: str) -> Engine:
    if word not in SPELLINGS:
        error = CodedError("unknown_engine", word=word[:80])
        raise with_guess(error, word, SPELLINGS)
    return SPELLINGS[word]
