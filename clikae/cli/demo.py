"""`clikae demo`."""

from __future__ import annotations

import click

from clikae.board.state import BoardState
from clikae.cli import home, output
from clikae.cli.plain import print_board
from clikae.cli.request import TerminalReporter
from clikae.tanks.demo import live
from clikae.tanks.demo.fleet import demo_fleet
from clikae.text.message import Message


@click.command()
def demo() -> None:
    """Open the board on a made-up fleet, in a temporary store.

    None of your own logins or sessions is read, and no engine is started.
    """
    with demo_fleet(TerminalReporter()) as fleet:
        if not home.is_interactive():
            print_board(fleet)
            return
        live.add_mail_and_jobs(fleet)
        home.open_board(BoardState(fleet, made_up_live=live.open_sessions(fleet)))
    output.write(Message("demo_over"))
