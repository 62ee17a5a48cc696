"""Bare `clikae`: the board on a terminal, and the same facts as text anywhere else."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from clikae.cli import output
from clikae.cli.prompts import drop_pending_input
from clikae.cli.request import open_fleet, this_context
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, CodedError

if TYPE_CHECKING:
    from clikae.board.state import BoardState
    from clikae.relay.next_action import NextAction


def home(words: list[str]) -> None:
    """Usage: clikae [home]

    Open the board: the tanks with their fuel, and this directory's sessions.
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
    from clikae.relay.next_action import SignIn

    state = BoardState(open_fleet())
    choice = open_board(state)
    while isinstance(choice, SignIn):  # the board comes back after it
        news = _sign_in(state.fleet.reloaded(), choice.tank)
        state = BoardState(state.fleet.reloaded(), news=(*news, *choice.hints))
        choice = open_board(state)
    if choice:
        from clikae.cli.next_action import act_on

        act_on(choice)
    elif state.has_readings:
        from clikae.cli import tables

        tables.fuel(state.readings)  # left on screen, as a reminder


def _sign_in(fleet: Fleet, tank: Tank) -> list[str]:
    """Returns how it went, for the board to show."""
    from clikae.ops import login

    try:
        signed_in = login.sign_in(fleet, tank)
    except KeyboardInterrupt:
        return [str(login.not_finished(tank))]
    except ClikaeError as error:
        return [str(error)]
    return [signed_in.news, *signed_in.warnings]


def is_interactive() -> bool:
    return (
        this_context().has_terminal
        and not os.environ.get("CLIKAE_NO_INTERACTIVE")
        and os.environ.get("TERM") != "dumb"
    )


def open_board(state: BoardState) -> NextAction | None:
    from clikae.board.app import Board

    board = Board(state)
    outcome = board.run()
    drop_pending_input()
    if board.return_code:
        sys.exit(board.return_code)
    return outcome
