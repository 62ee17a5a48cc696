"""Choosing the step of a session to branch from."""

from __future__ import annotations

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList, Static

from clikae.board.cells import cell, line, plain
from clikae.board.dialogs import Dialog, key_hints
from clikae.board.themes import BAD, GOOD, HEADING, MUTED
from clikae.model.conversation import SPEAKERS
from clikae.model.plain_text import one_line
from clikae.model.session import Session
from clikae.relay.next_action import BranchAt
from clikae.sessions.spooled_transcript import read_full_transcript
from clikae.text.errors import ClikaeError, explained
from clikae.text.message import Message

MAX_STEPS = 1000


class StepPicker(Dialog[BranchAt]):
    """A dialog that picks the step to branch from."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("g", "end(0)"), Binding("G", "end(-1)")]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows: list[tuple[int, Content]] = []

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(
                line(plain("Branch", HEADING), plain(self._session.title, "bold")), classes="title"
            )
            yield OptionList(compact=True)
            yield Static(plain(Message("reading_steps"), MUTED), id="consequences")
            yield key_hints(("enter", "branch and resume"), ("esc", "cancel"))

    def on_mount(self) -> None:
        self.run_worker(self._read, thread=True)

    def _read(self) -> None:
        try:
            steps = read_full_transcript(self._session).steps
            rows = []
            for number in range(max(0, len(steps) - MAX_STEPS) + 1, len(steps) + 1):
                kind, text, tool, _ = steps[number - 1]
                main_argument = one_line(
                    (f"{tool.name}  {tool.main_argument}" if tool else text)[:200]
                )
                label = plain(str(number).rjust(len(str(len(steps)))), MUTED)
                speaker = cell(SPEAKERS[kind], 4, GOOD if kind == "prompt" else MUTED)
                rows.append(
                    (number, line(label, speaker, plain(main_argument, MUTED if tool else "")))
                )
            self.call_later(self._show, rows, Message("no_steps"))
        except (ClikaeError, OSError) as error:
            self.call_later(self._show, [], str(explained(error)))

    def _show(self, rows: list[tuple[int, Content]], otherwise: str) -> None:
        self._rows = rows
        self.query_one(OptionList).add_options([content for _, content in rows])
        self.query_one("#consequences", Static).update(plain("" if rows else otherwise, BAD))
        self.action_end(-1)

    def action_end(self, position: int) -> None:
        if self._rows:
            self.query_one(OptionList).highlighted = position % len(self._rows)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        words = Message("branch_consequence", step=self._rows[event.option_index][0])
        earlier = Message("earlier_steps_hint") * (self._rows[0][0] > 1)
        self.query_one("#consequences", Static).update(plain(words + earlier, MUTED))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(BranchAt(self._session, self._rows[event.option_index][0]))
