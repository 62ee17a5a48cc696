"""The rows of the tanks, in whatever width there is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from textual.content import Content

from clikae.adapters.registry import ENGINES
from clikae.board.rows.gauges import FIGURE_WIDTH, dot, meter, short_time
from clikae.board.state import TankFacts
from clikae.board.themes import CAUTION, HEADING, MUTED, STATE_STYLES
from clikae.board.widgets.cells import GAP, cell, line, plain, widest
from clikae.board.widgets.cursor import Label
from clikae.fuel import forecast
from clikae.model import formatting
from clikae.model.fuel import DAY, Reading, Window
from clikae.text.language import translated
from clikae.text.message import Message
from clikae.text.phrase import Phrase

_LEAST_FOR_NOTES = 20
_ROOMY_FOR_NOTES = 44
_LONGEST_BAR = 16


class _Columns(NamedTuple):
    name: int
    engine: int
    account: int
    label: int
    bar: int
    resets: tuple[int, int]  # for the short window and the long one
    has_full_times: bool
    notes: int


class TankRows:
    """Draws the tanks as they are at one moment."""

    def __init__(self, tanks: TankFacts, now: float) -> None:
        self._tanks = tanks
        self._now = now
        self._columns = cache(self._fit_columns)

    def rows(self) -> list[Reading | Label]:
        readings = self._tanks.readings
        if not readings:
            return [
                Label(Message("no_tanks_yet")),
                Label("", Message("make_first_tank")),
                Label("", Message("or_set_up")),
            ]
        rows = self._with_other_windows([one for one in readings if not one.tank.solo])
        solo = self._with_other_windows([one for one in readings if one.tank.solo])
        if solo:
            rows += [Label(Phrase("Solo")), *solo]
        if all(reading.tank.is_default for reading in readings):
            rows.append(Label("", Message("add_second_account")))
        return rows

    def legend(self) -> str:
        has_windows = any(reading.windows for reading in self._tanks.readings)
        return Message("tanks_legend") if has_windows else ""

    def _with_other_windows(self, readings: Sequence[Reading]) -> list[Reading | Label]:
        """Windows that have no column, such as one model's, get a line below their tank."""
        rows: list[Reading | Label] = []
        for reading in readings:
            others = [
                f"{formatting.window_name(window)} {formatting.percent(window)} "
                f"{translated(short_time(window.resets_at, self._now))}".rstrip()
                for window in reading.windows
                if window not in main_windows(reading.windows)
            ]
            rows += [reading, Label("", "   ↳ " + " · ".join(others))] if others else [reading]
        return rows

    def draw(self, reading: Reading, width: int) -> Content:
        columns = self._columns(width)
        windows = main_windows(reading.windows)
        gauges = [
            self._gauge(reading, window, columns, reset)
            for window, reset in zip(windows, columns.resets, strict=True)
        ]
        room = columns.notes
        if not any(windows) and notes_that_fit(self.notes(reading)[:2], 999).cell_length > room:
            room += line(*gauges).cell_length + len(GAP)
            gauges = []
        return line(
            Content.assemble(dot(reading), " ", cell(reading.tank.name, columns.name, "bold")),
            cell(reading.tank.engine, columns.engine, MUTED),
            cell(reading.account.email or "", columns.account, MUTED),
            *gauges,
            notes_that_fit(self.notes(reading, is_brief=room < _ROOMY_FOR_NOTES), room),
        )

    def _fit_columns(self, width: int) -> _Columns:
        """The name and each window's figure and reset always show. The rest share what is left."""
        readings = self._tanks.readings
        pairs = [main_windows(reading.windows) for reading in readings]
        name = widest((reading.tank.name for reading in readings), max(8, width // 6))
        engine = widest((reading.tank.engine for reading in readings), 10) if width >= 50 else 0
        label = max(2, widest((one.label for pair in pairs for one in pair if one), 5))
        has_full_times = width >= 100
        short, long = (
            widest((self._reset(pair[side], has_full_times) for pair in pairs), 12)
            for side in (0, 1)
        )
        gauges = 2 * (label + FIGURE_WIDTH + 1 + len(GAP)) + short + long
        room = width - (2 + name + len(GAP)) - (engine and engine + len(GAP)) - gauges
        spare = max(room - _ROOMY_FOR_NOTES, min(12, room - _LEAST_FOR_NOTES))
        bar = min(_LONGEST_BAR, spare // 2 - 1) if spare >= 8 else 0
        room -= bar and 2 * (bar + 1)
        account = widest((reading.account.email for reading in readings), 32)
        account = account if room - account >= _ROOMY_FOR_NOTES + 20 else 0
        room -= account and account + len(GAP)
        return _Columns(name, engine, account, label, bar, (short, long), has_full_times, room)

    def _reset(self, window: Window | None, in_full: bool) -> str:
        if window is None or window.resets_at is None:
            return ""
        return (formatting.clock if in_full else short_time)(window.resets_at, self._now)

    def _gauge(
        self, reading: Reading, window: Window | None, columns: _Columns, reset: int
    ) -> Content:
        space = " " * bool(columns.bar)
        if window is None:
            return Content(space + " " * (columns.label + columns.bar + FIGURE_WIDTH + 1 + reset))
        return Content.assemble(
            (f"{window.label:>{columns.label}}{space}", MUTED),
            meter(reading, window, columns.bar),
            " ",
            cell(self._reset(window, columns.has_full_times), reset, MUTED),
        )

    def notes(self, reading: Reading, *, is_brief: bool = False) -> list[Content]:
        """The state in words, and then what else there is to say, the most important first."""
        if not self._tanks.has_readings:
            return [plain("…", MUTED)]
        state = plain(self._state_in_words(reading, is_brief), STATE_STYLES[reading.state])
        return [state, *(plain(*note) for note in self._remarks(reading, is_brief) if note[0])]

    def _state_in_words(self, reading: Reading, is_brief: bool) -> str:
        if reading.resets_at and is_brief:
            return formatting.verdict_wordings(reading, self._now)[-1]
        return formatting.verdict(reading, self._now)

    def _remarks(self, reading: Reading, is_brief: bool) -> Iterator[tuple[str, str]]:
        tank = reading.tank
        now = self._now
        ahead = forecast.of(reading, now)
        is_next = tank.key in self._tanks.next
        if reading.problems:
            yield Phrase("unreadable file"), CAUTION
        if is_next:
            yield Phrase("next"), HEADING
        if tank.standby:
            yield Message("not_in_reserve"), CAUTION
        if ahead.runs_dry_at:
            time = short_time(ahead.runs_dry_at, now)
            yield (
                (Phrase("dry ~{time}", time=time) if is_brief else Message("dry_by", clock=time)),
                CAUTION,
            )
        for folder, keys in self._tanks.bindings.items():
            if tank.key in keys:
                place = formatting.place(folder)
                yield (place if is_brief else Message("bound_to", path=place)), ""
        if is_next:
            yield self._tanks.next[tank.key], MUTED
        elif ahead.lapses_percent:
            yield Message("lapses_short", percent=ahead.lapses_percent), MUTED
        if ENGINES[tank.engine].machine_wide:
            yield formatting.MACHINE_WIDE, MUTED
        if reading.twins:
            yield Message("same_account_as", tank=reading.twins[0].partition("/")[2]), MUTED
        if reading.observed_at:
            yield Phrase("seen {when}", when=formatting.ago(reading.observed_at, now)), MUTED


def notes_that_fit(notes: Sequence[Content], width: int) -> Content:
    """The first note, and as many of the others as fit whole."""
    words = notes[0].truncate(max(0, width), ellipsis=True)
    for note in notes[1:]:
        if words.cell_length + len(" · ") + note.cell_length <= width:
            words = Content.assemble(words, (" · ", MUTED), note)
    return words


def main_windows(windows: Sequence[Window]) -> tuple[Window | None, Window | None]:
    """The short window and the long one, so that like lines up with like from tank to tank."""
    general = [window for window in windows if window.model is None]
    short = [window for window in general if (window.minutes or 0) * 60 < DAY]
    long = [window for window in general if window not in short]

    def fullest(group: list[Window]) -> Window | None:
        return max(group, key=lambda window: window.used_percent or 0, default=None)

    return fullest(short), fullest(long)
