"""Recording the figures that an engine passes to its status line."""

from __future__ import annotations

from clikae.adapters.registry import ENGINES
from clikae.fuel import live_readings
from clikae.fuel.rules import same_period
from clikae.model.fuel import DAY, Observation
from clikae.model.json_access import Record, number_at, record_at
from clikae.model.tank import Tank
from clikae.store.logins import account_of
from clikae.store.store import Store


def record(store: Store, tank: Tank, payload: Record, now: float) -> list[Observation]:
    """Keep what is news in a status line's input. Returns all the figures in it."""
    line = ENGINES[tank.engine].fuel.read_status_line(payload, now)
    figures = [seen for seen in line.figures if (seen.resets_at or now + 1) > now]
    if not figures:
        return []
    session = line.session_id
    progress = line.progress
    known = live_readings.load(store, tank)
    before = record_at(known.reporters, session)
    said = {str(seen.minutes): [seen.used_percent, seen.resets_at] for seen in figures}
    worked = bool(before) and progress != number_at(before, "progress")

    # An idle session repeats its last figures for ever, and they must not pass for fresh ones.
    changed = [
        seen
        for seen in figures
        if worked or before.get(str(seen.minutes)) != said[str(seen.minutes)]
    ]
    if changed:
        account = account_of(tank).identity
        latest = {seen.minutes: seen for seen in known.observations if known.account == account}
        news = [
            seen
            for seen in changed
            if worked or not _is_behind(seen, latest.get(seen.minutes), now)
        ]
        live_readings.add(store, tank, account, news, {session: {**said, "progress": progress}})
    return figures


def _is_behind(figure: Observation, latest: Observation | None, now: float) -> bool:
    if latest is None or (latest.resets_at or 0) <= now or latest.at > now + DAY:
        # Nothing to compare with: no reading, one that has reset, or one dated in the future.
        return False
    if same_period(figure, latest):
        return (figure.used_percent or 0) < (latest.used_percent or 0)
    return (figure.resets_at or 0) < (latest.resets_at or 0)
