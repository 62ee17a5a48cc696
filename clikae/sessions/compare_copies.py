"""Comparing the copies of one session: which contain another whole, and which to go on with.

Content decides, never a time: a clock can be wrong. Times only choose between copies that hold the
same.
"""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.model.fuel import WEEK
from clikae.model.session import believable
from clikae.model.tank import Tank
from clikae.sessions import database, steps
from clikae.sessions.copy import Copy
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import UnreadableError

if TYPE_CHECKING:
    from clikae.sessions.carry_times import CarryTimes


class _Findings(NamedTuple):
    """What reading the copies showed.

    A copy is named by its position among them. The index keeps this as JSON.
    """

    holds: list[list[int]]  # pairs, of which the first holds all of the second
    linked: list[list[int]]  # for each file that several tanks reach through a link, its copies
    # For each copy of such a file, when the file last named that tank as its user.
    named_at: list[float | None]


class ComparedCopies:
    """The copies of one session, compared. The leaders are those that no other copy contains."""

    def __init__(self, copies: Sequence[Copy], holds: set[tuple[int, int]]) -> None:
        """`copies` is in order of preference.

        `holds` has pairs of keys, of which the first holds all of the second.
        """
        self.copies = copies
        self._holds = holds
        self.leaders = self.leaders_among(copies)

    def leaders_among(self, copies: Sequence[Copy]) -> list[Copy]:
        """The fewest of these that hold all the rest.

        There are several only if they have diverged.
        """
        leaders: list[Copy] = []
        for copy in copies:
            if not any(self.holds(leader, copy) for leader in leaders):
                leaders = [*(leader for leader in leaders if not self.holds(copy, leader)), copy]
        return leaders

    def holds(self, copy: Copy, other: Copy) -> bool:
        return copy.key == other.key or (copy.key, other.key) in self._holds

    def diverged_from(self, copy: Copy) -> list[Copy]:
        return [
            leader
            for leader in self.leaders
            if not self.holds(leader, copy) and not self.holds(copy, leader)
        ]

    def label(self, copy: Copy) -> str:
        """What follows `ID@` to name this copy: its tank, with a number if the tank has several."""
        in_tank = sorted(other.location for other in self.copies if other.tank.key == copy.tank.key)
        return (
            copy.tank.name
            if len(in_tank) == 1
            else f"{copy.tank.name}+{in_tank.index(copy.location) + 1}"
        )


class CopyComparer:
    """Compares a session's copies. What took reading their files is cached in the index."""

    def __init__(self, index: sqlite3.Connection, fleet: Fleet) -> None:
        self._index = index
        self._fleet = fleet
        self._now = time.time()
        self._unsaved: list[tuple[str, str, str, str]] = []
        self._carries: CarryTimes | None = None

    def compared(self, copies: Sequence[Copy]) -> ComparedCopies:
        copies = sorted(copies, key=lambda copy: copy.location)
        if len(copies) == 1:
            return ComparedCopies(copies, set())
        findings = self._findings(copies)
        # A carry touches its copy, so of equal ones this puts first the tank that the session last
        # went to.
        ranks = [
            (believable(copy.updated_at, self._now), believable(copy.changed_ns / 1e9, self._now))
            for copy in copies
        ]
        claims = {}
        for group in findings.linked:
            for n in group:
                # A file that is growing may have been read twice.
                ranks[n] = max(ranks[m] for m in group)
                claims[n] = self._claim(copies[n], findings.named_at[n])
        order = sorted(
            range(len(copies)), key=lambda n: (ranks[n], claims.get(n, ())), reverse=True
        )
        holds = {(copies[first].key, copies[second].key) for first, second in findings.holds}
        return ComparedCopies([copies[n] for n in order], holds)

    def save(self) -> None:
        """Store what was learnt.

        Call it when no query is under way: SQLite refuses a write from a reader that has fallen
        behind.
        """
        if self._unsaved:
            with self._index:
                self._index.executemany(
                    "INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?)", self._unsaved
                )
            self._unsaved = []

    def _claim(self, copy: Copy, named_at: float | None) -> tuple[float, ...]:
        """How strong a tank's claim is to a shared file.

        Of tanks that share one file, the one with the highest claim is taken for the last to have
        used it.
        """
        from clikae.sessions.carry_times import CarryTimes

        self._carries = self._carries or CarryTimes(self._fleet.store)
        arrived_at = believable(self._carries.arrived_at(copy.tank, copy.id), self._now)
        latest = max(arrived_at, believable(named_at or 0, self._now))
        # With no evidence it may be a solo tank's work, which must not be moved as another's.
        is_its_folder = os.path.realpath(copy.location).startswith(
            os.path.join(os.path.realpath(copy.tank.path), "")
        )
        return latest, named_at is not None, arrived_at, copy.tank.solo, is_its_folder

    def _findings(self, copies: Sequence[Copy]) -> _Findings:
        session = (copies[0].id, copies[0].tank.engine)
        stamp = ascii([(copy.location, copy.size, copy.changed_ns) for copy in copies])
        query = "SELECT found FROM findings WHERE id = ? AND engine = ? AND stamp = ?"
        saved = self._index.execute(query, [*session, stamp]).fetchone()
        if saved:
            with database.decoding():
                return _Findings(*json.loads(saved[0]))
        said = [steps.of_file(self._index, copy.location).said for copy in copies]
        try:
            findings = _read(self._fleet, copies, said)
        except (OSError, UnreadableError) as error:
            log.swallowed(error)
            # Whatever opens that file will name the cause. Until it can be read, what was said in
            # it decides.
            pairs = [
                [n, m]
                for n in range(len(said))
                for m in range(len(said))
                if steps.begins(said[n], said[m])
            ]
            return _Findings(pairs, [], [])
        self._unsaved.append((*session, stamp, json.dumps(findings)))
        return findings


