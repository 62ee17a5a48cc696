"""The rules for what to do with a session that is at a limit. They touch no engine."""

from __future__ import annotations

from enum import Enum
from pathlib import Path
from typing import NamedTuple

from clikae.fuel import next_tank
from clikae.model.consent import ConsentKind
from clikae.model.fuel import Observation, Reading
from clikae.model.tank import Tank
from clikae.store.store import CHOICES, Store, stored_key
from clikae.system import files

WAKE_GRACE_SECONDS = 10
RETRY_SECONDS = 120


class LimitAction(Enum):
    """What to do with an engine that is at a limit, or that is asked to move."""

    LEAVE = "leave it running"
    MOVE = "end it, and carry the session to the reserve"
    ASK = "end it, and ask"
    WAKE = "end it, and resume where it is"
    AS_REQUESTED = "end it, and carry the session where `clikae to` asked"


class Outlook(NamedTuple):
    """Where the work could go, as of one look at the store."""

    own: Reading
    readings: list[Reading]  # of its own tank and those that it may move to, in burn order
    reserves: list[Reading]  # those that could take it now, best first
    passed_over: dict[str, str]  # every other AI tank that cannot take it now, and a word for why

    @property
    def first_back(self) -> Reading | None:
        """The dry tank to wait for. Work on a solo tank can wait only for that one."""
        return self.own if self.own.tank.solo else next_tank.first_back(self.readings)


def wake_is_on(store: Store) -> bool:
    given = store.context.environment.get("CLIKAE_WAKE", "").strip().lower()
    return (given if given in ("on", "off") else store.choice("wake-on-reset")) == "on"


def request_wake(store: Store, tank: Tank, now: float) -> None:
    """Ask the supervisors on this tank to wake from their present limit, whatever the setting."""
    with store.writing():
        files.write_text(_request_file(store, tank), f"{now}\n")


def wakes(store: Store, tank: Tank, limit: Observation) -> bool:
    """Whether the session is to go on when this limit resets."""
    requested_at = files.modified_at(_request_file(store, tank)) or 0
    return wake_is_on(store) or requested_at >= limit.at


def _request_file(store: Store, tank: Tank) -> Path:
    return store.root / "state" / "wake" / stored_key(tank)


def wake_time(resets_at: float, seen_at: float) -> float:
    """When to try a tank again, whose reset was known at `seen_at`."""
    # A reset that had passed already is a clock out of step, so do not try again at once.
    return resets_at + WAKE_GRACE_SECONDS if resets_at > seen_at else seen_at + RETRY_SECONDS


def may_try_again(limit: Observation, now: float) -> bool:
    """Whether work that a limit cut off may be sent to the same tank, with no risk of a loop."""
    has_reset = limit.resets_at is not None and limit.at < limit.resets_at <= now
    return has_reset or now >= limit.at + RETRY_SECONDS


def autonomy_in_force(store: Store, own: str | None) -> str:
    """The level that work goes by: its own if it has one, as an agent may, or else the store's."""
    return own or store.autonomy


def allows_more(autonomy: str, other: str) -> bool:
    levels = CHOICES["autonomy"]
    return levels.index(autonomy) > levels.index(other)


def standing_consents(autonomy: str) -> list[ConsentKind]:
    """What the user agreed to in setting the autonomy."""
    return ["other_vendor"] if autonomy == "full" else []


def goes_unasked(autonomy: str, source: Tank, target: Tank) -> bool:
    if source.solo or autonomy == "ask":
        return False
    return autonomy == "full" or source.engine == target.engine


def next_action(
    autonomy: str,
    outlook: Outlook,
    *,
    wake: bool,
    wake_due: bool,
    continues_by_itself: bool,
) -> LimitAction:
    own = outlook.own
    if autonomy == "ask" or own.tank.solo or not own.is_stuck:
        must_wake = wake and wake_due and not continues_by_itself
        return LimitAction.WAKE if must_wake else LimitAction.LEAVE
    if outlook.reserves:
        moves = goes_unasked(autonomy, own.tank, outlook.reserves[0].tank)
        return LimitAction.MOVE if moves else LimitAction.ASK
    first = outlook.first_back
    if first is None or (wake and continues_by_itself and first.resets_at == own.resets_at):
        return LimitAction.LEAVE
    return LimitAction.ASK
