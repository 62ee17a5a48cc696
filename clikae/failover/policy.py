"""What to do when a supervised session is at a limit."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from pathlib import Path

from clikae.fuel import next_tank
from clikae.fuel.read import read_fuel
from clikae.model.fuel import Observation, Reading
from clikae.model.tank import Tank
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.store.store import Store, stored_key
from clikae.system import files

AUTONOMY = {
    "ask": "At a limit nothing is ended. A carry is offered when the engine exits.",
    "safe": "At a limit the work moves to the reserve by itself, but asks before it goes to another vendor.",
    "full": "At a limit the work moves to the reserve by itself, to another vendor too.",
}
STUCK = ("dry", "signed_out")
WAKE_GRACE_SECONDS = 10
RETRY_SECONDS = 120


class LimitAction(Enum):
    LEAVE = "leave the engine running"
    HOP = "end it, and carry to the reserve"
    ASK = "end it, and ask"
    WAKE = "end it, and resume where it is"


def wake_is_on(store: Store) -> bool:
    given = store.context.environment.get("CLIKAE_WAKE", "").strip().lower()
    return (given if given in ("on", "off") else store.choice("wake-on-reset")) == "on"


def _request(store: Store, tank: Tank) -> Path:
    return store.root / "state" / "wake" / stored_key(tank)


def request_wake(store: Store, tank: Tank, now: float) -> None:
    """Ask the supervisors on this tank to wake from their present limit, whatever the setting."""
    with store.writing():
        files.write_text(_request(store, tank), f"{now}\n")


def wakes(store: Store, tank: Tank, limit: Observation) -> bool:
    return wake_is_on(store) or (files.modified_at(_request(store, tank)) or 0) >= limit.at


def wake_time(limit: Observation, reading: Reading) -> float | None:
    if (resets_at := reading.resets_at or limit.resets_at) is None:
        return None
    # A reset that had passed when the limit came is a clock out of step, so do not hammer.
    return resets_at + WAKE_GRACE_SECONDS if resets_at > limit.at else limit.at + RETRY_SECONDS


def outlook(fleet: Fleet, tank: Tank, cwd: str | None) -> tuple[Reading, list[Reading]]:
    """A tank's own reading, and those of all the tanks that work in this directory could move to."""
    readings = read_fuel(fleet)
    own = next((one for one in readings if one.tank.key == tank.key), Reading(tank))
    return own, [
        one for one in bindings.within(fleet, cwd, readings, tank) if fleet.context.find_program(one.tank.engine)
    ]


def goes_unasked(autonomy: str, source: Tank, target: Tank) -> bool:
    return not source.solo and (autonomy == "full" or (autonomy == "safe" and source.engine == target.engine))


def next_move(
    autonomy: str, own: Reading, readings: Sequence[Reading], *, wake: bool, wake_due: bool, continues_by_itself: bool
) -> LimitAction:
    if autonomy == "ask" or own.tank.solo or own.state not in STUCK:
        return LimitAction.WAKE if wake and wake_due and not continues_by_itself else LimitAction.LEAVE
    if best := next_tank.reserves(readings, own.tank):
        return LimitAction.HOP if goes_unasked(autonomy, own.tank, best[0].tank) else LimitAction.ASK
    first = next_tank.first_back(readings)
    if first is None or (wake and continues_by_itself and first.resets_at == own.resets_at):
        return LimitAction.LEAVE
    return LimitAction.ASK
