"""Sessions: every session, with the search."""

from __future__ import annotations

import time
from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.content import Content
from textual.widgets import Static

from clikae.board import actions, advice, all_sessions
from clikae.board.rows.sessions import SessionRows
from clikae.board.screens.listing import Listing
from clikae.board.screens.panes import arrange
from clikae.board.widgets.cursor import Label
from clikae.board.widgets.preview import Preview
from clikae.board.widgets.rowlist import RowList
from clikae.board.widgets.text_box import TextBox
from clikae.model.session import Session
from clikae.text.message import Message
from clikae.text.phrase import Phrase

_SEARCH_BOX_ROWS = 1
_MOST_TO_GROUP = 3000  # of a search's matches. More would hold a keystroke up


class SessionsScreen(Listing[None]):
    """The screen of all sessions. On its own, it is the picker of `clikae resume`."""

    TAB = "sessions"
    GROUPS = (
        actions.SEARCH_BOX,
        actions.LIVE,
        actions.SESSION,
        actions.SESSIONS,
        actions.SCREENS,
        actions.NEW,
        actions.FLEET,
        actions.MOVE,
        actions.BOARD,
    )

    def __init__(self) -> None:
        super().__init__()
        self._box = TextBox(placeholder=Message("search_placeholder"))
        self._list = RowList("sessions")
        self._preview = Preview()
        self._is_by_project = False
        self._opens_when_found = False
        self._returns_home = False  # whether the search was begun on another screen

    def compose_body(self) -> ComposeResult:
        yield Horizontal(Static("/", classes="prompt"), self._box, classes="line")
        yield Container(Container(self._list, id="lists"), self._preview, id="panes")

    def on_mount(self) -> None:
        self._box.add_text(self.state.query)  # Textual fails on a box with text but no screen yet
        self.board.feeds.load_every_session()
        if self.state.picker:
            self.set_focus(self._box)

    def on_input_changed(self) -> None:
        self._follow_box()

    def _follow_box(self) -> None:
        state = self.state
        if self._box.value != state.query:
            state.query = self._box.value
            state.marked.clear()
            self._opens_when_found = False
            self.cursor.placed = False
            if not state.has_search:
                state.found = None
            self.board.feeds.search.poke()
            self.redraw()

    def draw(self) -> None:
        state = self.state
        title, rows, remark = self._found() if state.has_search else self._all()
        if state.hidden:
            rows = all_sessions.without(rows, state.hidden)
        if state.sessions.unreadable:
            rows = [*advice.on_unreadable(state), *rows]
        terms = state.search.highlighted
        drawn = SessionRows(
            state, rows, time.time(), with_project=not self._is_by_project, terms=terms
        )
        self._list.show(title, rows, drawn.draw, advice.on_indexing(state) or remark)
        arrange(self, self._preview, self.body_height - _SEARCH_BOX_ROWS, least_rows=18)
        self.set_rows({self._list: rows})
        if self._opens_when_found and not state.is_searching and state.sessions.indexing is None:
            self._opens_when_found = False
            self.call_later(self.action_open_found)

    def _all(self) -> tuple[str, Sequence[Session | Label], str]:
        every = self.state.sessions.every
        if every is None:
            return Message("all_sessions"), [], ""
        rows = every.by_project if self._is_by_project else every.by_time
        order = Message("by_project") if self._is_by_project else Message("by_time")
        return Message("all_sessions"), rows or [Label("", Message("none_recorded"))], order

    def _found(self) -> tuple[str, Sequence[Session | Label], str]:
        """While the full text is searched, titles are filtered, or else the last results stay."""
        state = self.state
        every = state.sessions.every
        by_title = every.with_title(state.search) if every and state.is_searching else []
        found = by_title or (state.found[1] if state.found else [])
        remark = Message("searching") if state.is_searching else ""
        title = Message("found_count", count=len(found)) if found else Phrase("Found")
        if not (found or remark):
            return title, [Label("", Message("nothing_matches"))], ""
        if self._is_by_project and len(found) <= _MOST_TO_GROUP:
            return title, all_sessions.by_project(found, state.projects), remark
        return title, found, remark

    def show_selection(self) -> None:
        super().show_selection()
        self._preview.follow(self.selected, self.state.search.highlighted)

    def advice(self) -> Content:
        row = self.selected
        dry = advice.on_dry_tank(self.state, row, is_typing=self.typed is not None)
        return self.advice_on_marks() or dry or advice.on_row(self.state, row)

    def on_descendant_focus(self) -> None:
        self.show_selection()

    def begin_search(self, *, returns_home: bool) -> None:
        self._returns_home = returns_home or (self._returns_home and bool(self._box.value))
        self.set_focus(self._box)
        self.show_selection()

    async def action_search(self) -> None:
        self.begin_search(returns_home=False)

    def action_leave_search(self) -> None:
        self._follow_box()
        self.set_focus(None)
        self.show_selection()

    def action_regroup(self) -> None:
        self._is_by_project = not self._is_by_project
        self.redraw()

    def action_open_found(self) -> None:
        """If it comes before the matches do, it waits for them."""
        self._follow_box()
        is_early = self.state.is_searching or self.state.sessions.every is None
        if is_early and not self.cursor.placed:
            self._opens_when_found = True
        elif self.selected:
            self.action_flow("launching.open_session")

    async def action_back(self) -> None:
        is_searching = self._box.value or (self.typed is not None and not self.state.picker)
        if not is_searching or (self.state.marked and self.typed is None):
            await super().action_back()
            return
        self._box.clear()
        self._follow_box()
        self.set_focus(self._box if self.state.picker else None)
        self.show_selection()
        if self._returns_home:
            self._returns_home = False
            await self.app.switch_mode("home")
