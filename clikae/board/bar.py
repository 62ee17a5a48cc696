"""One-line widgets."""

from __future__ import annotations

from textual.content import Content
from textual.widget import Widget

from clikae.board.themes import KEY, MUTED


class Bar(Widget):
    """One line of text, whose changes never cost a new layout."""

    content = Content()

    def show(self, content: Content) -> None:
        if not content.is_same(self.content):
            self.content = content
            self.refresh()

    def render(self) -> Content:
        return self.content


def hints(*hints: tuple[str, str, str]) -> Content:
    """Keys with their labels, each a click away from its action."""
    return Content("   ").join(
        Content.assemble((key, KEY), (f" {label}", MUTED)).stylize(
            f"@click={call if '.' in call else 'screen.' + call}"
        )
        for key, label, call in hints
    )
