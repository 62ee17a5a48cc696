"""A one-line widget."""

from __future__ import annotations

from textual.content import Content
from textual.widget import Widget


class Bar(Widget):
    """One line of text, whose changes never cost a new layout."""

    content = Content()

    def show(self, content: Content) -> None:
        if not content.is_same(self.content):
            self.content = content
            self.refresh()

    def render(self) -> Content:
        return self.content
