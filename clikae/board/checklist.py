"""The checklist of `clikae clean`."""

from __future__ import annotations

import time
from collections.abc import Sequence
from itertools import groupby
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer

from clikae.board.actions import MOVES, bindings_for
from clikae.board.bar import Bar
from clikae.board.cells import cell, line, plain
from clikae.board.cursor import Cursor, Label
from clikae.board.dialogs import Choice
from clikae.board.rowlist import RowList
from clikae.board.themed import ThemedApp
from clikae.board.themes import GOOD, HEADING, KEY, MUTED
from clikae.model import formatting
from clikae.sessions.clean import Candidate, Criteria, total
from clikae.store.settings import Settings
from clikae.text.message import Message


class ChecklistScreen(Screen[None]):
    """The list of what could be cleaned, with a tick for each row."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings_for(MOVES),
        Binding("space", "tick", "tick"),
        Binding("a", "tick_all", "all"),
        Binding("enter", "confirm", "to the trash"),
        Binding("q", "app.quit", "quit"),
        Binding("escape,ctrl+c", "app.quit", show=False),
    ]

    def __init__(self, candidates: Sequence[Candidate], criteria: Criteria) -> None:
        super().__init__()
        self._candidates = candidates
        self._now = time.time()
        self._ticked = {
            position for position, candidate in enumerate(candidates) if candidate.ticked
        }
        self._tank_width = max(len(candidate.holder) for candidate in candidates)
        self._rows: list[int | Label] = []
        for section, group in groupby(
            range(len(candidates)), lambda position: candidates[position].section
        ):
            positions = list(group)
            self._rows += [
                Label(),
                Label(criteria.heading(section), total([candidates[n] for n in positions])),
                *positions,
            ]
        self._cursor: Cursor[int] = Cursor(lambda position: position)
        self._cursor.set_rows(self._rows)
        self._list = RowList("checklist")
        self._title = Bar(id="summary")
        self._advice = Bar(id="advice")

    def compose(self) -> ComposeResult:
        yield self._title
        yield self._list
        yield self._advice
        yield Footer(show_command_palette=False, compact=True)

    def on_mount(self) -> None:
        self._redraw()

    @property
    def _chosen(self) -> list[Candidate]:
        return [self._candidates[position] for position in sorted(self._ticked)]

    def _redraw(self) -> None:
        self._title.show(line(plain("clikae clean", KEY), plain(f"ticked: {total(self._chosen)}")))
        self._list.show(
            self._rows, self._draw, lambda position: isinstance(self._rows[position], Label)
        )
        self._show_cursor()

    def _show_cursor(self) -> None:
        self._list.point_at(self._cursor.position)
        candidate = self._candidates[self._cursor.item or 0]
        facts = (
            candidate.reason,
            candidate.id[:8],
            formatting.place(candidate.cwd or candidate.paths[0]),
        )
        self._advice.show(plain(" · ".join(filter(None, facts)), MUTED))

    def _draw(self, position: int, width: int) -> Content:
        row = self._rows[position]
        if isinstance(row, Label):
            return line(plain(row.heading, HEADING), plain(row.remark, MUTED))
        candidate = self._candidates[row]
        reason = 44 if width >= 120 else 0
        return line(
            plain("[x]", GOOD) if row in self._ticked else plain("[ ]", MUTED),
            plain(f"{formatting.size(candidate.size):>8}"),
            cell(candidate.title, min(70, width - 24 - self._tank_width - (reason and reason + 2))),
            cell(candidate.holder, self._tank_width, MUTED),
            plain(f"{formatting.age(self._now - candidate.changed_at):>4}", MUTED),
            cell(candidate.reason, reason, MUTED),
        )

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self._cursor.go_to(event.position)
        self.action_tick()

    def action_move(self, direction: int) -> None:
        self._cursor.step(direction)
        self._show_cursor()

    def action_page(self, direction: int) -> None:
        self._cursor.page(direction * self._list.size.height)
        self._show_cursor()

    def action_jump(self, number: int) -> None:
        self._cursor.jump(number)
        self._show_cursor()

    def action_tick(self) -> None:
        self._ticked ^= {self._cursor.item or 0}
        self._redraw()

    def action_tick_all(self) -> None:
        everything = set(range(len(self._candidates)))
        self._ticked = set() if self._ticked == everything else everything
        self._redraw()

    def action_confirm(self) -> None:
        chosen = self._chosen
        if chosen:
            # "No" comes first, so that a doubled Enter removes nothing.
            dialog = Choice(
                Message("ask_move_to_trash", total=total(chosen)),
                (),
                [(Message("no_go_back"), False), (Message("yes_move_them"), True)],
            )
            self.app.push_screen(dialog, lambda agreed: self.app.exit(chosen) if agreed else None)
        else:
            self.notify(Message("nothing_ticked"))


class Checklist(ThemedApp[list[Candidate]]):
    """The app that asks what to clean. It exits with the ticked rows."""

    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self, settings: Settings, candidates: Sequence[Candidate], criteria: Criteria
    ) -> None:
        super().__init__(settings)
        self._offer = (candidates, criteria)

    def get_default_screen(self) -> ChecklistScreen:
        return ChecklistScreen(*self._offer)
