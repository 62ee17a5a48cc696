"""Turning the index's rows, one for each file, into sessions with their copies."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Self

from clikae.adapters.registry import ENGINES
from clikae.model.session import CLOCK_SLACK, Session
from clikae.model.tank import Tank
from clikae.sessions import database, filters, indexer, query
from clikae.sessions.compare_copies import ComparedCopies, Copy, CopyComparer
from clikae.sessions.filters import Filter
from clikae.store.fleet import Fleet

_COLUMNS = "key, tank, path, id, cwd, title, recap, branch, updated_at, size, changed_ns"
_FOR_EVER = 50 * 365 * 86400


class Rows:
    """One reading of the index's rows.

    Use it in a `with`, which saves what was learnt of the copies.
    """

    def __init__(self, index: sqlite3.Connection, fleet: Fleet) -> None:
        self._index = index
        self._comparer = CopyComparer(index, fleet)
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
        self._comparer.save()

    def matching(self, wanted: Filter) -> Iterator[Session]:
        """Newest first.

        Of a session's copies, those that match and are not held whole by another that does.
        """
        listed: set[int] = set()
        for copy, has_copies in self._found(wanted):
            if not has_copies:
                yield self._session(copy, None, self._snippet(copy, wanted.terms))
                continue
            compared = self._compared(copy)
            shown = self._to_show(copy, compared, wanted)
            if shown and shown.key not in listed:
                listed.add(shown.key)
                yield self._session(shown, compared, self._snippet(copy, wanted.terms))

    def labelled(self, wanted: Filter, label: str) -> Iterator[Session]:
        """The copies that match and that `@label` names. A tank may be written with its engine."""
        for copy, _ in self._found(wanted):
            compared = self._compared(copy)
            if label.removeprefix(f"{copy.tank.engine}/") in (copy.tank.name, compared.label(copy)):
                yield self._session(copy, compared, None)

    def in_file(self, path: str) -> Session | None:
        copies = self._copies("listed AND path = ?", [os.fsencode(path)])
        return self._session(copies[0], self._compared(copies[0]), None) if copies else None

    def _found(self, wanted: Filter) -> Iterator[tuple[Copy, bool]]:
        """Each file that matches, and whether any other has its id.

        Those dated in the future come last.
        """
        places = None
        if wanted.cwd is not None:
            places = filters.Places(self._context, wanted.cwd, project=wanted.project)
        condition, values = filters.condition(wanted, places, self._replays)
        is_here = cache(lambda cwd: places is None or places.holds(cwd))
        covered = {key for key, tank in self._tanks.items() if wanted.covers(tank)}
        latest = time.time() + CLOCK_SLACK
        for test in ("updated_at <= ?", "updated_at > ?"):
            # The rows come in order from an index, so that a search stops as soon as it has enough.
            self._cursor.execute(
                f"""SELECT {_COLUMNS},
                    EXISTS (SELECT 1 FROM files AS other WHERE other.id = files.id AND other.key
                        != files.key)
                FROM files WHERE {test} AND {condition} ORDER BY updated_at DESC, changed_ns
                    DESC""",
                [latest, *values],
            )
            for row in self._cursor:
                if row[1] in covered and is_here(row[4]):
                    yield self._copy(row), row[-1]

    def _to_show(self, copy: Copy, compared: ComparedCopies, wanted: Filter) -> Copy | None:
        """The copy to list for one that matched.

        None if a copy that holds all of it is to speak for it.
        """
        in_scope = [copy for copy in compared.copies if wanted.covers(copy.tank)]
        leaders = compared.leaders_among(in_scope)
        if any(leader.key == copy.key for leader in leaders):
            return copy
        if wanted.terms:
            matching = [
                candidate for candidate in in_scope if self._holds_terms(candidate, wanted.terms)
            ]
            if all(tank.key != copy.key for tank in compared.leaders_among(matching)):
                return None
            if self._snippet(copy, wanted.terms) != copy.title:
                # The words are in turns that were since rewound, so only this copy shows them.
                return copy
            # It is an old title.
            return next((leader for leader in leaders if compared.holds(leader, copy)), copy)
        if wanted.cwd is not None and not any(leader.cwd for leader in leaders):
            # agy keeps the directory apart, and may have lost it.
            return leaders[0]._replace(cwd=copy.cwd)
        return None

    def _holds_terms(self, copy: Copy, terms: Sequence[str]) -> bool:
        holds_all = " AND ".join(["instr(text, ?)"] * len(terms))
        values = [copy.key, *(term.encode() for term in terms)]
        return bool(
            self._index.execute(
                f"SELECT 1 FROM folded WHERE key = ? AND {holds_all}", values
            ).fetchone()
        )

    def _compared(self, copy: Copy) -> ComparedCopies:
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
        with database.decoding():
            return Copy(row[0], self._tanks[row[1]], os.fsdecode(row[2]), *row[3:11])

    def _snippet(self, copy: Copy, terms: Sequence[str]) -> str | None:
        if not terms:
            return None
        said = indexer.unpack_messages(indexer.packed_messages(self._index, copy.location))
        return query.snippet((text for _, text in said), terms) or copy.title

    def _session(self, copy: Copy, compared: ComparedCopies | None, snippet: str | None) -> Session:
        """`compared` may be None if there is no other copy."""
        tank = copy.tank
        changed_at = copy.changed_ns / 1e9
        lifetime = self._lifetime(copy.tank)
        expires_at = None if lifetime is None else changed_at + lifetime
        facts = (
            copy.cwd,
            copy.title,
            copy.recap,
            copy.branch,
            copy.updated_at,
            copy.size,
            changed_at,
        )
        session = Session(copy.id, tank, copy.location, *facts, (tank.key,), snippet, expires_at)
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
