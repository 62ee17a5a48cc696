"""The base of clikae's Textual apps: themes, whole pastes, and crash reports with no secrets."""

from __future__ import annotations

import asyncio
import signal
from typing import TypeVar

from rich.text import Text
from textual.app import App
from textual.theme import Theme

from clikae.board import paste, themes
from clikae.model.plain_text import one_line
from clikae.store.settings import Settings
from clikae.text.errors import ClikaeError, explained
from clikae.text.message import Message

T = TypeVar("T")


class ThemedApp(App[T]):
    """The base of clikae's Textual apps."""

    TITLE = "clikae"
    CSS_PATH = "board.tcss"
    ALLOW_SELECT = False

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        paste.install()
        self._settings = settings
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        known = settings.theme if settings.theme in self.available_themes else None
        self.theme = self._saved_theme = known or themes.default_theme()

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._remember_theme)
        if not self.is_headless:
            # Exit cleanly on these signals, so that Textual restores the terminal.
            for number in (signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, self.exit, None, 128 + number)

    def _remember_theme(self, theme: Theme) -> None:
        if theme.name != self._saved_theme:
            self._saved_theme = theme.name
            try:
                self._settings.update(("board",), theme=theme.name)
            except (ClikaeError, OSError) as error:
                words = Message("theme_not_saved", error=explained(error))
                self.notify(one_line(words), severity="warning", markup=False)

    def _fatal_error(self) -> None:
        """Report a crash with a plain traceback.

        Textual's own report prints local variables, and ours can hold a token.
        """
        import traceback

        self.panic(Text(traceback.format_exc()))
