"""The two framed charts of the Usage screen, each with its legend."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import date

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from clikae.board import themes
from clikae.board.rows.spending import Measure, legend_entry
from clikae.board.rows.tanks import main_windows
from clikae.board.spending import DaySpending
from clikae.board.themes import Paint
from clikae.board.widgets.bar import Bar, Piece
from clikae.board.widgets.cells import plain
from clikae.board.widgets.charts import DaysChart, FuelChart, Series
from clikae.model import dates, formatting
from clikae.model.fuel import DAY, WEEK, Reading
from clikae.text.language import translated
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined

_STACKINGS: dict[str, str] = {
    word: word for word in (Phrase("tank"), Phrase("project"), Phrase("model"))
}


class Legend(Static):
    """The name of each colour. It has two lines, so that its changes cost no new layout."""

    def show(self, entries: Sequence[Content]) -> None:
        lines = [Content()]
        for entry in entries:
            if lines[-1] and lines[-1].cell_length + entry.cell_length > self.size.width:
                lines.append(Content())
            lines[-1] += entry + "   "
        self.update(Content("\n").join(line.rstrip() for line in lines), layout=False)


class DaysPanel(Vertical):
    """What was spent each day, stacked. A mark below the chart shows the selected day."""

    def __init__(self) -> None:
        super().__init__(classes="panel chart")
        self._chart = DaysChart("days")
        self._marker = Bar()
        self._legend = Legend()
        self._days: Sequence[date] = ()
        self._series: Sequence[Series] = ()
        self._measure = Measure(is_cost=True)
        self._total = ""
        self._subtitle_words = ""
        self._selected: date | None = None
        self._shown: tuple[object, ...] = ()

    def compose(self) -> ComposeResult:
        yield self._chart
        yield self._marker
        yield self._legend

    def show(
        self, days: Sequence[DaySpending], measure: Measure, stacking: str, first: Sequence[str]
    ) -> None:
        """The names in `first` have the first colours, in that order, if they all fit."""
        paints = themes.series_paints(self.app)
        oldest_first = days[::-1]
        amounts = [
            {name: measure.of(spent) for name, spent in day.parts.items()} for day in oldest_first
        ]
        shown = (amounts, [day.day for day in days], measure, stacking, paints)
        if shown == self._shown:
            return
        self._shown = shown
        self._days = [day.day for day in oldest_first]
        self._measure = measure
        self._series = _stacked(amounts, paints, first)
        self._chart.show(self._days, self._series, measure.on_axis)
        if measure.is_cost:
            self.border_title = plain(Message("cost_by_day", stacking=_STACKINGS[stacking]))
        else:
            self.border_title = plain(Message("tokens_by_day", stacking=_STACKINGS[stacking]))
        total = measure.in_words(sum(sum(day.values()) for day in amounts))
        self._total = Message("total_in_days", total=total, days=len(days))
        self.select(self._selected)

    def select(self, day: date | None) -> None:
        self._selected = day
        if day is None or day not in self._days:
            return
        start, width = self._chart.place_of(day)
        self._marker.show([Piece(Content(" " * start) + plain("▲" * width, themes.KEY))])
        entries = [plain(joined("", (dates.whole_day(day.timetuple()), ":")), themes.MUTED)]
        for series in self._series:
            value = series.values[self._days.index(day)]
            amount = self._measure.in_words(value) if value else ""
            entries.append(legend_entry(series.paint, series.name, amount))
        self._legend.show(entries)
        drawn = self._chart.columns
        remark = Message("only_last_days_drawn", days=drawn) if 1 < drawn < len(self._days) else ""
        self._show_total(translated(joined(" ", (self._total, remark))))

    def _show_total(self, words: str) -> None:
        if words != self._subtitle_words:
            self._subtitle_words = words
            self.border_subtitle = plain(words)

    def on_resize(self) -> None:
        self.call_after_refresh(self.select, self._selected)


def _stacked(
    amounts: Sequence[dict[str, float]], paints: Sequence[Paint], first: Sequence[str]
) -> list[Series]:
    """The largest parts have a colour each, and the rest share the last one."""
    totals: Counter[str] = Counter()
    for day in amounts:
        totals.update(day)
    names = [name for name, total in totals.most_common() if total]
    if set(names) <= set(first[: len(paints)]):
        paint_of = {
            name: paint for name, paint in zip(first, paints, strict=False) if name in names
        }
    else:
        paint_of = dict(zip(names, paints[:-1], strict=False))
    series = [
        Series(name, paint, [day.get(name, 0) for day in amounts])
        for name, paint in paint_of.items()
    ]
    rest = [sum(day[name] for name in day if name not in paint_of) for day in amounts]
    return [*series, Series("others", paints[-1], rest)] if any(rest) else series


class FuelPanel(Vertical):
    """How much of its window each tank had used, over the last week."""

    def __init__(self) -> None:
        super().__init__(classes="panel chart")
        self._chart = FuelChart("fuel")
        self._legend = Legend()
        self._entries: list[Content] = []
        self._shown: tuple[object, ...] = ()

    def compose(self) -> ComposeResult:
        yield self._chart
        yield self._legend

    def show(self, readings: Sequence[Reading], *, is_weekly: bool) -> None:
        paints = themes.series_paints(self.app)
        series = []
        self._entries = []
        for position, reading in enumerate(readings):
            window = main_windows(reading.windows)[is_weekly]
            if window and window.history:
                times, used = zip(*window.history, strict=True)
                paint = paints[position % len(paints)]
                series.append(Series(reading.tank.key, paint, used, times))
                self._entries.append(
                    legend_entry(paint, reading.tank.key, formatting.percent(window))
                )
        if (series, is_weekly) != self._shown:
            self._shown = (series, is_weekly)
            self._chart.show(series, WEEK if is_weekly else DAY)
        title = Message("weekly_fuel") if is_weekly else Message("short_fuel")
        self.border_title = plain(title)
        self.on_resize()

    def on_resize(self) -> None:
        self._legend.show(self._entries or [plain(Message("no_figures"), themes.MUTED)])
