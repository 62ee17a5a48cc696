"""The board's Textual app."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from textual.app import SystemCommand
from textual.screen import Screen

from clikae.board.actions import ACTIONS, key_names
from clikae.board.reporter import BoardReporter
from clikae.board.screen import BoardScreen
from clikae.board.state import BoardState
from clikae.board.themed import ThemedApp
from clikae.relay.next_action import NextAction
from clikae.store.fleet import Fleet


class Board(ThemedApp[NextAction]):
    """The board. It exits with what the user chose to do next, if anything."""

    def __init__(self, state: BoardState) -> None:
        super().__init__(state.fleet.settings)
        self.state = state
        state.set_fleet(Fleet(state.fleet.context._replace(reporter=BoardReporter(self))))

    def get_default_screen(self) -> BoardScreen:
        self.board = BoardScreen(self.state)
        return self.board

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for action in ACTIONS:
            if action.group != "Move" and "palette" not in action.call and screen is self.board:
                run = partial(self.board.run_action, action.call)
                yield SystemCommand(
                    f"{action.group}: {action.summary}", f"Key: {key_names(action)[0]}", run
                )
        yield SystemCommand(
            "Board: Choose a theme", "From all of Textual's", self.action_change_theme
        )
