"""The charts of the Usage screen. Their library is slow to load, so a thread imports this."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import accumulate
from typing import NamedTuple

from textual import events
from textual.message import Message
from textual_plot import AxisFormatter, HiResMode, PlotWidget

from clikae.board.themes import Paint
from clikae.model.fuel import WEEK

_LABEL_COLUMNS = 9  # that a date on the axis needs, with room around it
_JUST_UNDER_FULL = 99.9  # 100 would be drawn on the frame
_EIGHTHS = "▁▂▃▄▅▆▇"


class Series(NamedTuple):
    """One part of a stacked bar for each day, or one line through some moments."""

    name: str
    paint: Paint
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
    _label: Callable[[float], str] = str

    def show(
        self, days: Sequence[date], series: Sequence[Series], label: Callable[[float], str]
    ) -> None:
        """The days are oldest first. `label` puts an amount into words."""
        self._days = days
        self._series = series
        self._label = label
        self.draw()

    @property
    def _columns_per_day(self) -> int:
        return max(1, self.columns // max(1, len(self._days)))

    def _first_column(self, position: int) -> int:
        """The bars are in the middle. With more days than columns, the oldest are left out."""
        spare = self.columns - len(self._days) * self._columns_per_day
        return min(spare, (spare + 1) // 2) + position * self._columns_per_day

    def place_of(self, day: date) -> tuple[int, int]:
        """Where a day's bar starts, from the chart's left edge, and how wide it is."""
        width = self._columns_per_day - (self._columns_per_day > 1)
        column = self._first_column(self._days.index(day)) if day in self._days else -1
        return (self.margin_left + 1 + column, width) if column >= 0 else (0, 0)

    def draw(self) -> None:
        if not self._days:
            return
        self.clear()
        # The units are columns and rows, so that bars and ticks fall on whole cells.
        days = list(zip(*(series.values for series in self._series), strict=True))
        step, rows_per_step = _scale_for(max(map(sum, days), default=0) or 1, self.rows)
        self._draw_bars(days, per_row=step / rows_per_step)
        amounts = {
            max(0, n * rows_per_step - 0.5): n * step for n in range(self.rows // rows_per_step + 1)
        }
        self.set_yticks(list(amounts))
        self.set_y_formatter(_Labels(lambda tick: self._label(amounts[tick])))
        self.set_ylimits(0, self.rows)
        self._label_the_days()

    def _draw_bars(self, days: Sequence[Sequence[float]], per_row: float) -> None:
        """The library has no stacked bars, so they are plotted as points, a cell at a time."""
        cells: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
        for position, parts in enumerate(days):
            start, width = self.place_of(self._days[position])
            for row, (layer, eighths) in enumerate(_stack([part / per_row for part in parts])):
                colour, block = self._series[layer].paint
                # There is no part of a shade, and part of a block would be another series' mark.
                marker = block if eighths == 8 or self.app.no_color else _EIGHTHS[eighths - 1]
                first = start - self.margin_left - 1
                cells[colour, marker] += [(first + n + 0.5, row + 0.5) for n in range(width)]
        for (colour, marker), points in cells.items():
            if points:
                columns, rows = zip(*points, strict=True)
                self.scatter(columns, rows, marker, colour)

    def _label_the_days(self) -> None:
        per_day = self._columns_per_day
        every = math.ceil(_LABEL_COLUMNS / per_day)
        latest = len(self._days) - 1 - (every // 2 if per_day < 7 else 0)
        days = {
            self._first_column(n) + (per_day - 1) // 2 + 0.5: self._days[n]
            for n in range(latest, -1, -every)
            if self._first_column(n) >= 0
        }
        self.set_x_formatter(_Labels(lambda tick: f"{days[tick]:%b} {days[tick].day}"))
        self.set_xticks(list(days))
        self.set_xlimits(0, self.columns)

    def on_click(self, event: events.Click) -> None:
        column = event.screen_x - self.content_region.x
        for day in self._days:
            start, width = self.place_of(day)
            if width and start <= column < start + self._columns_per_day:
                self.post_message(self.Clicked(day, is_double=event.chain == 2))


def _scale_for(highest: float, rows: int) -> tuple[float, int]:
    """The round amount between two ticks, and the rows between them, that fill the chart best."""
    power = 10 ** math.floor(math.log10(highest / rows))
    scales = [
        (power * factor, apart)
        for factor in (1, 2, 5, 10, 20, 50)
        for apart in range(min(2, rows), min(5, rows) + 1)
        if power * factor / apart * rows >= highest
    ]
    return min(scales, key=lambda scale: scale[0] / scale[1])


def _stack(heights: Sequence[float]) -> Iterator[tuple[int, int]]:
    """For each row of a bar: the part that fills most of it, and how many eighths are filled."""
    tops = list(accumulate(heights))
    eighths = max(round(tops[-1] * 8), tops[-1] > 0)  # a little is not to be taken for none
    for row in range(math.ceil(eighths / 8)):
        shares = [
            min(top, row + 1) - max(top - height, row)
            for top, height in zip(tops, heights, strict=True)
        ]
        yield shares.index(max(shares)), min(8, eighths - row * 8)


class FuelChart(_Chart):
    """A line for each tank: how much of a window was used, over the last week or the last day."""

    _series: Sequence[Series] = ()
    _span = WEEK

    def show(self, series: Sequence[Series], span: int) -> None:
        self._series = series
        self._span = span
        self.draw()

    def draw(self) -> None:
        now = time.time()
        start = now - self._span
        self.clear()
        for series in self._series:
            points = [
                (at, min(_JUST_UNDER_FULL, used))
                for at, used in zip(series.times, series.values, strict=True)
                if start <= at <= now
            ]
            if points:
                times, values = zip(points[0], *points, strict=True)  # a line needs two
                colour, block = series.paint
                self.plot(times, values, colour, HiResMode.BRAILLE)
                self.scatter(times[-1:], values[-1:], block, colour)  # as in the legend
        self._label_the_times(now)
        self.set_xlimits(start, now + self._span / self.columns)
        self.set_yticks([0, 50, 100] if self.rows < 12 else [0, 25, 50, 75, 100])
        self.set_y_formatter(_Labels(lambda tick: f"{tick:.0f}%"))
        self.set_ylimits(0, 100)

    def _label_the_times(self, now: float) -> None:
        latest = datetime.fromtimestamp(now).replace(minute=0, second=0, microsecond=0)
        if self._span == WEEK:
            moments = [latest.replace(hour=0) - timedelta(days=back) for back in range(7)]
            labels = {one.timestamp(): f"{one:%a} {one.day}" for one in moments}
        else:
            moments = [latest - timedelta(hours=back) for back in range(1, 24)]
            labels = {one.timestamp(): f"{one:%H:%M}" for one in moments}
        every = math.ceil(len(labels) * _LABEL_COLUMNS / self.columns)
        self.set_xticks(list(labels)[::every])
        self.set_x_formatter(_Labels(labels.__getitem__))
