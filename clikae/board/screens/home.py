"""Home: the tanks, the live sessions, and this project's sessions."""

from __future__ import annotations

import time
from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.lazy import Lazy

from clikae.board import actions, advice
from clikae.board.rows.sessions import LiveRows, SessionRows
from clikae.board.rows.tanks import TankRows, notes_that_fit
from clikae.board.screens.listing import Listing
from clikae.board.screens.panes import arrange
from clikae.board.widgets.cursor import Label
from clikae.board.widgets.preview import Preview
from clikae.board.widgets.rowlist import BORDER_ROWS, RowList
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.text.message import Message
from clikae.text.phrase import Phrase

_LEAST_FOR_ELSEWHERE = 8


class HomeScreen(Listing[None]):
    """The first screen."""

    TAB = "home"
    GROUPS = (
        actions.LIVE,
        actions.SESSION,
        actions.TANK,
        actions.NEW,
        actions.FLEET,
        actions.SCREENS,
        actions.MOVE,
        actions.BOARD,
    )

    def __init__(self) -> None:
        super().__init__()
        self._tanks = RowList("tanks")
        self._live = RowList("live")
        self._hosts: RowList | None = None  # most users have none
        self._here = RowList("here")
        self._elsewhere = RowList("elsewhere")
        self._preview = Preview()

    def compose_body(self) -> ComposeResult:
        yield self._tanks
        lists = Vertical(self._here, self._elsewhere, id="lists")
        # These are empty at first, so the first frame need not wait for them.
        yield Lazy(self._live)
        yield Lazy(Container(lists, self._preview, id="panes"))

    def draw(self) -> None:
        state = self.state
        now = time.time()
        tanks = TankRows(state.tanks, now)
        self._tanks.show(Phrase("Tanks"), tanks.rows(), tanks.draw, tanks.legend())
        # An agent that has exited is like any other session. The Agents screen still has it.
        running = [row for row in state.live if row.open_session.agent_state != "exited"]
        live = LiveRows(state, running, now)
        self._live.show(Phrase("Live"), live.rows(), live.draw)
        self._draw_hosts()
        here = self._rows_here()
        title = (
            Message("continue_in", project=state.project_name(state.cwd))
            if state.cwd
            else Phrase("Continue")
        )
        draw = SessionRows(state, here, now, with_project=False).draw
        self._here.show(title, here, draw, advice.on_indexing(state))
        elsewhere = self._not_live(state.sessions.elsewhere) if self._share_out_rows() else ()
        draw = SessionRows(state, elsewhere, now, with_project=True).draw
        self._elsewhere.show(Message("other_projects"), elsewhere, draw)
        lists = (self._tanks, self._live, self._here, self._elsewhere)
        bound = state.tanks.bound_here
        earlier = self.selected
        self.set_rows({widget: widget.rows for widget in lists}, bound and Reading(bound))
        if isinstance(earlier, Session) and (now_live := state.live_of(earlier)):
            self.cursor.select(now_live)

    def _draw_hosts(self) -> None:
        if self._hosts is None and self.state.hosts:
            self._hosts = RowList("hosts")
            self.mount(self._hosts, after=self._tanks)
        if self._hosts:
            from clikae.board.rows.hosts import labels

            lines = labels(list(self.state.hosts.values()))
            self._hosts.show(Message("hosts_title"), lines, lambda row, width: Content())

    def _not_live(self, sessions: Sequence[Session]) -> Sequence[Session]:
        """Those that are not under Live."""
        state = self.state
        open_ids = {row.open_session.session_id for row in state.live}
        visible = state.visible(sessions)
        return [one for one in visible if one.id not in open_ids or not state.live_of(one)]

    def _rows_here(self) -> Sequence[Session | Label]:
        state = self.state
        limit = state.fleet.context.environment.get("CLIKAE_HOME_RECENT_MAX", "")
        here = self._not_live(state.sessions.here or ())[
            : int(limit) if limit.isdecimal() else None
        ]
        is_read = state.sessions.here is not None and state.sessions.indexing is None
        hint = (
            [Label("", Message("no_sessions_here_hint"))]
            if is_read and not state.sessions.here
            else []
        )
        return [*advice.on_unreadable(state), *here, *hint]

    def _share_out_rows(self) -> bool:
        """Give each list its height. Returns whether there is room for the other projects."""
        room = self.body_height
        room -= self._tanks.fit_rows(max(3, room * 2 // 5))
        if self._hosts:
            self._hosts.display = bool(self._hosts.rows) and room > 8
            room -= self._hosts.fit_rows(max(3, room // 3)) if self._hosts.display else 0
        self._live.display = bool(self._live.rows) and room > 5
        if self._live.display:
            room -= self._live.fit_rows(max(3, room // 2 + 1))
        room -= arrange(self, self._preview, room, least_rows=18)
        spare = room - (len(self._here.rows) + BORDER_ROWS)
        self._elsewhere.display = bool(self.state.sessions.elsewhere) and (
            spare >= _LEAST_FOR_ELSEWHERE and self.app.size.height >= 40
        )
        self._here.fit_rows(room - spare * self._elsewhere.display, fills=True)
        return self._elsewhere.display

    def show_selection(self) -> None:
        super().show_selection()
        self._preview.follow(self.selected)

    def advice(self) -> Content:
        row = self.selected
        words = self.advice_on_marks() or advice.on_dry_tank(self.state, row)
        if not words and isinstance(row, Reading) and not self._preview.display:
            notes = TankRows(self.state.tanks, time.time()).notes(row)
            return notes_that_fit(notes, self.app.size.width - 2)
        return words or advice.on_row(self.state, row)
