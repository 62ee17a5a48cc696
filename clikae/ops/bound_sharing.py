"""Sharing where a binding stands between two tanks. It takes the user's yes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from clikae.model.consent import Consent
from clikae.model.tank import Tank
from clikae.sharing import ledger
from clikae.store import bindings, boundaries
from clikae.store.fleet import Fleet
from clikae.text.message import Message


class BoundTarget(NamedTuple):
    """A tank that is kept for some directories, and would be given something from outside them."""

    tank: Tank
    reason: str  # a sentence with no full stop
    has_it: bool  # already, from an earlier sharing


# Whether to give it to that tank. None is no answer, which leaves the tank as it is.
Decider = Callable[[BoundTarget], bool | None]


class Answers:
    """What the user said about each bound tank."""

    def __init__(self, targets: Iterable[BoundTarget] = (), decide: Decider | None = None) -> None:
        # A tank that takes no part is not asked about, so it gets nothing if it joins later.
        asked = [target for target in targets if ledger.takes_part(target.tank)]
        self._by_key = {target.tank.key: decide(target) for target in asked} if decide else {}

    def left_out(self, targets: Iterable[BoundTarget]) -> list[Tank]:
        """Those that must not have it. The tanks may have been bound since the questions."""
        return [target.tank for target in targets if not self._may_have_it(target)]

    def _may_have_it(self, target: BoundTarget) -> bool:
        answer = self._by_key.get(target.tank.key)
        return target.has_it if answer is None else answer


def bound_targets(
    fleet: Fleet, source: Tank, tanks: Iterable[Tank], has_it: Callable[[Tank], bool]
) -> list[BoundTarget]:
    found = []
    for tank in tanks:
        boundary = boundaries.against_sharing(fleet, source, tank)
        if boundary and bindings.kept_for(fleet, tank):
            found.append(BoundTarget(tank, boundary.reason, has_it(tank)))
    return found


def consents_to_give(fleet: Fleet, source: Tank, tanks: Iterable[Tank]) -> list[Consent]:
    """What the user has to agree to, if the source is bound and some of the tanks are not."""
    for tank in filter(ledger.takes_part, tanks):
        boundary = boundaries.against_sharing(fleet, source, tank)
        if boundary and not bindings.kept_for(fleet, tank):
            reason = Message("shares_out_of_binding", reason=boundary.reason, tank=tank.key)
            return [boundary._replace(reason=reason).consent]
    return []
