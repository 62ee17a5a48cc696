"""Working out which tank paid for a response that was found in some tank's session.

Carries, forks and branches copy responses, so one may be found in several places. Each finding
makes a claim, and the history keeps the claim with the highest rank.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from typing import NamedTuple

from clikae.fuel import inherited_records
from clikae.fuel.inherited_records import Arrival
from clikae.model.json_access import Record, number_at, text_at
from clikae.store import origins
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.system import files
from clikae.usage.batch import Batch, Figures, Kind

# Evidence for a claim raises its rank, and a sign that it is of a copy lowers it. The sizes are
# such that no sum of lesser signs outweighs a greater one.
_CARRY_IS_RECORDED = 1
_ACCOUNT_IS_NAMED = 2
_IS_IN_A_BRANCH = -4  # for each time that the session was branched
_IS_MARKED_AS_A_COPY = -1000
_HAS_NO_PAYER = -10_000
_MAX_BRANCHINGS = 100


class Claim(NamedTuple):
    """The key of the tank that paid, if it can be told, and how good the evidence is."""

    tank: str | None
    rank: int


class _Lineage(NamedTuple):
    """How a session's records may have come to where they are."""

    branchings: int
    carries: list[Arrival]  # the latest first


class Payers:
    """The evidence of who paid: the tanks' accounts, the carries and the branches."""

    def __init__(self, fleet: Fleet) -> None:
        self._store = fleet.store
        self._tanks = {tank.key: tank for tank in fleet.ai_tanks}
        self._carries = _carries_by_session(fleet)
        self.has_branches = bool(files.entries_or_empty(origins.folder_of(fleet.store)))
        self._organisation = cache(lambda key: account_of(self._tanks[key]).organisation)
        self._lineage = cache(self._find_lineage)

    def claims(self, batch: Batch, kind: Kind) -> Iterable[tuple[Claim, Iterable[Figures]]]:
        """A batch's responses of one kind, grouped by who paid for them."""
        responses = batch.responses[kind]
        if not self._lineage(batch.parent or batch.session).carries:  # so the time does not matter
            return [(self._claim(batch, kind, 0), responses)]
        return groupby(responses, lambda figures: self._claim(batch, kind, figures[0] / 1000))

    def _claim(self, batch: Batch, kind: Kind, at: float) -> Claim:
        lineage = self._lineage(batch.parent or batch.session)
        rank = _IS_IN_A_BRANCH * lineage.branchings + _IS_MARKED_AS_A_COPY * kind.is_copy
        tank = batch.tank
        was_carried = False
        # Follow the session back through the carries that were made after the response.
        for carry in lineage.carries:
            if carry.at > at and carry.target == tank:
                tank = carry.source
                was_carried = True
        rank += _CARRY_IS_RECORDED * was_carried
        if kind.organisation:
            named = self._tank_of(kind.organisation, tank)
            if named:
                return Claim(named, rank + _ACCOUNT_IS_NAMED)
            if tank in self._tanks and self._organisation(tank):  # it is another account's
                return Claim(None, _HAS_NO_PAYER + rank)
        return Claim(tank, rank) if tank in self._tanks else Claim(None, _HAS_NO_PAYER + rank)

    def _tank_of(self, organisation: str, likeliest: str) -> str | None:
        """The tank that is signed in to an organisation: the likeliest, or else the only one."""
        if likeliest in self._tanks and self._organisation(likeliest) == organisation:
            return likeliest
        engine = likeliest.partition("/")[0]
        others = [
            key
            for key, tank in self._tanks.items()
            if tank.engine == engine and self._organisation(key) == organisation
        ]
        return others[0] if len(others) == 1 else None

    def _find_lineage(self, session: str) -> _Lineage:
        """A branch also went through the carries that its source had made by then."""
        carries = list(self._carries.get(session, ()))
        branchings = 0
        while self.has_branches and branchings < _MAX_BRANCHINGS:
            source = text_at(origins.origin_of(self._store, session), "source")
            if source is None:
                break
            branched_at = origins.made_at(self._store, session)
            carries += [carry for carry in self._carries.get(source, ()) if carry.at <= branched_at]
            session = source
            branchings += 1
        return _Lineage(branchings, sorted(carries, reverse=True))


def _carries_by_session(fleet: Fleet) -> dict[str, list[Arrival]]:
    found: dict[str, list[Arrival]] = defaultdict(list)
    for session, carry, point in inherited_records.arrivals(fleet.store, fleet.ai_tanks):
        if not _brought_nothing_new(point, carry, found[session]):
            found[session].append(carry)
    return found


def _brought_nothing_new(point: Record, carry: Arrival, earlier: list[Arrival]) -> bool:
    """Whether the source had done nothing since it last sent the session to this tank.

    What the tank did with the session in between is then its own.
    """
    times = point.get("inherited")
    newest = (
        max(filter(None, map(number_at, times)), default=None) if isinstance(times, list) else None
    )
    same_way = [
        one.at for one in earlier if (one.source, one.target) == (carry.source, carry.target)
    ]
    return newest is not None and any(newest <= at for at in same_way)
