"""A line of text, whose pieces may stand for keys."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.widget import Widget

_GAP = 2


class Piece(NamedTuple):
    """Some text, and the key that a click on it presses."""

    text: Content
    key: str | None = None


class Bar(Widget):
    """One line, whose changes never cost a new layout."""

    _left: Sequence[Piece] = ()
    _right: Sequence[Piece] = ()

    def show(self, left: Sequence[Piece], right: Sequence[Piece] = ()) -> None:
        """Pieces on the right that do not fit are dropped, from the first on."""
        old = [*self._left, *self._right]
        new = [*left, *right]
        if len(old) != len(new) or not all(
            one.text.is_same(other.text) for one, other in zip(old, new, strict=True)
        ):
            self._left = left
            self._right = right
            self.refresh()

    def _pieces(self) -> list[Piece]:
        right = list(self._right)
        room = self.size.width - sum(piece.text.cell_length + _GAP for piece in self._left)
        while right and (space := room - sum(one.text.cell_length + _GAP for one in right)) < 0:
            del right[0]
        return [*self._left, Piece(Content(" " * space)), *right] if right else list(self._left)

    def render(self) -> Content:
        return Content(" " * _GAP).join(piece.text for piece in self._pieces())

    def on_click(self, event: events.Click) -> None:
        start = self.gutter.left
        for text, key in self._pieces():
            if key and start <= event.x < start + text.cell_length:
                self.press(key)
            start += text.cell_length + _GAP

    def press(self, key: str) -> None:
        if len(key) == 1:  # a box that has the keys would take it for text
            self.screen.set_focus(None)
        self.app.simulate_key(key)