def _read(fleet: Fleet, copies: Sequence[Copy], said: Sequence[str]) -> _Findings:
    findings = _Findings([], [], [None] * len(copies))
    by_file: dict[Hashable, list[int]] = {}
    for position, copy in enumerate(copies):
        by_file.setdefault(_identity(copy), []).append(position)
    for group in by_file.values():
        if len(group) > 1:
            findings.linked.append(group)
            users, at = _last_users(fleet, [copies[n] for n in group])
            for n in group:
                findings.named_at[n] = at if copies[n].tank in users else None
    for n, m in combinations(range(len(copies)), 2):
        first_holds, second_holds = _compare(copies[n], copies[m], said[n], said[m])
        if first_holds:
            findings.holds.append([n, m])
        if second_holds:
            findings.holds.append([m, n])
    return findings


def _last_users(fleet: Fleet, linked: Sequence[Copy]) -> tuple[list[Tank], float]:
    """Of the tanks that share one file, those that may have used it last, and when."""
    from clikae.fuel.read import last_to_use

    tanks = [copy.tank for copy in linked]
    path = linked[0].location
    # `fuel` knows best, but it parses the whole file. That is worth it only for a session that
    # is still in use.
    if linked[0].changed_ns / 1e9 > time.time() - WEEK and (
        user := last_to_use(fleet, tanks, path)
    ):
        return [user], max(copy.updated_at for copy in linked)
    return ENGINES[tanks[0].engine].sessions.last_users(path, tanks)


def _compare(this: Copy, other: Copy, one_said: str, other_said: str) -> tuple[bool, bool]:
    """Whether this copy holds all of the other, and whether the other holds all of this one."""
    from clikae.adapters.copies import Relation

    if _identity(this) == _identity(other):
        return True, True
    by_words = steps.begins(one_said, other_said), steps.begins(other_said, one_said)
    # The usual case needs no reading: one copy has said all that the other has and more, and is the
    # larger.
    if by_words == (this.size > other.size, other.size > this.size) and this.size != other.size:
        return by_words
    relation = ENGINES[this.tank.engine].sessions.compare(this.location, other.location)
    if relation is Relation.DIVERGED:
        # A new title, or a record of an unknown kind, does not make another conversation.
        return by_words
    return relation is not Relation.AHEAD, relation in (Relation.SAME, Relation.AHEAD)


def _identity(copy: Copy) -> Hashable:
    return ENGINES[copy.tank.engine].sessions.storage.identity(copy.location)
