"""`clikae demo`."""

from __future__ import annotations

import click

from clikae.board.state import BoardState
from clikae.cli import home, output
from clikae.cli.clean import offer_cleaning
from clikae.cli.plain import print_board
from clikae.cli.request import TerminalReporter
from clikae.relay.next_action import BranchAt, CarryTo, Clean, Launch, Resume
from clikae.sessions.clean import Criteria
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
        match home.open_board(BoardState(fleet, pretend=True)):
            case Launch(tank):
                output.write(Message("demo_launch", engine=tank.engine, tank=tank.key))
            case Resume(session):
                output.write(Message("demo_resume", title=session.title, tank=session.tank.key))
            case CarryTo(source, target):
                output.write(Message("demo_carry", tank=source.tank.key, target=target.key))
            case BranchAt(session, step):
                output.write(Message("demo_branch", step=step, title=session.title))
            case Clean():
                offer_cleaning(fleet, Criteria(older_than_days=2), dry_run=True)
    output.write(Message("demo_over"))
