"""The timeline of resets: a line for each window, that runs from now until it starts again."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from textual.content import Content

from clikae.board.rows.gauges import level_style
from clikae.board.themes import FAINT, MUTED
from clikae.board.widgets.cells import GAP, cell, line, number, plain, widest
from clikae.model import formatting
from clikae.model.fuel import WEEK, Reading, Window

_WHEN_WIDTH = len("Thu 14:00")


class Reset(NamedTuple):
    """A window whose reset is known."""

    at: float
    name: str
    window: Window


class ResetRows:
    """Draws the resets as they are at one moment, soonest first. The first row is the axis."""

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

    def rows(self) -> list[Reset | None]:
        return [None, *self._resets] if self._resets else []

    def draw(self, reset: Reset | None, width: int) -> Content:
        before = self._name_width + len(" 100%") + _WHEN_WIDTH + 2 * len(GAP)
        track = max(0, width - before - len(GAP))
        if reset is None:
            return line(Content(" " * before), self._axis(track))
        used = level_style(reset.window.used_percent or 0)
        length = min(track - 1, self._column(reset.at, track))
        end = "●" if reset.at - self._now <= WEEK else "→"
        return line(
            cell(reset.name, self._name_width) + number(formatting.percent(reset.window), 5, used),
            cell(formatting.clock(reset.at, self._now), _WHEN_WIDTH + len(GAP), MUTED),
            Content.assemble(("━" * length + end, used), ("┄" * (track - length - 1), FAINT))
            if track
            else Content(),
        )

    def _column(self, moment: float, track: int) -> int:
        return int((moment - self._now) / WEEK * track)

    def _axis(self, track: int) -> Content:
        """The name of each day stands at its midnight, where there is room."""
        axis = "now"
        today = datetime.combine(date.fromtimestamp(self._now), datetime.min.time())
        for ahead in range(1, 8):
            midnight = today + timedelta(ahead)
            column = self._column(midnight.timestamp(), track)
            if len(axis) < column <= track - 3:
                axis = f"{axis:<{column}}{midnight:%a}"
        return plain(axis[:track], MUTED)
