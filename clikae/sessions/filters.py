"""Which sessions are wanted, and the SQL that finds them in the index."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from clikae.model.plain_text import encodable
from clikae.model.tank import Tank
from clikae.sessions.query import Query, fold
from clikae.store.context import Context
from clikae.system import paths, projects

_MAX_WORDS_TESTED = 5  # of a phrase, before the whole text is searched for it
Test = tuple[str, Sequence[object]]  # a condition in SQL, and its values

_START_OF_AN_ID = r"[0-9a-f-]{6,}|[a-z]+_[0-9a-f]{6}[0-9a-z-]*"


class Filter(NamedTuple):
    """Which sessions a listing or a search wants."""

    query: Query = Query()
    cwd: str | None = None
    engine: str | None = None
    tanks: Sequence[str] = ()  # keys
    since: float | None = None
    id_prefix: str = ""
    project: bool = False  # all of the project that `cwd` is in, with its worktrees
    lab: bool = False  # replays and trials alone. Otherwise only an id or a directory finds them
    text_only: bool = False  # the terms are not looked for in commands and files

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


def condition(context: Context, wanted: Filter, places: Places | None, replays: str) -> Test:
    """A test of the table of files, for all but the terms and the `Labels`.

    `replays` is the lab's folder.
    """
    tests: list[Test] = [("listed AND updated_at >= ?", [wanted.since or 0])]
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
    for command in wanted.query.values_of("cmd"):
        tests.append(_in_table("actions", _holds("commands", fold(command))))
    for name in wanted.query.values_of("file"):
        spelt = [_holds("paths", pattern) for pattern in file_patterns(context, name)]
        tests.append(_in_table("actions", _joined("OR", spelt)))
    return _joined("AND", tests)


def in_text(terms: Sequence[str]) -> Test:
    """A test that the title, the prompts and the replies hold every term, or that the only term
    starts the id.
    """
    test = _in_table("folded", _joined("AND", [_text_holds(term) for term in terms]))
    if len(terms) == 1 and re.fullmatch(_START_OF_AN_ID, terms[0]):
        return _joined("OR", [("lower(id) GLOB ?", [terms[0] + "*"]), test])
    return test


def in_text_or_actions(terms: Sequence[str]) -> Test:
    """A test that the commands and files hold some of the terms, and the text holds the others."""
    done = [
        _in_table("actions", _joined("OR", [_holds("commands", term), _holds("names", term)]))
        for term in terms
    ]
    said = [_in_table("folded", _text_holds(term)) for term in terms]
    either = [_joined("OR", pair) for pair in zip(done, said, strict=True)]
    return _joined("AND", [_joined("OR", done), *either])


def file_patterns(context: Context, name: str) -> list[str]:
    """What `file:NAME` looks for in the index's paths. Each of those follows a line end, and has a
    slash at its end.
    """
    if not _is_a_path(name):
        return [f"/{fold(os.path.normpath(name))}/"]
    path = _absolute(context, name)
    return [f"\n{fold(spelling.rstrip('/'))}/" for spelling in {path, os.path.realpath(path)}]


class Labels:
    """The fields that are tested on a session's row: its branch, model, tank and project.

    A field that is given twice may have either value.
    """

    def __init__(self, context: Context, query: Query) -> None:
        self._context = context
        self._query = query
        self._is_of_project = cache(self._is_of_project_uncached)

    def admit(self, tank: Tank, cwd: str | None, branches: str, models: str) -> bool:
        tests: dict[str, Callable[[str], bool]] = {
            "branch": lambda value: _has_words(branches, value),
            "model": lambda value: fold(value) in models,
            "tank": lambda value: fold(value) in (fold(tank.name), fold(tank.key)),
            "project": lambda value: cwd is not None and self._is_of_project(cwd, value),
        }
        for field, test in tests.items():
            values = self._query.values_of(field)
            if values and not any(map(test, values)):
                return False
        return True

    def _is_of_project_uncached(self, cwd: str, value: str) -> bool:
        if _is_a_path(value):
            return projects.is_of_project(cwd, _absolute(self._context, value))
        project = projects.project_of(cwd)
        if "/" in value.strip("/"):
            return fold(project).endswith(f"/{fold(value.strip('/'))}")
        return _has_words(fold(os.path.basename(project)), value.strip("/"))


def _is_a_path(value: str) -> bool:
    """Whether it says where it starts from, unlike a name or a path's end."""
    return value.partition("/")[0] in ("", "~", ".", "..")


def _absolute(context: Context, path: str) -> str:
    return str(context.absolute(path.replace("\0", "")))


def _has_words(folded: str, words: str) -> bool:
    """So "tax" finds feature/tax-table, and "main" does not find maintenance."""
    return re.search(rf"(?<![^\W_]){re.escape(fold(words))}(?![^\W_])", folded) is not None


def _text_holds(term: str) -> Test:
    words = [word.decode() for word in term.encode().split()]
    tests = [_holds("words", word) for word in words[:_MAX_WORDS_TESTED]]
    return _joined("AND", tests if words == [term] else [*tests, _holds("text", term)])


def _holds(column: str, text: str) -> Test:
    return f"instr({column}, ?)", [text.encode()]


def _in_table(table: str, test: Test) -> Test:
    # In a WHERE, unlike in a result, SQLite stops at the first part that fails.
    return f"EXISTS (SELECT 1 FROM {table} WHERE {table}.key = files.key AND {test[0]})", test[1]


def _joined(word: str, tests: Sequence[Test]) -> Test:
    joined = f" {word} ".join(test for test, _ in tests)
    return f"({joined})", [value for _, values in tests for value in values]
