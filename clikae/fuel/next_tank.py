"""Choosing the next tank that can take work.

Quota that is not spent by its reset is lost. So the best tank is the one with the most weekly quota
left for each hour before its reset.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.model import formatting
from clikae.model.fuel import HOUR, MINUTE, WEEK, Reading
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.system import files
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

Obstacle = Literal["dry", "signed_out", "unreadable", "kept_back", "billed"]
_PREFERENCE = ("ready", "unknown", "low")


class SpareQuota(NamedTuple):
    """The part of a tank's weekly quota that is unspent, and the time left to spend it."""

    percent: float
    seconds: float

    @property
    def per_hour(self) -> float:
        # In whole hours, so that two tanks that reset together can tie.
        return self.percent / max(1, round(self.seconds / HOUR))


def in_rotation(tank: Tank) -> bool:
    """Whether work may move to a tank that nobody named."""
    return not (tank.solo or tank.standby or ENGINES[tank.engine].machine_wide)


def following(readings: Sequence[Reading], source: Tank) -> list[Reading]:
    """The other tanks in burn order, from the one after the source round to the one before it."""
    keys = [reading.tank.key for reading in readings]
    if source.key not in keys:
        return list(readings)
    position = keys.index(source.key)
    return [*readings[position + 1 :], *readings[:position]]


class Chooser:
    """Ranks tanks, by their quota or by the burn order.

    Readings are given in burn order, which settles every tie. With `may_bill` off, a tank whose
    work costs money is left out, unless its own setting allows it.
    """

    def __init__(
        self,
        *,
        by_order: bool,
        is_in_use: Callable[[Tank], bool],
        now: float,
        may_bill: bool = True,
    ) -> None:
        self.by_order = by_order
        self.is_in_use = cache(is_in_use)
        self._now = now
        self._may_bill = may_bill

    @classmethod
    def of(cls, fleet: Fleet, *, may_bill: bool = True) -> Chooser:
        return cls(
            by_order=fleet.follows_burn_order,
            is_in_use=_has_open_session,
            now=time.time(),
            may_bill=may_bill,
        )

    def reserves(self, readings: Sequence[Reading], source: Tank) -> list[Reading]:
        """The tanks that could take over from `source`, best first, and its own engine's first."""
        offered = [reading for reading in following(readings, source) if in_rotation(reading.tank)]
        return sorted(
            self.best_first(offered),
            key=lambda reading: (reading.is_billed, reading.tank.engine != source.engine),
        )

    def best_first(self, readings: Iterable[Reading]) -> list[Reading]:
        """Those that may be chosen: the ready ones, then no reading, then low, then billed."""
        usable = [reading for reading in readings if not self.obstacle(reading)]
        # Finding out what is in use takes time, so one tank alone is not ranked.
        return sorted(usable, key=self._rank) if len(usable) > 1 else usable

    def obstacle(self, reading: Reading) -> Obstacle | None:
        """Why a tank is not to be chosen now, going by its reading."""
        if reading.is_stuck:
            return "dry" if reading.state == "dry" else "signed_out"
        if reading.state == "unknown" and reading.problems:
            return "unreadable"
        if reading.is_kept_back:
            return "kept_back"
        if reading.is_billed and not (self._may_bill or reading.allow_billed):
            return "billed"
        return None

    def _rank(self, reading: Reading) -> tuple[float, ...]:
        """The lower, the better."""
        group = (reading.is_billed, _PREFERENCE.index(reading.state))
        if self.by_order:
            return group
        spare = spare_quota(reading, self._now)
        per_hour = spare.per_hour if spare else 0
        return (*group, self.is_in_use(reading.tank), -per_hour, reading.fullest)


def spare_quota(reading: Reading, now: float) -> SpareQuota | None:
    """What would lapse at the weekly reset. None if nothing is known of the tank's week."""
    week = next((window for window in reading.windows if window.is_weekly), None)
    if week and week.used_percent is not None:
        used = week.used_percent
        resets_at = week.resets_at or now + (week.minutes or 0) * MINUTE
    elif reading.renewed_at:
        used = 0
        resets_at = now + WEEK - (now - reading.renewed_at) % WEEK
    else:
        return None
    return SpareQuota(max(0, 100 - reading.keep_back - used), max(MINUTE, resets_at - now))


def _has_open_session(tank: Tank) -> bool:
    return bool(files.readable_only(ENGINES[tank.engine].sessions.open_sessions(tank)))


def billing_of(reading: Reading) -> Message | None:
    """A few words, if work on the tank may cost money."""
    if reading.by_token:
        return Message("billed_by_token")
    return Message("on_extra_usage") if reading.is_on_extra_usage else None


def billing_warnings(reading: Reading) -> list[str]:
    billing = billing_of(reading)
    return [Message("may_cost_money", tank=reading.tank.key, billing=billing)] if billing else []


def first_back(readings: Sequence[Reading]) -> Reading | None:
    dry = (
        reading
        for reading in readings
        if reading.state == "dry" and reading.resets_at and in_rotation(reading.tank)
    )
    return min(dry, key=lambda reading: reading.resets_at or 0, default=None)


def no_reserve(readings: Sequence[Reading], source: Tank, now: float) -> ClikaeError:
    """The error for work that has nowhere to go."""
    back = first_back(readings)
    outlook = ""
    if back and back.resets_at:
        time = formatting.when(back.resets_at, now)
        if back.tank == source:
            outlook = Message("it_is_back_at", time=time)
        else:
            outlook = Message("tank_is_back_at", tank=back.tank.key, time=time)
    tanks = [reading.tank for reading in readings if reading.tank != source]
    advice = None
    kept_back = next(
        (reading for reading in readings if reading.is_kept_back and not reading.is_stuck), None
    )
    if kept_back and kept_back.tank != source:
        advice = Message("rest_is_kept_back", tank=kept_back.tank.key)
    if any(tank.standby and tank.engine == source.engine for tank in tanks):
        advice = Message("use_default_login", engine=source.engine)
    return CodedError(
        "no_reserve", source=source.key, outlook=outlook, engine=source.engine, next_step=advice
    )


def no_fuel(readings: Sequence[Reading], now: float) -> ClikaeError:
    """The error for new work that none of these tanks can take."""
    states = (f"{reading.tank.key}: {formatting.verdict(reading, now)}" for reading in readings)
    return CodedError("no_fuel", states="; ".join(states))
