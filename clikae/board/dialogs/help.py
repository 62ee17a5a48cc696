"""The dialog that explains a screen's keys."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from clikae.board.actions import Group
from clikae.board.dialogs.basic import Dialog, keys
from clikae.board.themes import BAD, CAUTION, GOOD, HEADING, KEY, MUTED
from clikae.board.widgets.cells import cell, line, plain
from clikae.text.message import Message
from clikae.text.phrase import Phrase

_COLUMN_WIDTH = 70


class Help(Dialog[None]):
    """The keys of one screen, in as many columns as fit."""

    BINDINGS: ClassVar[list[BindingType]] = [keys("question_mark", "cancel")]

    def __init__(self, groups: Sequence[Group]) -> None:
        super().__init__(Message("keys_title"), ("↑↓", Phrase("scroll")), ("esc", Phrase("close")))
        self._groups = groups

    def compose_body(self) -> ComposeResult:
        legend = line(
            plain(Phrase("● ready"), GOOD),
            plain(Message("legend_low"), CAUTION),
            plain(Phrase("● dry"), BAD),
            plain(Message("legend_no_reading"), MUTED),
        )
        marks = plain(Message("legend_marks"), MUTED)
        blocks = [_lines_of(group) for group in self._groups]
        count = 2 if self.app.size.width >= 2 * _COLUMN_WIDTH + 6 else 1
        share = sum(map(len, blocks)) / count
        columns: list[list[Content]] = [[]]
        for block in blocks:
            if len(columns[-1]) + len(block) / 2 > share and len(columns) < count:
                columns.append([])
            columns[-1] += block
        self.set_class(count > 1, "-wide")
        with VerticalScroll(can_focus=False):
            yield Static(Content("\n").join([plain(Message("help_opening")), legend, marks]))
            yield Horizontal(*(Static(Content("\n").join(column)) for column in columns))

    def action_move(self, step: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=step, animate=False)


def _lines_of(group: Group) -> list[Content]:
    lines = [Content(), plain(group.title, HEADING)]
    for action in group.actions:
        lines.append(line(cell(" ".join(action.key_names), 13, KEY), plain(action.summary)))
    return lines
