"""Forecasting when a window will run out, if it goes on filling as it has been."""

from __future__ import annotations

from clikae.model.fuel import HOUR, Window

_MIN_RISE_PERCENT = 2


def runs_dry_at(window: Window, now: float) -> float | None:
    """When the window would be full.

    None if the readings are too few or too old, or it would reset first.
    """
    if (
        not (window.minutes and window.resets_at and window.used_percent)
        or window.used_percent >= 100
    ):
        return None
    length = window.minutes * 60
    points = [(at, used) for at, used in window.history if at >= window.resets_at - length]
    # A fall means an early reset, and the pace counts from there.
    falls = [n for n in range(1, len(points)) if points[n][1] < points[n - 1][1]]
    points = points[falls[-1] :] if falls else points
    if len(points) < 2:
        return None
    first_at, first_used = points[0]
    last_at, last_used = points[-1]
    span = last_at - first_at
    rise = last_used - first_used
    if span < length / 10 or rise < _MIN_RISE_PERCENT or now - last_at > max(HOUR, length / 7):
        return None
    moment = last_at + (100 - last_used) * span / rise
    return moment if now < moment < window.resets_at else None
