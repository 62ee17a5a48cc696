"""The pane that says more about the selected row."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from textual import events
from textual.content import Content

from clikae.board.background import Feed, Pace
from clikae.board.state import Live, identity, session_of
from clikae.board.themes import BAD
from clikae.board.widgets.cells import plain, wrapped
from clikae.board.widgets.pager import Pager
from clikae.model.fuel import Reading

if TYPE_CHECKING:
    from clikae.board.app import Board
    from clikae.board.reading.previews import Previewed

_SETTLE_SECONDS = 0.04  # a key that is held down passes many rows, and none of them is read
_PACE = Pace(1, 10, 200)


class Preview(Pager):
    """A tank's details, or a session's facts and its steps."""

    def __init__(self) -> None:
        super().__init__(id="preview", has_cursor=False)
        self._board = cast("Board", self.app)
        self._row: object = None
        self._previewed: Previewed | None = None
        self._costs: object = None  # they change when the index does
        self._title = ""
        self._reading = Feed(
            self._board.background, self._read, self._show_read, _PACE, delay=_SETTLE_SECONDS
        )

    def on_mount(self) -> None:
        self._reading.start(self)

    def follow(self, row: object, terms: Sequence[str] = ()) -> None:
        if not self.display:
            row = None
        if _subject(row) != _subject(self._row):
            self._previewed = None
            self.show(None)
        costs = self._board.state.sessions.costs
        if row != self._row or costs is not self._costs:
            self._row = row
            self._costs = costs
            self._reading.poke()
        self.highlight(terms)
        self._show_heading()

    def on_resize(self) -> None:
        self._show_heading()

    def _read(self) -> Previewed | None:
        if self._row is None or not self.screen.is_current:
            return None
        from clikae.board.reading import previews

        return previews.read(self._board.state, self._row, self._previewed)

    def _show_read(self, previewed: Previewed | None) -> None:
        earlier = self._previewed
        if (
            previewed is None
            or previewed is earlier
            or _subject(previewed.row) != _subject(self._row)
        ):
            return
        self._previewed = previewed
        self._show_heading()
        if earlier and type(earlier.blocks) is type(previewed.blocks):
            self.replace(previewed.blocks)
        else:
            session = session_of(previewed.row)
            self.show(previewed.blocks, session.step - 1 if session and session.step else None)

    def _show_heading(self) -> None:
        row = self._row
        session = session_of(row)
        title = row.tank.key if isinstance(row, Reading) else getattr(row, "title", "")
        if title != self._title:
            self._title = title
            self.border_title = plain(title)
        lines = self._heading_lines(row) if row and self.size.width > 2 else []
        if session or isinstance(row, Live):
            lines = [*lines[: max(2, self.size.height // 2)], Content()]
        self.set_heading(lines)

    def _heading_lines(self, row: object) -> list[Content]:
        from clikae.board.rows import details

        state = self._board.state
        previewed = self._previewed
        width = self.size.width - 2
        now = time.time()
        if isinstance(row, Reading):
            spenders = previewed.spenders if previewed else ()
            return list(details.of_tank(row, state.tanks, spenders, (width, self.size.height), now))
        lines: list[Content] = []
        if session := session_of(row):
            cost = previewed.cost if previewed else state.cost_of(session)
            lines += details.of_session(session, cost, self.terms, width, now)
        if live := state.live_of(row):
            lines += details.of_live(live, width, now)
        if previewed and previewed.problem:
            lines += wrapped(plain(previewed.problem, BAD), width, 4)
        return lines

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and session_of(self._row):
            self._board.flows.start("sessions.read", self._row)


def _subject(row: object) -> object:
    """What a preview is of. Another match in the same session is previewed afresh."""
    session = session_of(row)
    return identity(row), session and session.step
