"""Which sessions are wanted, and the SQL that finds them in the index."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from clikae.model.plain_text import encodable
from clikae.model.tank import Tank
from clikae.store.context import Context
from clikae.system import paths, projects


class Filter(NamedTuple):
    """Which sessions a listing or a search wants."""

    terms: Sequence[str] = ()
    cwd: str | None = None
    engine: str | None = None
    tanks: Sequence[str] = ()  # keys
    since: float | None = None
    id_prefix: str = ""
    project: bool = False  # all of the project that `cwd` is in, with its worktrees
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


class Places:
    """The directory that is wanted, and with `project`, all the others of its project."""

    def __init__(self, context: Context, directory: str, *, project: bool) -> None:
        self._spellings = spellings(context, directory)
        self._checkout = projects.checkout_of(directory) if project else None

    def test(self) -> tuple[str, list[str]]:
        """The SQL that finds them, and its values. It may find more, which `holds` rules out."""
        exact = [place_of(spelling) for spelling in self._spellings]
        tops = self._checkout.all_tops() if self._checkout else []
        trees = [f"{place_of(str(top))}/" for top in tops]
        tests = ["place = ?"] * len(exact) + ["instr(place || '/', ?) = 1"] * len(trees)
        return f"({' OR '.join(tests)})", exact + trees

    def holds(self, recorded: str) -> bool:
        """Whether a directory that the SQL found is really one of them.

        It may differ in letter case, or be in another repository that lies inside this one.
        """
        if self._checkout:
            return self._checkout.may_hold(recorded)
        name = paths.composed(recorded).rstrip("/")
        return any(
            name == paths.composed(encodable(spelling)).rstrip("/")
            or paths.is_same(recorded, spelling)
            for spelling in self._spellings
        )


def condition(wanted: Filter, places: Places | None, replays: str) -> tuple[str, list[object]]:
    """A WHERE clause for the table of files, and its values.

    `replays` is the lab's folder.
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
    if places:
        tests.append(places.test())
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
