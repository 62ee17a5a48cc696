"""Bare `clikae`: the board on a terminal, and the same facts as text anywhere else."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any

from clikae.cli import output
from clikae.cli.prompts import drop_pending_input
from clikae.cli.request import open_fleet, this_context
from clikae.text.errors import CodedError

if TYPE_CHECKING:
    from clikae.board.state import BoardState


def home(words: list[str]) -> None:
    """Usage: clikae [home]

    Open the board: the tanks with their fuel, the live sessions, and this project's.
    Press ? there for the keys.

    Piped, or with CLIKAE_NO_INTERACTIVE set, it prints the same facts as text.
    """
    if words in (["-h"], ["--help"]):
        output.usage(home)
    elif words:
        raise CodedError("board_takes_no_arguments", words=words[0])
    elif not is_interactive():
        from clikae.cli.plain import print_board

        print_board(open_fleet())
    else:
        _run_board()


def _run_board() -> None:
    from clikae.board.state import BoardState

    state = BoardState(open_fleet())
    open_board(state)
    if state.tanks.has_readings:
        from clikae.cli import tables

        tables.fuel(state.tanks.readings)  # left on screen, as a reminder


def is_interactive() -> bool:
    return (
        this_context().has_terminal
        and not os.environ.get("CLIKAE_NO_INTERACTIVE")
        and os.environ.get("TERM") != "dumb"
    )


def open_board(state: BoardState, first_flow: tuple[str, object] | None = None) -> Any:
    """Returns what the picker or the first flow ended it with."""
    from clikae.board.app import Board

    board = Board(state, first_flow)
    outcome = board.run()
    drop_pending_input()
    if board.return_code:
        sys.exit(board.return_code)
    return outcome
