"""Forecasting when a tank runs dry, and how much of its week lapses, at the present pace."""

from __future__ import annotations

import math
from typing import NamedTuple

from clikae.model import formatting
from clikae.model.fuel import HOUR, MINUTE, Reading, Window
from clikae.text.message import Message

# Figures come in whole percents, so a smaller rise shows a pace only over a long time.
_MIN_RISE_PERCENT = 2
_MIN_SECONDS = 15 * MINUTE


class Forecast(NamedTuple):
    """What the present pace leads to. Each part is None if there is no basis for it."""

    runs_dry_at: float | None = None  # None too if every window resets first
    window: Window | None = None  # the one that fills first
    lapses_percent: int | None = None  # of the week's quota, unspent at its reset

    def in_words(self, now: float) -> list[str]:
        words: list[str] = []
        if self.runs_dry_at:
            words.append(Message("dry_by", clock=formatting.clock(self.runs_dry_at, now)))
        if self.lapses_percent:
            words.append(Message("week_lapses", lapses_percent=self.lapses_percent))
        return words


def of(reading: Reading, now: float) -> Forecast:
    if reading.is_stuck:
        return Forecast()
    forecast = Forecast()
    for window in reading.windows:
        per_second = _pace(window, now)
        # When one model's window is full, the tank still has fuel.
        if per_second is None or window.model:
            continue
        assert window.resets_at
        last_at, last_used = window.history[-1]
        left_at_reset = 100 - last_used - per_second * (window.resets_at - last_at)
        if window.is_weekly:
            forecast = forecast._replace(lapses_percent=max(0, round(left_at_reset)))
        if left_at_reset < 0:
            full_at = last_at + (100 - last_used) / per_second
            if now < full_at < (forecast.runs_dry_at or math.inf):
                forecast = forecast._replace(runs_dry_at=full_at, window=window)
    return forecast


def _pace(window: Window, now: float) -> float | None:
    """How many percent of the window go each second. None if the readings are too few or too old.

    It is measured over the last fifth of the window's length: an hour of five, or 34 of a week.
    """
    if (
        not (window.minutes and window.resets_at)
        or window.used_percent is None
        or window.used_percent >= 100
    ):
        return None
    length = window.minutes * MINUTE
    points = [(at, used) for at, used in window.history if at >= window.resets_at - length]
    # A fall means an early reset, and the pace counts from there.
    falls = [n for n in range(1, len(points)) if points[n][1] < points[n - 1][1]]
    points = points[falls[-1] :] if falls else points
    if len(points) < 2 or now - points[-1][0] > max(HOUR, length / 7):
        return None
    last_at, last_used = points[-1]
    earlier = [point for point in points if last_at - point[0] >= _MIN_SECONDS]
    if not earlier:
        return None
    first_at, first_used = next(
        (point for point in earlier if last_at - point[0] <= length / 5), earlier[-1]
    )
    span = last_at - first_at
    rise = last_used - first_used
    return rise / span if rise >= _MIN_RISE_PERCENT or span >= length / 10 else None
