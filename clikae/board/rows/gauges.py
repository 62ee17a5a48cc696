"""The dot, the meter and the reset time of a tank's fuel."""

from __future__ import annotations

import time

from textual.content import Content

from clikae.board.themes import BAD, CAUTION, FAINT, GOOD, MUTED, STATE_STYLES
from clikae.board.widgets.cells import number, plain
from clikae.model import dates, formatting
from clikae.model.fuel import DAY, LOW_PERCENT, Reading, Window
from clikae.text.phrase import Phrase

FIGURE_WIDTH = len(" 100%")


def dot(reading: Reading) -> Content:
    has_none = reading.state in ("unknown", "signed_out")
    return plain("○" if has_none else "●", STATE_STYLES[reading.state])


def level_style(used: float) -> str:
    return BAD if used >= 100 else CAUTION if used >= LOW_PERCENT else GOOD


def meter(reading: Reading, window: Window, width: int) -> Content:
    """A bar of that width, and then its percentage."""
    used = window.used_percent
    if used is None and reading.resets_at and reading.resets_at == window.resets_at:
        return plain("━" * width, BAD) + number(Phrase("out"), FIGURE_WIDTH, BAD)
    if used is None:
        return Content.assemble(("┄" * width, FAINT), (f"{'?':>5}", MUTED))
    # Any use fills at least one cell, and only 100% fills them all.
    filled = width if used >= 100 else min(width - 1, max(int(used > 0), round(width * used / 100)))
    filled = max(0, filled)
    figure = (f"{formatting.percent(window):>5}", level_style(used) if used >= LOW_PERCENT else "")
    return Content.assemble(
        ("━" * filled, level_style(used)), ("─" * (width - filled), FAINT), figure
    )


def short_time(moment: float | None, now: float) -> str:
    """In at most six columns: the hour, the weekday or the date."""
    if moment is None:
        return ""
    then = time.localtime(moment)
    if moment - now < DAY:
        return time.strftime("%H:%M", then)
    return dates.weekday(then) if moment - now < 6.5 * DAY else dates.month_and_day(then)
