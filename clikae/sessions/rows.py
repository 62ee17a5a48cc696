"""Turning the index's rows, one for each file, into sessions with their copies."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Self

from clikae.adapters.registry import ENGINES
from clikae.model.session import CLOCK_SLACK, Session
from clikae.model.tank import Tank
from clikae.sessions import database, filters, hits, steps
from clikae.sessions.copy import Copy
from clikae.sessions.filters import Filter, Test
from clikae.sessions.hits import Hit
from clikae.sessions.marks import Marks
from clikae.sessions.query import Query, fold
from clikae.store.fleet import Fleet

if TYPE_CHECKING:
    from clikae.sessions.compare_copies import ComparedCopies, CopyComparer

_COLUMNS = """key, tank, path, id, cwd, title, recap, branch, updated_at, size, changed_ns,
    model, context_tokens"""
_FOR_EVER = 50 * 365 * 86400


class Rows:
    """One reading of the index's rows.

    Use it in a `with`, which saves what was learnt of the copies.
    """

    def __init__(self, index: sqlite3.Connection, fleet: Fleet, marks: Marks) -> None:
        self._index = index
        self._marks = marks
        self._fleet = fleet
        self._comparer: CopyComparer | None = None  # most listings have no copies to compare
        self._context = fleet.context
        self._tanks = {tank.key: tank for tank in fleet.ai_tanks}
        self._replays = os.path.realpath(fleet.store.replays)
        self._lifetime = cache(_lifetime)
        self._comparisons: dict[tuple[str, str], ComparedCopies] = {}
        self._cursor = index.cursor()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cursor.close()
        if self._comparer:
            self._comparer.save()

    def matching(self, wanted: Filter) -> Iterator[Session]:
        """Newest first, and those that match only by a command or a file after the others.

        Of a session's copies, those that match and are not held whole by another that does.
        """
        terms = wanted.query.terms
        tests = [filters.in_text(terms) if terms else ("1", [])]
        if terms and not wanted.text_only:
            tests.append(filters.in_text_or_actions(terms))
        seen: set[int] = set()
        listed: set[int] = set()
        for test in tests:
            is_found = partial(self._is_found, wanted, test)
            for copy, has_copies in self._found(wanted, test):
                if copy.key in seen:
                    continue
                seen.add(copy.key)
                compared = self._compared(copy) if has_copies else None
                shown = self._to_show(copy, compared, wanted, is_found) if compared else copy
                if shown and shown.key not in listed:
                    listed.add(shown.key)
                    yield self._session(shown, compared, self._hit(copy, wanted.query))

    def labelled(self, wanted: Filter, label: str) -> Iterator[Session]:
        """The copies that match and that `@label` names. A tank may be written with its engine."""
        for copy, _ in self._found(wanted, ("1", [])):
            compared = self._compared(copy)
            if label.removeprefix(f"{copy.tank.engine}/") in (copy.tank.name, compared.label(copy)):
                yield self._session(copy, compared, None)

    def in_file(self, path: str) -> Session | None:
        copies = self._copies("listed AND path = ?", [os.fsencode(path)])
        return self._session(copies[0], self._compared(copies[0]), None) if copies else None

    def _found(self, wanted: Filter, of_terms: Test) -> Iterator[tuple[Copy, bool]]:
        """Each file that matches, and whether any other has its id.

        Those dated in the future come last.
        """
        places = None
        if wanted.cwd is not None:
            places = filters.Places(self._context, wanted.cwd, project=wanted.project)
        condition, values = filters.condition(self._context, wanted, places, self._replays)
        is_here = cache(lambda cwd: places is None or places.holds(cwd))
        covered = {key for key, tank in self._tanks.items() if wanted.covers(tank)}
        labels = filters.Labels(self._context, wanted.query) if wanted.query.fields else None
        latest = time.time() + CLOCK_SLACK
        for when in ("updated_at <= ?", "updated_at > ?"):
            # The rows come in order from an index, so that a search stops as soon as it has enough.
            self._cursor.execute(
                f"""SELECT {_COLUMNS}, branches, models, EXISTS (
                    SELECT 1 FROM files AS other
                    WHERE other.id = files.id AND other.key != files.key)
                FROM files WHERE {when} AND {condition} AND {of_terms[0]}
                ORDER BY updated_at DESC, changed_ns DESC""",
                [latest, *values, *of_terms[1]],
            )
            for row in self._cursor:
                if row[1] in covered and is_here(row[4]):
                    *columns, branches, models, has_copies = row
                    copy = self._copy(columns)
                    if labels is None or labels.admit(copy.tank, copy.cwd, branches, models):
                        yield copy, has_copies

    def _is_found(self, wanted: Filter, of_terms: Test, copy: Copy) -> bool:
        """Whether one copy matches the query."""
        anywhere = Filter(wanted.query, id_prefix=copy.id)
        condition, values = filters.condition(self._context, anywhere, None, self._replays)
        query = (
            f"SELECT branches, models FROM files WHERE key = ? AND {condition} AND {of_terms[0]}"
        )
        row = self._index.execute(query, [copy.key, *values, *of_terms[1]]).fetchone()
        labels = filters.Labels(self._context, wanted.query)
        return row is not None and labels.admit(copy.tank, copy.cwd, *row)

    def _to_show(
        self, copy: Copy, compared: ComparedCopies, wanted: Filter, is_found: Callable[[Copy], bool]
    ) -> Copy | None:
        """The copy to list for one that matched.

        None if a copy that holds all of it is to speak for it.
        """
        in_scope = [copy for copy in compared.copies if wanted.covers(copy.tank)]
        leaders = compared.leaders_among(in_scope)
        if any(leader.key == copy.key for leader in leaders):
            return copy
        if not wanted.query.is_empty:
            matching = [candidate for candidate in in_scope if is_found(candidate)]
            if all(tank.key != copy.key for tank in compared.leaders_among(matching)):
                return None
            if self._hit(copy, wanted.query) != Hit(copy.title):
                # The words are in turns that were since rewound, so only this copy shows them.
                return copy
            # It is an old title.
            return next((leader for leader in leaders if compared.holds(leader, copy)), copy)
        if wanted.cwd is not None and not any(leader.cwd for leader in leaders):
            # agy keeps the directory apart, and may have lost it.
            return leaders[0]._replace(cwd=copy.cwd)
        return None

    def _compared(self, copy: Copy) -> ComparedCopies:
        from clikae.sessions.compare_copies import CopyComparer

        self._comparer = self._comparer or CopyComparer(self._index, self._fleet)
        session = (copy.tank.engine, copy.id)
        if session not in self._comparisons:
            same_id = self._copies("listed AND id = ?", [copy.id])
            others = [
                other
                for other in same_id
                if other.tank.engine == copy.tank.engine and other.location != copy.location
            ]
            self._comparisons[session] = self._comparer.compared([copy, *others])
        return self._comparisons[session]

    def _copies(self, condition: str, values: Sequence[object]) -> list[Copy]:
        rows = self._index.execute(f"SELECT {_COLUMNS} FROM files WHERE {condition}", values)
        return [self._copy(row) for row in rows if row[1] in self._tanks]

    def _copy(self, row: Sequence[Any]) -> Copy:
        key, tank, path, *rest = row
        with database.decoding():
            return Copy(key, self._tanks[tank], os.fsdecode(path), *rest)

    def _hit(self, copy: Copy, query: Query) -> Hit | None:
        """Where a copy matched. A file or a command that was asked for says most."""
        files = query.values_of("file")
        commands = query.values_of("cmd")
        if not (files or commands or query.terms):
            return None
        packed = steps.of_file(self._index, copy.location)
        if files:
            return hits.of_file(packed, copy.cwd, filters.file_patterns(self._context, files[0]))
        if commands:
            return hits.of_command(packed, copy.cwd, fold(commands[0]))
        found = hits.in_text(packed, query.terms)
        if found or all(term in fold(copy.title) for term in query.terms):
            return found or Hit(copy.title)
        return hits.in_actions(packed, copy.cwd, query.terms) or Hit(copy.title)

    def _session(self, copy: Copy, compared: ComparedCopies | None, hit: Hit | None) -> Session:
        """`compared` may be None if there is no other copy."""
        tank = copy.tank
        changed_at = copy.changed_ns / 1e9
        lifetime = self._lifetime(copy.tank)
        expires_at = None if lifetime is None else changed_at + lifetime
        mark = self._marks.get((tank.engine, copy.id))
        facts = (
            copy.cwd,
            copy.title,
            copy.recap,
            copy.branch,
            copy.updated_at,
            copy.size,
            changed_at,
        )
        session = Session(
            copy.id,
            tank,
            copy.location,
            *facts,
            (tank.key,),
            hit.snippet if hit else None,
            expires_at,
            model=copy.model,
            context_tokens=copy.context_tokens,
            pinned=mark is not None and mark.pinned,
            step=hit.step if hit else None,
            matched_in=hit.matched_in if hit else None,
        )
        if compared is None:
            return session
        id_opens_it = [leader.key for leader in compared.leaders] == [copy.key]
        return session._replace(
            copies=(tank.key, *sorted({copy.tank.key for copy in compared.copies} - {tank.key})),
            label=None if id_opens_it else compared.label(copy),
            diverged=tuple(
                f"{diverged.id}@{compared.label(diverged)}"
                for diverged in compared.diverged_from(copy)
            ),
        )


def _lifetime(tank: Tank) -> float | None:
    lifetime = ENGINES[tank.engine].sessions.lifetime(tank)
    return lifetime if lifetime is not None and lifetime < _FOR_EVER else None
