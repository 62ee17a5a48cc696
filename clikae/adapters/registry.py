"""The table of engines."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from clikae.adapters import agy, claude, codex, grok, kimi, opencode
from clikae.adapters.engine import Engine
from clikae.adapters.other_clis import TOOLS
from clikae.text.errors import CodedError, with_guess
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.adapters.abilities.driver import DriverFactory


_AI_ENGINES = (claude.ENGINE, codex.ENGINE, grok.ENGINE, agy.ENGINE, opencode.ENGINE, kimi.ENGINE)

USUAL = claude.ENGINE.name  # for the commands that may leave the engine out
ENGINES = {engine.name: engine for engine in sorted((*_AI_ENGINES, *TOOLS))}
SPELLINGS = ENGINES | {engine.folder: engine for engine in ENGINES.values()}


def engine_named(word: str) -> Engine:
    if word not in SPELLINGS:
        error = CodedError("unknown_engine", word=word[:80])
        raise with_guess(error, word, SPELLINGS)
    return SPELLINGS[word]


def ai_engines() -> list[Engine]:
    return [engine for engine in ENGINES.values() if engine.is_ai]


def engines_that(is_able: Callable[[Engine], object]) -> str:
    """The AI engines that can do something, for an error to offer: "claude, codex or grok"."""
    *others, last = [engine.name for engine in ai_engines() if is_able(engine)]
    return Message("either", others=", ".join(others), last=last) if others else last


def drivers_of(engine: str) -> DriverFactory:
    """What starts the engine as an agent. It is an error if nothing can."""
    drivers = ENGINES[engine].drivers
    if drivers is None:
        able = engines_that(lambda other: other.drivers)
        raise CodedError("cannot_drive", engine=engine, able=able)
    return drivers


def can_be_agent(engine: str, permissions: str) -> bool:
    drivers = ENGINES[engine].drivers
    return drivers is not None and not (permissions == "read-only" and drivers.why_not_read_only)


def plain_engines() -> list[Engine]:
    """Those whose own command the shell integration sends through clikae."""
    return [engine for engine in ENGINES.values() if engine.has_plain_command]
