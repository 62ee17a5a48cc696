"""Bare `clikae`: the board on a terminal, and the same facts as text anywhere else."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from clikae.cli import output
from clikae.cli.prompts import drop_pending_input
from clikae.cli.request import open_fleet, this_context
from clikae.cli.verbs import run_verb
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError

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
        raise ClikaeError(f"Unexpected '{words[0]}'", "The board takes no arguments; for JSON, see `clikae fuel`.")
    elif not is_interactive():
        from clikae.cli.plain import print_board

        print_board(open_fleet())
    else:
        from clikae.board.state import BoardState

        state = BoardState(open_fleet())
        if outcome := open_board(state):
            act_on(outcome)
        elif state.gauged:
            from clikae.cli import tables

            tables.fuel(state.readings)  # left on screen, as a reminder


def is_interactive() -> bool:
    return (
        this_context().has_terminal and not os.environ.get("CLIKAE_NO_INTERACTIVE") and os.environ.get("TERM") != "dumb"
    )


def open_board(state: BoardState) -> NextAction | None:
    from clikae.board.app import Board

    board = Board(state)
    outcome = board.run()
    drop_pending_input()
    if board.return_code:
        sys.exit(board.return_code)
    return outcome


def act_on(outcome: NextAction, args: Sequence[str] = (), by: str = "board", tmux: bool | None = None) -> None:
    from clikae.cli.launch import check_tmux, start, start_ephemeral
    from clikae.launch.plan import plan_launch, plan_resume
    from clikae.launch.start import program_of
    from clikae.relay.next_action import Attach, AttachAgent, BranchAt, CarryTo, Clean, Launch, Resume, tank_started
    from clikae.store.tank_folder import require_folder

    fleet = Fleet(this_context())
    if started := tank_started(outcome):  # before anything is copied or announced
        program_of(fleet, started.engine)
        require_folder(started, may_be_empty=True)
        check_tmux(tmux)
    match outcome:
        case Launch(tank, ephemeral=True):
            start_ephemeral(fleet, tank, args)
        case Launch(tank):
            start(fleet, plan_launch(fleet, tank, args), tmux)
        case Resume(session):
            plan = plan_resume(fleet, session, args)
            output.done(f'Resuming "{session.title}" on {session.tank.key}.', to_stderr=True)
            start(fleet, plan, tmux)
        case CarryTo(source, target, full):
            from clikae.cli.to import Wish, carry_and_launch
            from clikae.fuel.read import read_fuel

            carry_and_launch(
                fleet, read_fuel(fleet), source, target, Wish(args, "import" if full else None, tmux=tmux, by=by)
            )
        case BranchAt(session, step):
            from clikae.cli.branch import make

            act_on(Resume(make(fleet, session, step, {}, session.tank).session), args, by, tmux)
        case Attach(name):
            from clikae.system.tmux import attach

            sys.exit(attach(name))
        case AttachAgent(name):
            run_verb("agent", ["attach", name])
        case Clean():
            run_verb("clean", [])
