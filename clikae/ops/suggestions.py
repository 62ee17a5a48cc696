"""The carry to suggest, going by readings and sessions that are already at hand."""

from __future__ import annotations

import time
from collections.abc import Sequence

from clikae.fuel.next_tank import Chooser
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay.carry import possible_targets
from clikae.relay.route import Source
from clikae.store import boundaries
from clikae.store.fleet import Fleet


def source_among(sessions: Sequence[Session], pinned: Sequence[Tank]) -> Source | None:
    """The first of them, or if the shell is pinned, the first that one of those tanks holds."""
    for session in sessions:
        holders = (session.tank.key,) if session.diverged else session.copies
        holder = next((tank for tank in pinned if tank.key in holders), None)
        if holder or not pinned:
            return Source(holder or session.tank, session)
    return None


class Suggestions:
    """Says where a session could go. `in_use` are the tanks that have one open."""

    def __init__(self, fleet: Fleet, readings: Sequence[Reading], in_use: Sequence[Tank]) -> None:
        self._fleet = fleet
        self._readings = readings
        self._chooser = Chooser(
            by_order=fleet.follows_burn_order, is_in_use=in_use.__contains__, now=time.time()
        )

    def targets_for(self, source: Source) -> list[Reading]:
        return possible_targets(self._chooser, self._readings, source.tank)

    def target_for(self, source: Source, chosen: Reading | None = None) -> Tank | None:
        """The chosen tank if it can take the work, or else the reserve."""
        allowed = self.targets_for(source)
        if chosen and chosen in allowed and not chosen.is_stuck:
            return chosen.tank
        cwd = source.session.cwd if source.session else self._fleet.context.cwd
        within_reach = boundaries.within_reach(self._fleet, source.tank, self._readings, cwd)
        reserves = self._chooser.reserves(within_reach, source.tank)
        return next((reading.tank for reading in reserves if reading in allowed), None)
