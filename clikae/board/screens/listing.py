"""A screen with one cursor that runs through one or more lists."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, TypeVar

from textual import events
from textual.content import Content

from clikae.board.background import Feed
from clikae.board.screens.page import Page
from clikae.board.state import identity, session_of
from clikae.board.themes import CAUTION
from clikae.board.widgets.cells import plain
from clikae.board.widgets.cursor import Cursor
from clikae.board.widgets.rowlist import RowList
from clikae.model import formatting
from clikae.text.message import Message

T = TypeVar("T")


class Listing(Page[T]):
    """A screen of lists."""

    def __init__(self) -> None:
        super().__init__()
        self.cursor: Cursor[Any] = Cursor(identity)
        self._starts: dict[RowList, int] = {}  # where each list's rows begin, for the cursor

    @property
    def selected(self) -> object:
        return self.cursor.item

    def set_rows(self, lists: Mapping[RowList, Sequence[object]], first: object = None) -> None:
        """Let the cursor run through these, in order. Until it is moved, it is on `first`."""
        start = 0
        self._starts = {}
        for widget, rows in lists.items():
            self._starts[widget] = start
            start += len(rows)
        filled = [rows for rows in lists.values() if rows]
        self.cursor.set_rows(filled[0] if len(filled) == 1 else list(chain(*filled)), first)

    def select(self, row: object) -> None:
        self.cursor.select(row)
        self.show_selection()

    def show_selection(self) -> None:
        position = self.cursor.position
        for widget, start in self._starts.items():
            is_here = position is not None and 0 <= position - start < len(widget.rows)
            widget.point_at(position - start if position is not None and is_here else None)
        super().show_selection()

    def advice_on_marks(self) -> Content | None:
        """What to say of a move to the trash that can be undone, or of the marked sessions."""
        state = self.state
        if state.discard:
            sessions = formatting.count(len(state.discard.sessions), "session")
            return plain(Message("discarding_advice", sessions=sessions), CAUTION)
        if state.marked:
            return plain(Message("marked_advice", count=len(state.marked)), CAUTION)
        return None

    async def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self.set_focus(None)
        self.cursor.go_to(self._starts[event.rows] + event.position)
        self.show_selection()
        if event.wants_menu:
            self.action_flow("preferences.row_menu")
        elif event.is_double:
            self.app.simulate_key("enter")

    def action_move(self, direction: int) -> None:
        self.cursor.step(direction)
        self.show_selection()

    def action_page(self, direction: int) -> None:
        tallest = max((widget.size.height for widget in self._starts), default=0)
        self.cursor.page(direction * max(1, tallest - 1))
        self.show_selection()

    def action_jump(self, number: int) -> None:
        self.cursor.jump(number)
        self.show_selection()

    def action_mark(self) -> None:
        session = session_of(self.selected)
        if session and not self.state.marked.pop(identity(session), None):
            self.state.marked[identity(session)] = session
        self.cursor.page(1)
        self.redraw()


class FedListing(Listing[None]):
    """A screen of lists that has a feed of its own, and keeps that feed's error to show."""

    reading: Feed[Any]

    def __init__(self) -> None:
        super().__init__()
        self._problem = ""

    def on_mount(self) -> None:
        self.reading.start(self)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        self.reading.poke()

    def _failed(self, error: Exception) -> None:
        self._problem = self.board.words_for(error)
        self.redraw()
