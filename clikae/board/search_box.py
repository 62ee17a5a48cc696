"""The box in which a search is typed."""

from __future__ import annotations

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.widgets import Input

from clikae.model.plain_text import one_line

MAX_LENGTH = 200


class SearchBox(Input):
    """An input that leaves each key to its screen, which then edits it or acts.

    Left alone, an input inserts a letter at once but runs a key such as backspace or enter later.
    Keys that are typed ahead would then take effect out of order.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.open", "open", key_display="enter"),
        Binding("down", "screen.move(1)", "move", key_display="↑↓"),
        Binding("tab", "screen.leave_search", "keep results"),
        Binding("escape", "screen.back", "clear"),
        Binding("slash", "screen.search", show=False),
        Binding("ctrl+c", "app.quit", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(
            placeholder='words, or "a phrase"',
            max_length=MAX_LENGTH,
            select_on_focus=False,
            compact=True,
        )
        self.cursor_blink = False  # so that an idle board draws nothing

    def on_key(self, event: events.Key) -> None:
        event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()

    def add_text(self, text: str) -> None:
        room = MAX_LENGTH - len(self.value)
        self.insert_text_at_cursor(one_line(text[:MAX_LENGTH])[:room])
