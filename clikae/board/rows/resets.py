"""The timeline of resets: a line for each window, that runs from now until it starts again."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content

from clikae.board.rows.gauges import level_style
from clikae.board.themes import FAINT, HEADING, MUTED
from clikae.board.widgets.cells import GAP, cell, fit, line, number, plain, widest
from clikae.model import dates, formatting
from clikae.model.fuel import HOUR, WEEK, Reading, Window
from clikae.text.language import translated
from clikae.text.message import Message
from clikae.text.phrase import Phrase

_SOON = 6 * HOUR
_WHEN_WIDTH = len("Thu 14:00")
_LEAST_TRACK = 12


class Reset(NamedTuple):
    """A window whose reset is known."""

    at: float
    name: str
    window: Window


class Axis(NamedTuple):
    """The heading of some resets, with the times along their lines."""

    heading: str
    span: float


class ResetRows:
    """Draws the resets as they are at one moment: the next hours, and then the week."""

    def __init__(self, readings: Sequence[Reading], now: float) -> None:
        self._now = now
        resets = (
            Reset(window.resets_at, f"{reading.tank.key} {formatting.window_name(window)}", window)
            for reading in readings
            for window in reading.windows
            if window.resets_at and window.resets_at > now
        )
        self._resets = sorted(resets, key=lambda reset: reset[:2])
        self._name_width = widest((reset.name for reset in self._resets), 26)

    def rows(self) -> list[Reset | Axis]:
        rows: list[Reset | Axis] = []
        for axis in (Axis(Message("next_hours"), _SOON), Axis(Message("next_days"), WEEK)):
            resets = [reset for reset in self._resets if self._span_of(reset) == axis.span]
            rows += [axis, *resets] if resets else []
        return rows

    def _span_of(self, reset: Reset) -> float:
        return _SOON if reset.at - self._now <= _SOON else WEEK

    def draw(self, row: Reset | Axis, width: int) -> Content:
        before = self._name_width + len(" 100%") + len(GAP) + _WHEN_WIDTH
        track = width - before - len(GAP)
        track = track if track >= _LEAST_TRACK else 0
        if isinstance(row, Axis):
            return line(cell(row.heading, before, HEADING), self._times(row.span, track))
        used = level_style(row.window.used_percent or 0)
        span = self._span_of(row)
        left = row.at - self._now
        when = (
            Phrase("in {time}", time=formatting.countdown(left))
            if span == _SOON
            else formatting.clock(row.at, self._now)
        )
        length = min(track - 1, int(left / span * track))
        end = "●" if left <= span else "→"
        drawn = Content.assemble(("━" * length + end, used), ("┄" * (track - length - 1), FAINT))
        return line(
            cell(row.name, self._name_width) + number(formatting.percent(row.window), 5, used),
            cell(when, _WHEN_WIDTH, MUTED),
            drawn if track else Content(),
        )

    def _times(self, span: float, track: int) -> Content:
        """Each hour or each day stands at its start, where there is room."""
        start = datetime.fromtimestamp(self._now).replace(minute=0, second=0, microsecond=0)
        if span == _SOON:
            marks = [start + timedelta(hours=ahead) for ahead in range(1, 7)]
        else:
            marks = [start.replace(hour=0) + timedelta(ahead) for ahead in range(1, 8)]
        axis = translated(Phrase("now"))
        for moment in marks:
            column = int((moment.timestamp() - self._now) / span * track)
            weekday = translated(dates.weekday(moment.timetuple()))
            label = f"{moment:%H:%M}" if span == _SOON else weekday
            if cell_len(axis) < column <= track - cell_len(label):
                axis = fit(axis, column) + label
        return plain(axis if track else "", MUTED)
