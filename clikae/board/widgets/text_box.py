"""A box for one line of text."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input

from clikae.model.plain_text import one_line
from clikae.text.language import translated


class TextBox(Input, inherit_bindings=False):
    """An input whose keys take effect in the order in which they were typed."""

    DEFAULT_CSS = """
    TextBox, TextBox.-textual-compact:focus {
        background: $surface;
        background-tint: transparent;
        width: 1fr;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        replace(binding, priority=True)
        for binding in Binding.make_bindings(Input.BINDINGS)
        if binding.key != "enter"
    ]

    def __init__(self, value: str = "", placeholder: str = "", max_length: int = 200) -> None:
        super().__init__(
            one_line(value)[:max_length],
            max_length=max_length,
            select_on_focus=False,
            compact=True,
        )
        self.cursor_blink = False  # so that an idle board draws nothing
        self._placeholder = placeholder
        self.translate_placeholder()

    def translate_placeholder(self) -> None:
        self.placeholder = translated(self._placeholder)

    def add_text(self, text: str) -> None:
        room = (self.max_length or 0) - len(self.value) + len(self.selected_text)
        self.replace(one_line(text[:room])[:room], *self.selection)
