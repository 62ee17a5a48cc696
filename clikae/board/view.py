"""How the board is laid out and drawn. `screen.py` adds what its keys do."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Static

from clikae.board.bar import Bar
from clikae.board.cells import fit, plain
from clikae.board.cursor import Cursor, Label
from clikae.board.detail import Detail
from clikae.board.lines import RowRenderer
from clikae.board.loaders import Loaders
from clikae.board.rowlist import RowList
from clikae.board.search_box import SearchBox
from clikae.board.state import BoardState, Item, Row, identity, session_of
from clikae.board.themes import CAUTION, KEY, MUTED
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.plain_text import one_line
from clikae.text.errors import ClikaeError, explained

T = TypeVar("T")
_CLOCK_SECONDS = 20  # ages and countdowns move on even when no file does
_WARNING_SECONDS = 15
_WIDE_COLUMNS = 100
_SHORT_ROWS = 20


class BoardView(Screen[None]):
    """The board's layout and drawing, and the helpers that its keys share."""

    AUTO_FOCUS = ""

    def __init__(self, state: BoardState) -> None:
        super().__init__()
        self.state = state
        self.cursor: Cursor[Item] = Cursor(identity)
        self.loaders = Loaders(state, self.call_later, self.redraw, self._draw_selection)
        self.upper = RowList("upper")
        self.lower = RowList("lower")
        self.detail = Detail()
        self._title = Bar(id="title")
        self._advice = Bar(id="advice")
        self.search_box = SearchBox()
        self._search_line = Horizontal(Static("/ "), self.search_box, id="search")
        self._upper_count = 0
        self._last_trouble: str | None = None
        self._last_warnings: tuple[str, ...] = ()

    @property
    def typing(self) -> bool:
        """Whether keys go to the search box."""
        return self.focused is self.search_box

    def set_typing(self, is_typing: bool) -> None:
        self._search_line.display = is_typing or bool(self.state.query)
        self.set_focus(self.search_box if is_typing else None, scroll_visible=False)

    def compose(self) -> ComposeResult:
        yield self._title
        yield self.upper
        yield self._search_line
        yield Container(self.lower, self.detail, id="sessions")
        yield self._advice
        yield Footer(show_command_palette=False, compact=True)

    def on_mount(self) -> None:
        self.search_box.add_text(self.state.query)
        self.set_typing(self.state.picker)
        self.redraw()
        # After the first frame, which threads would slow down.
        self.call_after_refresh(self.loaders.start)
        if self.state.news:
            news = "\n".join(map(one_line, self.state.news))
            self.notify(news, timeout=_WARNING_SECONDS, markup=False)
        self.set_interval(_CLOCK_SECONDS, self.redraw)

    def on_unmount(self) -> None:
        self.loaders.stop()

    def on_resize(self, event: events.Resize) -> None:
        self.redraw()

    def redraw(self) -> None:
        state = self.state
        lines = RowRenderer(self.state, time.time())
        width, height = self.app.size
        self.set_class(width < _WIDE_COLUMNS, "-narrow")
        self.set_class(height < _SHORT_ROWS, "-short")
        upper = state.upper_rows()
        lower = state.lower_rows()
        self._fill(self.upper, upper, lines)
        self._fill(self.lower, lower, lines)
        self.upper.display = bool(upper)
        self.upper.styles.height = min(len(upper), max(3, height - (12 if len(lower) > 1 else 10)))
        self._upper_count = len(upper)
        self.cursor.set_rows(upper + lower, self.state.bound and Reading(self.state.bound))
        where = f"{formatting.place(state.cwd)} · autonomy {state.autonomy}"
        room = max(0, width - 10)
        where = fit(where, room) if len(where) > room else where
        self._title.show(Content.assemble(("clikae", KEY), plain(where, MUTED).right(room + 2)))
        if state.trouble and state.trouble != self._last_trouble:
            # The advice line may be too short for it.
            self.notify(one_line(state.trouble), severity="error", markup=False)
        self._last_trouble = state.trouble
        warnings = (*state.problems, *state.unreadable[:1])
        for warning in warnings:
            if warning not in self._last_warnings:
                self.notify(
                    one_line(warning), severity="warning", timeout=_WARNING_SECONDS, markup=False
                )
        self._last_warnings = warnings
        self.show_cursor()

    @staticmethod
    def _fill(widget: RowList, rows: Sequence[Row], lines: RowRenderer) -> None:
        widget.show(
            rows,
            lambda n, width: lines.draw(rows[n], width),
            lambda n: n >= len(rows) or isinstance(rows[n], Label),
        )

    def show_cursor(self) -> None:
        position = self.cursor.position
        split = self._upper_count
        self.upper.point_at(position if position is not None and position < split else None)
        self.lower.point_at(
            position - split if position is not None and position >= split else None
        )
        self._draw_selection()

    def _draw_selection(self) -> None:
        item = self.cursor.item
        previewed, said, cost = self.loaders.preview
        session = session_of(item)
        if session:
            self.loaders.load_preview(session)
        current = session and previewed and identity(session) == identity(previewed)
        self.detail.show(
            item, said if current else (), cost if current else None, self.state.search.terms
        )
        self.detail.visible = item is not None
        advice, urgent = self.state.advice(item, time.time(), is_typing=self.typing)
        self._advice.show(plain(advice, CAUTION if urgent else MUTED))

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self.cursor.go_to(event.position + (self._upper_count if event.rows is self.lower else 0))
        self.show_cursor()
        if event.double:
            self.call_later(self.run_action, "open")

    def action_move(self, direction: int) -> None:
        self.cursor.step(direction)
        self.show_cursor()

    def action_page(self, direction: int) -> None:
        self.cursor.page(direction * max(1, self.lower.size.height - 1))
        self.show_cursor()

    def action_jump(self, number: int) -> None:
        self.cursor.jump(number)
        self.show_cursor()

    def _reload(self) -> None:
        self.state.set_fleet(self.state.fleet.reloaded())
        self.loaders.fuel.poke()
        self.redraw()

    def _ask(self, dialog: Any, then: Callable[[Any], None]) -> None:
        def answered(answer: object) -> None:
            if answer is not None:
                with self._reporting():
                    then(answer)

        self.app.push_screen(dialog, answered)

    def _warn(self, warnings: Sequence[str]) -> None:
        if warnings:
            self.notify("\n".join(map(one_line, warnings[:5])), severity="warning", markup=False)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (ClikaeError, OSError) as error:
            self._warn([str(explained(error))])

    def _in_background(
        self, work: Callable[[], T], then: Callable[[T], object] | None = None
    ) -> None:
        """Run what may wait for a lock, a keychain or an agent.

        `then` gets its result, on this thread.
        """

        def finish(result: T) -> None:
            with self._reporting():
                if then:
                    then(result)

        def run() -> None:
            with self._reporting():
                self.call_later(finish, work())

        self.loaders.run_task(run)
