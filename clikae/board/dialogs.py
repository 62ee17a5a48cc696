"""The board's dialogs. Escape backs out of each."""

from __future__ import annotations

import time
from collections.abc import Sequence
from itertools import groupby
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from clikae.board.actions import ACTIONS, key_names
from clikae.board.cells import cell, dot, line, plain
from clikae.board.themes import BAD, CAUTION, GOOD, HEADING, KEY, MUTED, STATE_STYLES
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.tank import Tank
from clikae.ops import carry as carry_op
from clikae.relay import carry
from clikae.relay.next_action import CarryTo, carry_choice
from clikae.relay.route import Source
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, explained
from clikae.text.message import Message

T = TypeVar("T")


def key_hints(*pairs: tuple[str, str]) -> Static:
    return Static(
        Content("   ").join(
            Content.assemble((key, KEY), (f" {does}", MUTED)) for key, does in pairs
        ),
        classes="keys",
    )


def _sentences(texts: Sequence[str], style: str) -> Content:
    return Content("\n").join(plain(text, style) for text in texts)


class Dialog(ModalScreen[T | None]):
    """A modal question. It is dismissed with the answer, or with None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "dismiss"),
        Binding("ctrl+c", "dismiss", priority=True),
        Binding("up,k", "move(-1)"),
        Binding("down,j", "move(1)"),
    ]

    def action_move(self, step: int) -> None:
        for options in self.query(OptionList):
            options.highlighted = ((options.highlighted or 0) + step) % max(1, options.option_count)


class Choice(Dialog[T]):
    """A dialog that offers a list of options."""

    def __init__(
        self, question: str, warnings: Sequence[str], options: Sequence[tuple[str, T]]
    ) -> None:
        super().__init__()
        self._question = question
        self._warnings = warnings
        self._options = options

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(plain(self._question, HEADING), classes="title")
            if self._warnings:
                yield Static(_sentences(self._warnings, CAUTION))
            yield OptionList(*(plain(label) for label, _ in self._options), compact=True)
            yield key_hints(("enter", "choose"), ("esc", "cancel"))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._options[event.option_index][1])


class CarryDialog(Dialog[CarryTo]):
    """A dialog that picks a carry's target, and shows what would happen."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("f", "switch_mechanism")]
    _full = False
    _explained: CarryTo | None = None  # the choice whose consequences are on show

    def __init__(
        self, fleet: Fleet, source: Source, targets: Sequence[Reading], first: Tank | None
    ) -> None:
        super().__init__()
        self._fleet = fleet
        self._source = source
        self._targets = targets
        self._first = next((n for n, reading in enumerate(targets) if reading.tank == first), 0)

    def compose(self) -> ComposeResult:
        now = time.time()
        width = max(len(reading.tank.key) for reading in self._targets)
        options = OptionList(
            *(
                line(
                    Content.assemble(dot(reading), " ", cell(reading.tank.key, width)),
                    plain(formatting.verdict(reading, now), STATE_STYLES[reading.state]),
                    plain(formatting.usage(reading), MUTED),
                )
                for reading in self._targets
            ),
            compact=True,
        )
        options.highlighted = self._first
        title = self._source.session.title if self._source.session else "a new session"
        with Vertical(classes="dialog"):
            yield Static(line(plain("Carry", HEADING), plain(title, "bold")), classes="title")
            yield Static(plain(Message("carry_from", tank=self._source.tank.key), MUTED))
            yield options
            yield Static(id="consequences")
            yield key_hints(("enter", "carry"), ("f", "brief or full import"), ("esc", "cancel"))

    def _choice(self, position: int) -> CarryTo:
        target = self._targets[position].tank
        full = self._full and target.engine != self._source.tank.engine
        return carry_choice(self._fleet, self._source, target, full=full)

    def action_switch_mechanism(self) -> None:
        self._full = not self._full
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        position = self.query_one(OptionList).highlighted or 0
        choice = self._choice(position)

        def explain() -> None:  # comparing two copies of a long session takes a while
            try:
                proposal = carry_op.propose(
                    self._fleet, choice.source, choice.target, "import" if choice.full else None
                )
                how = plain(carry.explanation(proposal.mechanism))
                leaving = [
                    f"{consent.reason}."
                    for consent in proposal.consents
                    if consent.kind == "leave_boundary"
                ]
                text = Content("\n").join(
                    [how, *(plain(warning, CAUTION) for warning in (*leaving, *proposal.warnings))]
                )
            except (ClikaeError, OSError) as error:
                text = plain(str(explained(error)), BAD)
            self.call_later(self._show_consequences, choice, text)

        self.run_worker(explain, thread=True)

    def _show_consequences(self, choice: CarryTo, text: Content) -> None:
        if choice == self._choice(self.query_one(OptionList).highlighted or 0):
            self._explained = choice
            self.query_one("#consequences", Static).update(text)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        choice = self._choice(event.option_index)
        self.dismiss(choice._replace(was_warned=choice == self._explained))


class Line(Dialog[str]):
    """A dialog that asks for one line of text."""

    AUTO_FOCUS = "Input"

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(plain(self._heading, HEADING), classes="title")
            yield Input(compact=True)
            yield key_hints(("enter", "send"), ("esc", "cancel"))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.dismiss(event.value.strip() or None)


class Help(Dialog[None]):
    """A dialog that explains the board and its keys."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,enter", "dismiss")]

    def compose(self) -> ComposeResult:
        dots = (
            ("● ready", GOOD),
            ("● low: 80% used, or one model out", CAUTION),
            ("● dry", BAD),
            ("○ no reading", MUTED),
        )
        lines = [plain(Message("help_opening")), line(*(plain(*legend) for legend in dots))]
        for group, actions in groupby(ACTIONS, lambda action: action.group):
            lines.append(Content())
            for position, action in enumerate(actions):
                name = cell("" if position else group, 6, HEADING)
                lines.append(
                    line(name, cell(" ".join(key_names(action)), 13, KEY), plain(action.summary))
                )
        with Vertical(classes="dialog"):
            with VerticalScroll():
                yield Static(Content("\n").join(lines))
            yield key_hints(("↑↓", "scroll"), ("esc", "close"))

    def action_move(self, step: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=step, animate=False)
