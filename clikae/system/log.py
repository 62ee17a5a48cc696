"""The log: what clikae decided at each limit, and each error that it went on from.

A line holds a fixed phrase and facts such as tanks, session ids and paths. It never holds an
error's own text, since that can quote a token or a conversation.
"""

from __future__ import annotations

import os
import sys
import time
from pathlib import Path
from types import FrameType, TracebackType

from clikae.system import platforms
from clikae.text.errors import ClikaeError

_REPEAT_SECONDS = 600  # a poller meets the same error many times a second
_last_logged: dict[tuple[object, ...], float] = {}


def path() -> Path:
    return platforms.state_folder() / "clikae.log"


def info(event: str, **facts: object) -> None:
    """Record a decision. The facts must hold no conversation text and no token."""
    _write("INFO", event, facts)


def swallowed(error: BaseException) -> None:
    """Record an error that the caller goes on from."""
    _record_swallowed(error, sys._getframe(1))


class ignoring:
    """Like `contextlib.suppress`, but the error is recorded in the log."""

    def __init__(self, *kinds: type[BaseException]) -> None:
        self._kinds = kinds

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> bool:
        if not isinstance(error, self._kinds):
            return False
        _record_swallowed(error, sys._getframe(1))
        return True


def describe(error: BaseException) -> dict[str, object]:
    """The facts about an error that are safe to record."""
    facts: dict[str, object] = {"error": type(error).__name__}
    if isinstance(error, ClikaeError):
        facts = {"error": error.code, "path": getattr(error, "path", None)}
    elif isinstance(error, OSError):
        facts |= {"reason": error.errno and os.strerror(error.errno), "path": error.filename}
    return facts


def _record_swallowed(error: BaseException, frame: FrameType) -> None:
    place = f"{frame.f_globals['__name__']}.{frame.f_code.co_name}"
    facts = {"at": place, **describe(error)}
    key = tuple(facts.values())
    now = time.monotonic()
    if key not in _last_logged or now > _last_logged[key] + _REPEAT_SECONDS:
        _last_logged[key] = now
        _write("WARNING", "went on after an error", facts)


def _write(level: str, event: str, facts: dict[str, object]) -> None:
    from clikae.system import log_file  # `logging` is too slow an import for every launch

    log_file.write(path(), level, event, facts)
