"""The Textual app: wiring only."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from rich.text import Text
from textual.app import App, SystemCommand
from textual.screen import Screen
from textual.theme import Theme

from clikae.board import paste, themes
from clikae.board.actions import ACTIONS, key_names
from clikae.board.outcomes import Outcome
from clikae.board.screen import BoardScreen
from clikae.board.state import BoardState
from clikae.model.errors import ClikaeError


class Board(App[Outcome]):
    TITLE = "clikae"
    CSS_PATH = "board.tcss"
    ALLOW_SELECT = False

    def __init__(self, state: BoardState) -> None:
        super().__init__()
        paste.install()
        self.state = state
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        saved = state.fleet.settings.theme
        self.theme = self._remembered = (
            saved if saved and saved in self.available_themes else themes.default_theme()
        )

    def get_default_screen(self) -> BoardScreen:
        self.board = BoardScreen(self.state)
        return self.board

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._remember_theme)

    def _remember_theme(self, theme: Theme) -> None:
        if theme.name != self._remembered:
            self._remembered = theme.name
            with suppress(ClikaeError, OSError):
                self.state.fleet.settings.update(("board",), theme=theme.name)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for action in ACTIONS:
            if action.group != "Move" and "palette" not in action.call and screen is self.board:
                run = partial(self.board.run_action, action.call)
                yield SystemCommand(f"{action.group}: {action.summary}", f"Key: {key_names(action)[0]}", run)
        yield SystemCommand("Board: Choose a theme", "From all of Textual's", self.action_change_theme)

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, and ours can hold a token."""
        import traceback

        self.panic(Text(traceback.format_exc()))
