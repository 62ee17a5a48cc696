"""The dialog that picks a carry's target, and shows what would happen."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static

from clikae.board.background import Feed
from clikae.board.dialogs.basic import Dialog, keys, option_list, sentences
from clikae.board.rows.gauges import dot
from clikae.board.themes import BAD, MUTED, STATE_STYLES
from clikae.board.widgets.cells import cell, line, plain, widest
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.tank import Tank
from clikae.ops import carry as carry_op
from clikae.relay import carry
from clikae.relay.next_action import CarryTo
from clikae.relay.route import Source
from clikae.store.fleet import Fleet
from clikae.text.language import translated
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined


class CarryDialog(Dialog[CarryTo]):
    """With `is_in_place`, the session is open, and will go on in its own terminal."""

    BINDINGS: ClassVar[list[BindingType]] = [keys("f", "switch_mechanism")]

    def __init__(
        self,
        fleet: Fleet,
        source: Source,
        targets: Sequence[Reading],
        first: Tank | None,
        *,
        is_in_place: bool,
    ) -> None:
        verb = Phrase("move") if is_in_place else Phrase("carry")
        title = source.session.title if source.session else ""
        hints = (
            ("enter", verb),
            ("f", Phrase("brief or import, for another engine")),
            ("esc", Phrase("cancel")),
        )
        super().__init__(f"{translated(verb).capitalize()}: {title}", *hints)
        self._fleet = fleet
        self._source = source
        self._targets = targets
        self._is_in_place = is_in_place
        self._is_full = False
        self._explained: CarryTo | None = None  # the choice whose consequences are on show
        self._list = option_list(
            _labels_of(targets, self.board.state.tanks.bindings),
            next((n for n, one in enumerate(targets) if one.tank == first), 0),
        )
        self._explaining = Feed(
            self.board.background, self._explain, self._show, on_error=self._failed
        )

    def compose_body(self) -> ComposeResult:
        yield Static(plain(Message("carry_from", tank=self._source.tank.key), MUTED))
        yield self._list

    def on_mount(self) -> None:
        self._explaining.start(self)
        self._explaining.poke()

    def _selected(self) -> CarryTo:
        target = self._targets[self._list.highlighted or 0].tank
        is_full = self._is_full and target.engine != self._source.tank.engine
        return CarryTo(self._source, target, is_full)

    def _is_selected(self, choice: CarryTo) -> bool:
        """Whether it has the source, the target and the mechanism that are selected now."""
        return choice[:3] == self._selected()[:3]

    def _explain(self) -> tuple[CarryTo, Content]:
        """In a thread, since comparing two copies of a long session takes a while."""
        source, target, is_full, *_ = self._selected()
        mechanism: carry.Mechanism | None = "import" if is_full else None
        proposal = carry_op.propose(
            self._fleet, source, target, mechanism, ends_engine=self._is_in_place
        )
        how = [carry.explanation(proposal.mechanism), proposal.size.in_words(proposal.mechanism)]
        how = [Message("moves_in_place")] * self._is_in_place + how
        leaving = [
            Phrase("{cause}.", cause=one.reason)
            for one in proposal.consents
            if one.kind == "leave_boundary"
        ]
        parts = (
            sentences([words for words in how if words], ""),
            sentences([*leaving, *proposal.warnings]),
        )
        choice = CarryTo(source, target, is_full, leaves_boundary=bool(leaving))
        return choice, Content("\n").join(part for part in parts if part)

    def _show(self, explained: tuple[CarryTo, Content]) -> None:
        if self._is_selected(explained[0]):
            self._explained = explained[0]
            self.show_outcome(explained[1])

    def _failed(self, error: Exception) -> None:
        self.show_outcome(plain(self.board.words_for(error), BAD))

    def on_option_list_option_highlighted(self) -> None:
        self._explaining.poke()

    def action_switch_mechanism(self) -> None:
        self._is_full = not self._is_full
        self._explaining.poke()

    def action_accept(self) -> None:
        """A boundary that was not on show when the user chose is asked about afterwards."""
        if self._explained and self._is_selected(self._explained):
            self.dismiss(self._explained._replace(was_warned=True))
        else:
            self.dismiss(self._selected()._replace(leaves_boundary=True))

    def on_option_list_option_selected(self) -> None:
        """A click shows what would happen, and another one on the same tank does it."""
        if self._explained and self._is_selected(self._explained) and self.is_active:
            self.action_accept()


def _labels_of(targets: Sequence[Reading], bindings: Mapping[str, list[str]]) -> list[Content]:
    def bound_to(tank: Tank) -> str:
        folders = [formatting.place(folder) for folder in bindings if tank.key in bindings[folder]]
        return joined(" · ", [Message("bound_to", path=folder) for folder in folders])

    now = time.time()
    width = widest((reading.tank.key for reading in targets), 30)
    states = widest((formatting.verdict(reading, now) for reading in targets), 34)
    figures = widest(map(formatting.usage, targets), 30)
    return [
        line(
            Content.assemble(dot(reading), " ", cell(reading.tank.key, width)),
            cell(formatting.verdict(reading, now), states, STATE_STYLES[reading.state]),
            cell(formatting.usage(reading), figures, MUTED),
            plain(bound_to(reading.tank), MUTED),
        )
        for reading in targets
    ]
