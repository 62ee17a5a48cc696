"""When each session was last carried into each tank."""

from __future__ import annotations

from clikae.fuel import inherited_records
from clikae.model.json_access import number_at, text_at
from clikae.model.tank import Tank
from clikae.store.store import Store
from clikae.system.jsonl import records_or_none


class CarryTimes:
    """The times of past carries, from the tanks' carry points.

    Each tank's file is read at most once.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_tank: dict[str, dict[str | None, float]] = {}

    def arrived_at(self, tank: Tank, session_id: str) -> float:
        """0 if it was never carried there."""
        if tank.key not in self._by_tank:
            # `fuel` reports carry points that cannot be read. Here they only choose between
            # equal copies.
            points = records_or_none(inherited_records.path_of(self._store, tank))
            self._by_tank[tank.key] = {
                text_at(point, "session"): number_at(point, "at") or 0
                for point in points
                if point.get("from")
                != tank.key  # `clean` notes a tank's own limit in the same file
            }
        return self._by_tank[tank.key].get(session_id, 0)
