"""Usage: what was spent each day and on what, each tank's fuel over time, and the resets."""

from __future__ import annotations

import time
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from clikae.board import actions, advice, spending
from clikae.board.background import Feed
from clikae.board.rows.resets import ResetRows
from clikae.board.rows.spending import Measure, Spending, SpendingRows
from clikae.board.screens.listing import Listing
from clikae.board.screens.panes import LEAST_WIDTH_BESIDE
from clikae.board.spending import DaySpending, ProjectSpending
from clikae.board.themes import BAD, MUTED
from clikae.board.widgets.cells import plain
from clikae.board.widgets.rowlist import RowList
from clikae.model import dates, formatting
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined

if TYPE_CHECKING:
    from clikae.board.widgets.chart_panels import DaysPanel, FuelPanel
    from clikae.board.widgets.charts import DaysChart

T = TypeVar("T")

_STACKINGS = ("tank", "project", "model")
_PERIODS = (30, 90, 7)
_LEAST_HEIGHT_FOR_BOTH = 34


class _Wanted(NamedTuple):
    """Which figures are to be read."""

    days: int = _PERIODS[0]
    stacking: str = _STACKINGS[0]
    day: DaySpending | None = None  # the one that was drilled into
    project: ProjectSpending | None = None  # likewise, within that day


class _Figures(NamedTuple):
    wanted: _Wanted = _Wanted()
    days: Sequence[DaySpending] = ()
    rows: Sequence[Spending] = ()


