"""Cleaning: what could go to the trash, with a tick for each row and a preview of it."""

from __future__ import annotations

import time
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from clikae.board import actions
from clikae.board.screens.listing import Listing
from clikae.board.screens.panes import arrange
from clikae.board.themes import CAUTION, MUTED
from clikae.board.widgets.bar import Piece
from clikae.board.widgets.cells import cell, line, number, plain, share, widest
from clikae.board.widgets.cursor import Label
from clikae.board.widgets.preview import Preview
from clikae.board.widgets.rowlist import RowList
from clikae.model import formatting
from clikae.model.session import Session, short_id
from clikae.sessions.clean import Candidate, Criteria, total
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined


class _Row(NamedTuple):
    identity: int
    candidate: Candidate

    @property
    def title(self) -> str:
        return self.candidate.title

    @property
    def session(self) -> Session | None:
        """This very copy, which the lists may not show."""
        one = self.candidate
        if not (one.tank and one.file):
            return None
        return Session(
            id=one.id,
            tank=one.tank,
            location=one.file.location,
            cwd=one.cwd,
            title=one.title,
            recap=None,
            branch=None,
            updated_at=one.changed_at,
            size=one.file.size,
            changed_at=one.changed_at,
        )


class CleanScreen(Listing[list[Candidate] | None]):
    """It is dismissed with the rows that the user has agreed to trash."""

    GROUPS = (actions.CLEAN, actions.MOVE, actions.BOARD)

    def __init__(self, candidates: Sequence[Candidate], criteria: Criteria) -> None:
        super().__init__()
        self._candidates = candidates
        self._ticked = {position for position, one in enumerate(candidates) if one.ticked}
        self._tank_width = widest((candidate.holder for candidate in candidates), 24)
        self._rows: list[_Row | Label] = []
        rows = (_Row(*numbered) for numbered in enumerate(candidates))
        for section, group in groupby(rows, lambda row: row.candidate.section):
            members = list(group)
            heading = Label(criteria.heading(section), total([row.candidate for row in members]))
            self._rows += [heading, *members]
        self._list = RowList("candidates")
        self._preview = Preview()

    def compose_body(self) -> ComposeResult:
        yield Container(Container(self._list, id="lists"), self._preview, id="panes")

    @property
    def chosen(self) -> list[Candidate]:
        return [self._candidates[position] for position in sorted(self._ticked)]

    def heading(self) -> list[Piece]:
        return [
            Piece(plain(Phrase("Clean"), "bold")),
            Piece(plain(Phrase("ticked: {total}", total=total(self.chosen)))),
        ]

    def draw(self) -> None:
        self._list.show(Message("could_go_to_trash"), self._rows, self._draw)
        arrange(self, self._preview, self.body_height, least_rows=18)
        self.set_rows({self._list: self._rows})

    def _draw(self, row: _Row, width: int) -> Content:
        candidate = row.candidate
        tank = (self._tank_width, self._tank_width)
        widths = share(width - 15, title=(24, 50), age=(6, 6), tank=tank, reason=(30, 50))
        title = candidate.title
        if candidate.reason and not widths["reason"]:
            title += f" ({candidate.reason})"
        return line(
            plain("[x]", CAUTION) if row.identity in self._ticked else plain("[ ]", MUTED),
            number(formatting.size(candidate.size), 8),
            cell(title, widths["title"]),
            cell(candidate.holder, widths["tank"], MUTED),
            number(formatting.age(time.time() - candidate.changed_at), widths["age"], MUTED),
            cell(candidate.reason, widths["reason"], MUTED),
        )

    def show_selection(self) -> None:
        super().show_selection()
        self._preview.follow(self.selected)

    def advice(self) -> Content:
        row = self.selected
        if not isinstance(row, _Row):
            return Content()
        one = row.candidate
        facts = (one.reason, short_id(one.id), formatting.place(one.cwd or one.paths[0]))
        return plain(joined(" · ", facts), MUTED)

    async def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        event.prevent_default()
        is_selected = self.cursor.position == event.position
        self.cursor.go_to(event.position)
        if is_selected:
            self.action_tick()
        self.show_selection()

    def action_tick(self) -> None:
        if isinstance(self.selected, _Row):
            self._ticked ^= {self.selected.identity}
            self.redraw()

    def action_tick_all(self) -> None:
        everything = set(range(len(self._candidates)))
        self._ticked = set() if self._ticked == everything else everything
        self.redraw()

    def action_confirm(self) -> None:
        self.board.flows.start("trashing.confirm_cleaning", self)

    async def action_back(self) -> None:
        self.dismiss(None)
