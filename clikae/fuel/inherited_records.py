"""Recording which entries of a carried session came from the old account.

That keeps the old account's limits from counting against the new tank.
"""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from clikae.fuel.live_readings import from_records, to_record
from clikae.model.fuel import Observation
from clikae.model.json_access import Record, number_at, records_at, text_at
from clikae.model.tank import Tank
from clikae.store.store import Store, stored_key
from clikae.system import files
from clikae.system.jsonl import Lines, parse, records_or_none
from clikae.text.message import Message

FORMAT = 1


class CarryPoints(NamedTuple):
    """A tank's carry points: for each session that was carried in, which records came with it."""

    # Records are known by their time rather than their place, which a fork or a rewrite would
    # change.
    inherited: set[float]
    # The tank's own evidence from copies that were replaced or trashed.
    own: list[Observation]


class Arrival(NamedTuple):
    """One carry of a session. The tanks are given by their keys."""

    at: float
    source: str
    target: str


def arrivals(store: Store, tanks: Iterable[Tank]) -> Iterator[tuple[str, Arrival, Record]]:
    """Every carry into these tanks: the session's id, the carry, and its whole record."""
    for tank in tanks:
        # `fuel` reports carry points that cannot be read.
        for point in records_or_none(path_of(store, tank)):
            session = text_at(point, "session")
            source = text_at(point, "from")
            if session and source and source != tank.key:
                yield session, Arrival(number_at(point, "at") or 0, source, tank.key), point


def path_of(store: Store, tank: Tank) -> Path:
    return store.root / "carry-points" / f"{stored_key(tank)}.jsonl"


def load(store: Store, tank: Tank, account: str | None, problems: list[str]) -> CarryPoints:
    points = CarryPoints(set(), [])
    path = path_of(store, tank)
    try:
        lines = [parse(line) for line in Lines(path) if line.strip()]
    except OSError as error:
        lines = [] if isinstance(error, FileNotFoundError) else [None]
    if None in lines:
        problems.append(Message("carry_points_unreadable", path=path))
    for point in filter(None, lines):
        times = point.get("inherited")
        if isinstance(times, list):
            points.inherited.update(at for at in times if isinstance(at, int | float))
        if point.get("account") == account:
            points.own.extend(from_records(records_at(point, "own")))
    return points


def record(
    store: Store, source: Tank, target: Tank, account: str | None, session: str, point: CarryPoints
) -> None:
    line = {
        "format": FORMAT,
        "at": time.time(),
        "session": session,
        "from": source.key,
        "account": account,
        "inherited": sorted(point.inherited),
        "own": [to_record(seen) for seen in point.own],
    }
    files.append_line(path_of(store, target), json.dumps(line))


def with_source_renamed(text: str, old: Tank, new: Tank) -> str:
    """A file of carry points, with a new name for a tank that sessions came from.

    The rest stays byte for byte, even a line that cannot be read.
    """
    before, after = (json.dumps({"from": tank.key}).strip("{}") for tank in (old, new))
    return text.replace(before, after)
