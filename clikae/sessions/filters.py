"""Which sessions are wanted, and the SQL that finds them in the index."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from clikae.model.plain_text import encodable
from clikae.model.tank import Tank
from clikae.store.context import Context
from clikae.system import paths


class Filter(NamedTuple):
    """Which sessions a listing or a search wants."""

    terms: Sequence[str] = ()
    cwd: str | None = None
    engine: str | None = None
    tanks: Sequence[str] = ()  # keys
    since: float | None = None
    id_prefix: str = ""
    lab: bool = False  # replays and trials alone. Otherwise only an id or a directory finds them

    def covers(self, tank: Tank) -> bool:
        return self.engine in (None, tank.engine) and (not self.tanks or tank.key in self.tanks)


def place_of(directory: str) -> str:
    """The form in which the index looks a directory up.

    It is the same for all spellings that a Mac takes for one.
    """
    return paths.composed(encodable(directory)).casefold().rstrip("/")


def spellings(context: Context, directory: str) -> list[str]:
    """Engines record the resolved path, or the one that the shell showed."""
    found = {directory, os.path.realpath(directory)}
    shown = context.environment.get("PWD")
    if shown and paths.is_same(shown, directory):
        found.add(shown)
    return sorted(found)


def is_one_of(recorded: str, directories: Sequence[str]) -> bool:
    """Whether a recorded directory is one of these.

    Where letter case matters, `place_of` alone would match others.
    """
    name = paths.composed(recorded).rstrip("/")
    return any(
        name == paths.composed(encodable(directory)).rstrip("/")
        or paths.is_same(recorded, directory)
        for directory in directories
    )


def condition(wanted: Filter, directories: Sequence[str], replays: str) -> tuple[str, list[object]]:
    """A WHERE clause for the table of files, and its values.

    `directories` are the spellings of the wanted directory, and `replays` is the lab's folder.
    """
    tests: list[tuple[str, Sequence[object]]] = [
        ("listed AND updated_at >= ?", [wanted.since or 0])
    ]
    prefix = encodable(wanted.id_prefix)
    if prefix:
        tests.append(
            (
                "(id BETWEEN ? AND ? || x'f8' OR id BETWEEN ? AND ? || x'f8')",
                [prefix] * 2 + [prefix.lower()] * 2,
            )
        )
    if wanted.lab or not (prefix or wanted.cwd):
        tests.append(
            ("(instr(ifnull(place, ''), ?) = 1) = ?", [place_of(replays) + "/", wanted.lab])
        )
    if wanted.cwd is not None:
        places = [place_of(spelling) for spelling in directories]
        tests.append((f"place IN ({', '.join('?' * len(places))})", places))
    terms = wanted.terms
    if terms:
        holds_all = " AND ".join(["instr(text, ?)"] * len(terms))
        as_id = (
            terms[0] + "*" if len(terms) == 1 and re.fullmatch(r"[0-9a-f-]{6,}", terms[0]) else None
        )
        test = f"(id GLOB ? OR (SELECT {holds_all} FROM folded WHERE folded.key = files.key))"
        tests.append((test, [as_id, *(term.encode() for term in terms)]))
    return " AND ".join(test for test, _ in tests), [
        value for _, values in tests for value in values
    ]
