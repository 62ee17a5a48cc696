"""Drawing one row of the board as a line, in whatever width there is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content

from clikae.adapters.registry import ENGINES
from clikae.board.cells import GAP, cell, dot, line, meter, plain
from clikae.board.cursor import Label
from clikae.board.state import BoardState, Live, Row
from clikae.board.themes import BAD, CAUTION, GOOD, HEADING, MUTED, STATE_STYLES
from clikae.model import formatting
from clikae.model.fuel import DAY, Reading, Window
from clikae.model.session import Session, believable
from clikae.sessions import retention

_GAUGE_TRIMMINGS = 1 + len(" 100%") + 2
_STATE_WIDTH = len("dry · back 19:00 (1h 30m)")
_ACTIVITY_STYLES = {"waiting": f"bold {CAUTION}", "busy": GOOD, "dry": BAD}


class _Columns(NamedTuple):
    name: int
    engine: int
    account: int
    plan: int
    label: int
    bar: int
    state: int
    seen: int


class RowRenderer:
    """Draws the rows of one state, at one moment."""

    def __init__(self, state: BoardState, now: float) -> None:
        self._state = state
        self._now = now
        self._terms = state.search.terms
        self._columns = cache(self._fit_columns)
        self._tank_width = min(
            24, max((len(reading.tank.key) for reading in state.readings), default=0)
        )

    def draw(self, row: Row, width: int) -> Content:
        if isinstance(row, Label):
            return line(plain(row.heading, HEADING), plain(row.remark, MUTED))
        if isinstance(row, Reading):
            return self._tank(row, self._columns(width))
        return self._live(row, width) if isinstance(row, Live) else self._session(row, width)

    def _fit_columns(self, width: int) -> _Columns:
        """Name, meters and state always show.

        What room is left goes to the rest, in order of use.
        """
        readings = self._state.readings

        def widest(texts: Iterable[str | None], limit: int) -> int:
            return min(limit, max((cell_len(text or "") for text in texts), default=0))

        longest = widest((reading.tank.name for reading in readings), 40)
        name = min(longest, max(8, width // 6))
        engine = widest((reading.tank.engine for reading in readings), 10)
        label = max(
            2,
            widest(
                (
                    w.label
                    for reading in readings
                    for w in _slots(reading.windows)
                    if w and w.minutes
                ),
                4,
            ),
        )
        room = width - (2 + name + 2) - (engine + 2) - 2 * (label + _GAUGE_TRIMMINGS) - _STATE_WIDTH
        bar = min(5, max(0, room // 2))
        room -= 2 * bar

        def grant(wanted: int, gap: int = 2) -> int:
            nonlocal room
            granted = wanted if wanted and room >= wanted + gap else 0
            room -= granted and granted + gap
            return granted

        name += grant(min(longest - name, max(0, room)), gap=0)
        account = grant(widest((reading.account.email for reading in readings), 32))
        bar += grant(10, gap=0) // 2
        state = _STATE_WIDTH + grant(12, gap=0)
        plan = grant(widest((reading.account.plan for reading in readings), 12))
        seen = grant(
            widest((formatting.provenance(reading, self._now) for reading in readings), 42)
        )
        bar += grant(20, gap=0) // 2
        return _Columns(
            name, engine, account, plan, label, bar, state + min(room, 20 if seen else room), seen
        )

    def _tank(self, reading: Reading, columns: _Columns) -> Content:
        slots = _slots(reading.windows)
        meter_width = columns.label + columns.bar + _GAUGE_TRIMMINGS
        meters = [
            self._gauge(reading, window, columns) if window else Content(" " * (meter_width - 2))
            for window in slots
        ]
        width = columns.state
        if not any(slots) and self._compared(reading, 999, with_age=False).cell_length > width:
            meters = []
            width = width + 2 * meter_width
        return line(
            Content.assemble(dot(reading), " ", cell(reading.tank.name, columns.name, "bold")),
            cell(reading.tank.engine, columns.engine, MUTED),
            cell(reading.account.email or "", columns.account, MUTED),
            cell(reading.account.plan or "", columns.plan, MUTED),
            *meters,
            self._compared(reading, width, with_age=not columns.seen).truncate(
                width, ellipsis=True, pad=True
            ),
            cell(formatting.provenance(reading, self._now), columns.seen, MUTED),
        )

    def _compared(self, reading: Reading, width: int, *, with_age: bool) -> Content:
        """The state in words, then as many remarks as fit whole."""
        verdict = formatting.verdict(reading, self._now) if self._state.has_readings else "…"
        if reading.resets_at and self._state.has_readings:
            wordings = formatting.verdict_wordings(reading, self._now)
            verdict = next((wording for wording in wordings if cell_len(wording) <= width), verdict)
        remarks = (
            "unreadable file" if reading.problems else "",
            formatting.MACHINE_WIDE if ENGINES[reading.tank.engine].machine_wide else "",
            ""
            if any(_slots(reading.windows))
            else formatting.usage(reading),  # pools, which have no meter of their own
            f"same account as {reading.twins[0].partition('/')[2]}"
            if reading.twins and with_age
            else "",
            f"seen {formatting.ago(reading.observed_at, self._now)}"
            if with_age and reading.observed_at
            else "",
            "" if reading.resets_at else formatting.next_reset(reading, self._now),
        )
        words = plain(verdict, STATE_STYLES[reading.state])
        for remark in filter(None, remarks):
            if words.cell_length + 3 + cell_len(remark) <= width:
                words += plain(f" · {remark}", MUTED)
        return words

    def _gauge(self, reading: Reading, window: Window, columns: _Columns) -> Content:
        label = window.label if window.minutes else ""
        return Content.assemble(
            (f"{label:>{columns.label}} ", MUTED), meter(reading, window, columns.bar)
        )

    def _live(self, row: Live, width: int) -> Content:
        open_session, session = row
        style = _ACTIVITY_STYLES.get(open_session.state_code, MUTED)
        place = min(40, width - 76) if width >= 90 else 0
        title = min(50, width - 2 - (self._tank_width + 2) - (22 + 2) - (place and place + 2))
        return line(
            Content.assemble(("◆ ", style), cell(row.title, title)),
            cell(open_session.tank.key, self._tank_width, MUTED),
            cell(open_session.state, 22, style),
            cell(
                formatting.place(open_session.cwd or (session.cwd if session else None)),
                place,
                MUTED,
            ),
        )

    def _session(self, session: Session, width: int) -> Content:
        tank = self._tank_width if width >= 44 else 0
        place = min(28, width // 5) if self._state.shows_every_directory and width >= 72 else 0
        room = width - 2 - (tank and tank + 2) - (place and place + 2) - 6
        open_session = next(
            (row.open_session for row in self._state.live if session.is_open_as(row.open_session)),
            None,
        )
        mark = (
            ("◆ ", _ACTIVITY_STYLES.get(open_session.state_code, MUTED)) if open_session else "  "
        )
        note = plain("diverged", CAUTION) if session.diverged else Content()
        room -= note.cell_length + len(GAP) if note else 0
        title = cell(session.title, room, "", self._terms)
        expiring = bool(retention.expiry_warning(session, self._now))
        age = (
            formatting.age(self._now - session.updated_at)
            if believable(session.updated_at, self._now)
            else "?"
        )
        extra = session.recap
        if session.snippet and session.snippet != session.title:
            extra = formatting.hit(session) + session.snippet
        if extra and room >= 64:
            name = max(30, min(cell_len(session.title), room // 2))
            title = line(
                cell(session.title, name, "", self._terms),
                cell(extra, room - name - 2, MUTED, self._terms),
            )
        return line(
            Content.assemble(mark, title),
            note,
            cell(session.tank.key, tank, MUTED),
            cell(_tail(formatting.place(session.cwd), place), place, MUTED),
            plain(f"{('!' if expiring else '') + age:>4}", CAUTION if expiring else MUTED),
        )


def _tail(path: str, width: int) -> str:
    """The end of a path says most about it."""
    return path if len(path) <= width else "…" + path[len(path) - width + 1 :]


def _slots(windows: Sequence[Window]) -> tuple[Window | None, Window | None]:
    """The short window and the long one, so that like lines up with like from tank to tank."""
    general = [window for window in windows if window.model is None]
    short = [window for window in general if (window.minutes or 0) * 60 < DAY]
    long = [window for window in general if window not in short]

    def fullest(group: list[Window]) -> Window | None:
        return max(group, key=lambda window: window.used_percent or 0, default=None)

    return fullest(short), fullest(long)
