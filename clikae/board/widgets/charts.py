"""The charts of the Usage screen. Their library is slow to load, so a thread imports this."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from itertools import accumulate
from typing import NamedTuple

from textual import events
from textual.message import Message
from textual_plot import AxisFormatter, HiResMode, PlotWidget

from clikae.model.fuel import WEEK

_LABEL_COLUMNS = 9  # that a date on the axis needs, with room around it
_ROWS_PER_TICK = 3


class Series(NamedTuple):
    """One part of a stacked bar for each day, or one line through some moments."""

    name: str
    colour: str
    values: Sequence[float]
    times: Sequence[float] = ()


class _Labels(AxisFormatter):
    """Labels for ticks that the chart itself has chosen."""

    def __init__(self, label: Callable[[float], str]) -> None:
        self._label = label

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 8) -> list[float]:
        return []

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        return [self._label(tick) for tick in ticks]


class _Chart(PlotWidget, can_focus=False, inherit_bindings=False):
    def __init__(self, id: str) -> None:
        super().__init__(id=id, allow_pan_and_zoom=False)
        self.set_reactive(PlotWidget.margin_top, 0)
        self.set_reactive(PlotWidget.margin_bottom, 1)
        self.set_reactive(PlotWidget.margin_left, 7)

    @property
    def columns(self) -> int:
        """Inside the axes."""
        return max(1, self.size.width - self.margin_left - 2)

    @property
    def rows(self) -> int:
        return max(1, self.size.height - self.margin_bottom - 2)

    def on_resize(self) -> None:
        self.draw()

    def draw(self) -> None:
        raise NotImplementedError


class DaysChart(_Chart):
    """A stacked bar for each day."""

    class Clicked(Message):
        """Sent when a day's bar is clicked."""

        def __init__(self, day: date, *, is_double: bool) -> None:
            super().__init__()
            self.day = day
            self.is_double = is_double

    _days: Sequence[date] = ()
    _series: Sequence[Series] = ()

    def show(
        self, days: Sequence[date], series: Sequence[Series], label: Callable[[float], str]
    ) -> None:
        """The days are oldest first. `label` puts an amount into words."""
        self._days = days
        self._series = series
        self.set_y_formatter(_Labels(label))
        self.draw()

    @property
    def _columns_per_day(self) -> int:
        return max(1, self.columns // max(1, len(self._days)))

    def _first_column(self, position: int) -> int:
        """Today is at the right. If there are more days than columns, the oldest are left out."""
        pitch = max(1, self.columns / len(self._days))
        return self.columns - round((len(self._days) - position) * pitch)

    def place_of(self, day: date) -> tuple[int, int]:
        """Where a day's bar starts, from the chart's left edge, and how wide it is."""
        width = self._columns_per_day - (self._columns_per_day > 1)
        column = self._first_column(self._days.index(day)) if day in self._days else -1
        return (self.margin_left + 1 + column, width) if column >= 0 else (0, 0)

    def draw(self) -> None:
        if not self._days:
            return
        self.clear()
        # The unit across is one column, so that all the bars are equally wide.
        width = self._columns_per_day - (self._columns_per_day > 1)
        middles = [self._first_column(n) + width / 2 for n in range(len(self._days))]
        stacks = [
            list(accumulate(day)) for day in zip(*(one.values for one in self._series), strict=True)
        ]
        ticks = _round_ticks(max((stack[-1] for stack in stacks), default=0), self.rows)
        least = ticks[-1] / self.rows / 2  # so that a day with a little is not taken for none
        # The library has no stacks. Each part is drawn from the ground up, over the one above it.
        for layer, series in reversed(list(enumerate(self._series))):
            bars = [
                (middle, max(stack[layer], least))
                for middle, stack, value in zip(middles, stacks, series.values, strict=True)
                if value and middle > 0
            ]
            if bars:
                places, heights = zip(*bars, strict=True)
                self.bar(places, heights, width - 0.2, series.colour)
        every = math.ceil(_LABEL_COLUMNS / self._columns_per_day)
        back_from = len(middles) - 1 - (every // 2 if self._columns_per_day < 7 else 0)
        labelled = {
            middles[n]: self._days[n] for n in range(back_from, -1, -every) if middles[n] > 2
        }
        self.set_x_formatter(_Labels(lambda tick: f"{labelled[tick]:%b} {labelled[tick].day}"))
        self.set_xticks(list(labelled))
        self.set_xlimits(0, self.columns)
        self.set_yticks(ticks)
        self.set_ylimits(0, ticks[-1])

    def on_click(self, event: events.Click) -> None:
        column = event.screen_x - self.content_region.x
        for day in self._days:
            start, width = self.place_of(day)
            if width and start <= column < start + self._columns_per_day:
                self.post_message(self.Clicked(day, is_double=event.chain == 2))


def _round_ticks(highest: float, rows: int) -> list[float]:
    """From zero to just past the highest value, in steps of 1, 2 or 5 times a power of ten."""
    rough = (highest or 1) / max(1, rows // _ROWS_PER_TICK + 1)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [step * n for n in range(max(1, math.ceil(highest / step)) + 1)]


class FuelChart(_Chart):
    """A line for each tank: how much of a window was used, over the last week."""

    _series: Sequence[Series] = ()

    def show(self, series: Sequence[Series]) -> None:
        self._series = series
        self.draw()

    def draw(self) -> None:
        now = time.time()
        self.clear()
        for series in self._series:
            points = [
                (at, min(100, used))
                for at, used in zip(series.times, series.values, strict=True)
                if now - WEEK <= at <= now
            ]
            if points:
                times, values = zip(points[0], *points, strict=True)  # a line needs two
                self.plot(times, values, series.colour, HiResMode.BRAILLE)
        today = datetime.combine(date.today(), datetime.min.time())
        every = math.ceil(7 * _LABEL_COLUMNS / self.columns)
        self.set_xticks([(today - timedelta(back)).timestamp() for back in range(0, 7, every)])
        self.set_x_formatter(_Labels(_weekday_and_date))
        self.set_xlimits(now - WEEK, now)
        self.set_yticks([0, 50, 100] if self.rows < 12 else [0, 25, 50, 75, 100])
        self.set_y_formatter(_Labels(lambda tick: f"{tick:.0f}%"))
        self.set_ylimits(0, 100)


def _weekday_and_date(moment: float) -> str:
    day = date.fromtimestamp(moment)
    return f"{day:%a} {day.day}"