class UsageScreen(Listing[None]):
    """The screen of charts."""

    CSS_PATH = "usage.tcss"
    TAB = "usage"
    GROUPS = (actions.USAGE, actions.SCREENS, actions.MOVE, actions.BOARD)

    def __init__(self) -> None:
        super().__init__()
        self._wanted = _Wanted()
        self._figures = _Figures()
        self._came_from: Spending | None = None  # the row to select, on the way back up
        self._measure = Measure(is_cost=True)
        self._is_weekly = True
        self._shows_fuel = False
        self._problem = ""
        self._read_for: object = None  # the sessions as they were at the last reading
        self._list = RowList("spending")
        self._resets = RowList("resets")
        self._spending_half = Container(self._list, classes="half")
        self._fuel_half = Container(self._resets, classes="half")
        self._panels: tuple[DaysPanel, FuelPanel] | None = None
        self._reading = Feed(self.board.background, self._read, self._show, on_error=self._failed)

    def compose_body(self) -> ComposeResult:
        yield self._spending_half
        yield self._fuel_half

    def on_mount(self) -> None:
        self._reading.start(self)
        self.run_worker(self._add_charts())

    async def _add_charts(self) -> None:
        try:
            module = await self.board.work(
                lambda: import_module("clikae.board.widgets.chart_panels")
            )
        except ImportError as error:  # the lists are still worth having
            self._failed(error)
            return
        panels = (module.DaysPanel(), module.FuelPanel())
        await self._spending_half.mount(panels[0], before=0)
        await self._fuel_half.mount(panels[1], before=0)
        self._panels = panels
        self.redraw()

    def _read(self) -> _Figures:
        wanted = self._wanted
        fleet = self.state.fleet
        days = spending.by_day(fleet, wanted.days, wanted.stacking)
        if wanted.day is None:
            return _Figures(wanted, days, days)
        if wanted.project is None:
            return _Figures(wanted, days, spending.by_project(fleet, wanted.day.scope))
        sessions = spending.by_session(fleet, wanted.day.scope)
        return _Figures(
            wanted, days, [one for one in sessions if one.project == wanted.project.project]
        )

    def _show(self, figures: _Figures) -> None:
        if figures.wanted != self._wanted:
            return
        has_changed_level = figures.wanted[2:] != self._figures.wanted[2:]
        self._figures = figures
        self._problem = ""
        self.cursor.placed = self.cursor.placed and not has_changed_level
        self.redraw()
        if has_changed_level and self._came_from:
            self.select(self._came_from)

    def _failed(self, error: Exception) -> None:
        self._problem = self.board.words_for(error)
        self.redraw()

    @property
    def _is_cramped(self) -> bool:
        width, height = self.app.size
        return height < _LEAST_HEIGHT_FOR_BOTH * (1 if width >= LEAST_WIDTH_BESIDE else 1.5)

    def draw(self) -> None:
        state = self.state
        if state.sessions is not self._read_for:
            self._read_for = state.sessions
            self._reading.poke()
        self.set_class(self.app.size.width < LEAST_WIDTH_BESIDE, "-narrow")
        self._spending_half.display = not (self._is_cramped and self._shows_fuel)
        self._fuel_half.display = self._shows_fuel or not self._is_cramped
        wanted, days, rows = self._figures
        draw = SpendingRows(rows, self._measure).draw
        self._list.show(_title_of(wanted), rows, draw, advice.on_indexing(state))
        self.set_rows({self._list: rows})
        resets = ResetRows(state.tanks.readings, time.time())
        self._resets.show(Phrase("Resets"), resets.rows(), resets.draw)
        if self._panels:
            tanks = [reading.tank.key for reading in state.tanks.readings]
            self._panels[0].show(days, self._measure, wanted.stacking, tanks)
            self._panels[1].show(state.tanks.readings, is_weekly=self._is_weekly)

    def show_selection(self) -> None:
        super().show_selection()
        day = self._figures.wanted.day or self.selected
        if self._panels and isinstance(day, DaySpending):
            self._panels[0].select(day.day)

    def conditions(self) -> set[str]:
        row = self.selected
        has_spending = self._spending_half.display
        holds = {
            "group": has_spending
            and isinstance(row, DaySpending | ProjectSpending)
            and row.spent.requests,
            "days": isinstance(row, DaySpending),
            "drilled": self._wanted.day,
            "spending": has_spending,
            "cramped": self._is_cramped,
        }
        return super().conditions() | {name for name, value in holds.items() if value}

    def advice(self) -> Content:
        if self._problem:
            return plain(self._problem, BAD)
        if not self._spending_half.display:
            return Content()
        unpriced = sorted({model for day in self._figures.days for model in day.spent.unpriced})
        more = Message("unpriced_on_board", models=", ".join(unpriced)) if unpriced else ""
        return plain(joined(" ", (Message("costs_are_estimates"), more)), MUTED)

    def _want(self, wanted: _Wanted, came_from: Spending | None = None) -> None:
        self._wanted = wanted
        self._came_from = came_from
        self._reading.poke()

    def on_days_chart_clicked(self, event: DaysChart.Clicked) -> None:
        day = next(one for one in self._figures.days if one.day == event.day)
        if self._wanted.day:
            self._want(self._wanted._replace(day=None, project=None), day)
        self.select(day)
        if event.is_double and day.spent.requests:
            self._want(self._wanted._replace(day=day, project=None))

    def action_drill(self) -> None:
        row = self.selected
        if isinstance(row, DaySpending):
            self._want(self._wanted._replace(day=row))
        elif isinstance(row, ProjectSpending):
            self._want(self._wanted._replace(project=row))

    async def action_back(self) -> None:
        wanted = self._wanted
        if wanted.project:
            self._want(wanted._replace(project=None), wanted.project)
        elif wanted.day:
            self._want(wanted._replace(day=None), wanted.day)
        else:
            await super().action_back()

    def action_move(self, direction: int) -> None:
        if self._spending_half.display:
            super().action_move(direction)
        else:
            self._resets.scroll_relative(y=direction, animate=False)

    def action_measure(self) -> None:
        self._measure = Measure(not self._measure.is_cost)
        self.redraw()

    def action_stack(self) -> None:
        self._want(self._wanted._replace(stacking=_after(self._wanted.stacking, _STACKINGS)))

    def action_period(self) -> None:
        self._want(_Wanted(_after(self._wanted.days, _PERIODS), self._wanted.stacking))

    def action_window(self) -> None:
        self._is_weekly = not self._is_weekly
        self._shows_fuel = True
        self.redraw()

    def action_view(self) -> None:
        self._shows_fuel = not self._shows_fuel
        self.redraw()


def _after(value: T, values: Sequence[T]) -> T:
    return values[(values.index(value) + 1) % len(values)]


def _title_of(wanted: _Wanted) -> str:
    path: list[str] = [Phrase("Days")]
    if wanted.day:
        path.append(dates.whole_day(wanted.day.day.timetuple()))
    if wanted.project:
        path.append(formatting.place(wanted.project.project))
    return joined(" › ", path)
