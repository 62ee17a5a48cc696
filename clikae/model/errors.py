"""The errors that a user is meant to read."""

from __future__ import annotations

import os
from collections.abc import Iterable


class ClikaeError(Exception):
    """Something that clikae could not do. Its text is one line: the cause, then the next step."""

    def __init__(self, cause: str, next_step: str, *, exit_code: int = 1) -> None:
        super().__init__(f"{cause}. {next_step}")
        self.cause = cause
        self.next_step = next_step
        self.exit_code = exit_code


class UnreadableError(ClikaeError):
    """A file exists but cannot be used. It is left as it is."""

    def __init__(self, path: os.PathLike[str] | str, why: str, next_step: str = "Repair it or move it away.") -> None:
        super().__init__(f"Cannot read {os.fspath(path)}: {why}", next_step)
        self.path = os.fspath(path)


class NoKeychainError(ClikaeError):
    """There is none at all, as on a server. One that is locked or frozen is another matter."""


def unknown_name(what: str, word: str, known: Iterable[str], otherwise: str) -> ClikaeError:
    """The error for a name that matches nothing, with a guess if it looks like a typo."""
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in known}
    guesses = get_close_matches(word.strip().lower(), spellings, n=1)
    next_step = f"Did you mean '{spellings[guesses[0]]}'?" if guesses else otherwise
    return ClikaeError(f"There is no {what} named '{word[:80]}'", next_step)


def explained(error: ClikaeError | OSError | MemoryError) -> ClikaeError:
    if isinstance(error, MemoryError):
        return ClikaeError("There is not enough memory", "Free some, or raise `ulimit -v`.")
    if isinstance(error, ClikaeError):
        return error
    where = f": {os.fsdecode(error.filename)}" if isinstance(error.filename, str | bytes | os.PathLike) else ""
    return ClikaeError(f"{error.strerror or error}{where}", "Put that right and try again.")
