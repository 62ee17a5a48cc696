"""Whether a tank has quota that would otherwise lapse, for the jobs that use only that."""

from __future__ import annotations

from typing import NamedTuple

from clikae.fuel.next_tank import spare_quota
from clikae.model import formatting
from clikae.model.fuel import HOUR, LOW_PERCENT, MINUTE, Reading, Window
from clikae.text.message import Message

FRESH_SECONDS = 15 * MINUTE


class NoSpare(NamedTuple):
    """Why a tank has none to spare now."""

    reason: Message
    needs_figures: bool = False  # whether a new reading could change the answer
    until: float | None = None


def weekly_reset(reading: Reading) -> float | None:
    return next((window.resets_at for window in reading.windows if window.is_weekly), None)


def why_no_spare(reading: Reading, now: float, hours: int, least_percent: int) -> NoSpare | None:
    """A tank has spare quota within `hours` of its weekly reset, if that much of it is left."""
    resets_at = weekly_reset(reading)
    spare = spare_quota(reading, now)
    if resets_at is None or spare is None:
        return NoSpare(Message("spare_no_week"), needs_figures=True)
    opens_at = resets_at - hours * HOUR
    if now < opens_at:
        return NoSpare(Message("spare_from", time=formatting.clock(opens_at, now)), until=opens_at)
    if spare.percent < least_percent:
        return NoSpare(Message("spare_too_little", percent=round(spare.percent)))
    general = [window for window in reading.windows if window.model is None]
    if not all(_is_fresh(window, now) for window in general):
        return NoSpare(Message("spare_stale"), needs_figures=True)
    # The user may need the short window's last part before the week's end.
    if any(not one.is_weekly and (one.used_percent or 0) >= LOW_PERCENT for one in general):
        return NoSpare(Message("spare_short_window_low"))
    return None


def _is_fresh(window: Window, now: float) -> bool:
    has_figure = window.used_percent is not None and bool(window.history)
    return has_figure and now - window.history[-1][0] <= FRESH_SECONDS
