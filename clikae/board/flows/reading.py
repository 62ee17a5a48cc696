"""What the reader's keys start: finding words, and copying, branching or replaying a step."""

from __future__ import annotations

from collections.abc import Callable

from clikae.board.app import Board
from clikae.board.dialogs.basic import Choice
from clikae.board.flows import launching
from clikae.board.flows.asking import agree_to
from clikae.board.screens.reader import ReaderScreen
from clikae.lab.branch import require_branching
from clikae.model.plain_text import printable
from clikae.model.session import Session
from clikae.ops import branch as branch_op
from clikae.ops.launching import ready_for
from clikae.relay.next_action import BranchAt
from clikae.text.message import Message
from clikae.text.phrase import Phrase


async def find(board: Board, reader: ReaderScreen, direction: int, start: int) -> None:
    position = await board.work(lambda: reader.next_match(direction, start), Message("searching"))
    if position is None:
        board.say(Message("not_in_this_session"))
    else:
        reader.show_match(position)


async def copy_step(board: Board, step: int, read_text: Callable[[], str]) -> None:
    # An escape on the clipboard would act in the terminal that it is pasted into.
    await board.terminal.copy(await board.work(lambda: printable(read_text())))
    board.say(Message("copied", what=Phrase("step {step}", step=step)))


async def branch(board: Board, session: Session, step: int, is_agreed: bool) -> None:
    require_branching(session.tank.engine)
    consequence = [Message("branch_consequence", step=step)]
    options = [(Message("branch_and_resume"), True)]
    if not (is_agreed or await board.ask(Choice(session.title, consequence, options))):
        return
    if board.state.picker:
        await launching.leave_picker(board, BranchAt(session, step))
        return
    board.stop_if_demo(Message("demo_branch", step=step, title=session.title))
    fleet = await board.work(lambda: ready_for(board.fleet, session.tank))
    doing = Message("branching")
    proposal = await board.work(
        lambda: branch_op.propose(fleet, session, step, branch_op.Edits()), doing
    )
    consents = await agree_to(board, proposal.consents)
    if consents is None:
        return
    made = await board.work(lambda: branch_op.apply(fleet, proposal, consents), doing)
    board.feeds.sessions.poke()
    if is_agreed and isinstance(board.screen, ReaderScreen):
        await board.pop_screen()
    await launching.resume_now(board, made.session)


async def replay(board: Board, session: Session, step: int) -> None:
    """It runs as `clikae replay` does, beside the board, so that it outlasts the board."""
    consequence = [Message("replay_consequence", step=step, tank=session.tank.key)]
    if not await board.ask(Choice(session.title, consequence, [(Message("replay_it"), True)])):
        return
    board.stop_if_demo()
    words = ["replay", session.reference, f"--at={step}", "--files=then"]
    await launching.run_clikae(board, f"replay {session.title}", session.tank, words, pause=True)
