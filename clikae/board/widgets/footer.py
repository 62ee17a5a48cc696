"""The footer."""

from __future__ import annotations

from typing import Any

from textual.screen import Screen
from textual.widgets import Footer


class KeyFooter(Footer):
    """Textual's footer. That is slow to build, so it is built again only if it would differ."""

    _shown: list[tuple[str, str]] | None = None

    def __init__(self) -> None:
        super().__init__(show_command_palette=False, compact=True)

    def on_mount(self) -> None:
        self.bindings_changed(self.screen)

    def bindings_changed(self, screen: Screen[Any]) -> None:
        active = screen.active_bindings.items()
        shown = [(key, one.binding.description) for key, one in active if one.binding.show]
        if shown != self._shown:
            self._shown = shown
            self._bindings_ready = True
            self.call_after_refresh(self.recompose)
