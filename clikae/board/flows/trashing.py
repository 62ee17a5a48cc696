"""Moving sessions to the trash: chosen ones, with undo, and those that `clean` offers.

A system's trash cannot be asked to give something back. So a session is first only hidden, and is
moved once the time to undo has passed.
"""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from clikae.board.app import Board
from clikae.board.flows.asking import confirm
from clikae.board.flows.sessions import chosen
from clikae.board.screens.clean import CleanScreen
from clikae.board.state import identity
from clikae.model import formatting
from clikae.ops import clean as clean_op
from clikae.ops.clean import Discard
from clikae.sessions.clean import Candidate, Criteria, total
from clikae.sessions.sweep import Swept
from clikae.system import trash
from clikae.text.errors import CodedError, explained
from clikae.text.message import Message

UNDO_SECONDS = 30
_DEMO_CRITERIA = Criteria(older_than_days=14)


async def discard(board: Board, row: object) -> None:
    sessions = chosen(board, row)
    state = board.state
    still_open = [session for session in sessions if state.live_of(session)]
    closed = [session for session in sessions if session not in still_open]
    proposal = await board.work(
        lambda: clean_op.propose_discarding(board.fleet, closed), Message("looking")
    )
    board.warn(*(Message("stays_open", title=session.title) for session in still_open))
    board.warn(*map(clean_op.why_it_stays, proposal.refused))
    doubts = [f"{one.title}: {one.reason}" for one in proposal.candidates if one.may_be_wanted]
    question = Message("ask_move_to_trash", total=total(proposal.candidates))
    if doubts and not await confirm(
        board, question, doubts, Message("no_go_back"), Message("yes_move_them")
    ):
        return
    if proposal.sessions:
        earlier = state.discard
        state.discard = proposal
        state.hidden.update(map(identity, proposal.sessions))
        state.marked.clear()
        board.redraw()
        board.set_timer(UNDO_SECONDS, lambda: board.flows.start("trashing.time_is_up", proposal))
        if earlier:
            board.flows.start("trashing.move", earlier)


async def undo(board: Board, row: object) -> None:
    proposal = board.state.discard
    if proposal:
        board.state.discard = None
        board.state.hidden.difference_update(map(identity, proposal.sessions))
        board.redraw()


async def time_is_up(board: Board, proposal: Discard) -> None:
    if board.state.discard is proposal:
        await finish(board)


async def finish(board: Board) -> bool:
    """Make the move that could still be undone. False if a session has stayed."""
    proposal = board.state.discard
    board.state.discard = None
    return proposal is None or await move(board, proposal)


async def finish_and_quit(board: Board) -> None:
    """If a session does not go to the trash, the board stays, to say so."""
    board.state.is_quitting = True
    try:
        board.redraw()
        while board.flows.has_several_at_work:
            await asyncio.sleep(0.02)
        if await finish(board):
            board.exit()
    finally:
        board.state.is_quitting = False
        board.redraw()


async def move(board: Board, proposal: Discard) -> bool:
    if board.state.is_demo:  # on a Mac, even a made-up home has the user's own trash
        board.redraw()
        return True
    try:
        return not (await _sweep(board, proposal.criteria, proposal.candidates)).skipped
    finally:  # whatever stayed is listed again
        await board.feeds.sessions.refresh()
        board.state.found = None
        board.feeds.search.poke()
        board.state.hidden.difference_update(map(identity, proposal.sessions))
        board.redraw()


async def _sweep(board: Board, criteria: Criteria, candidates: Sequence[Candidate]) -> Swept:
    swept = await board.work(
        lambda: clean_op.apply(board.fleet, criteria, candidates), Message("trashing")
    )
    if swept.failure:
        raise CodedError("trash_failed_partway", cause=explained(swept.failure).cause)
    return swept


async def clean(board: Board, row: object) -> None:
    criteria = _DEMO_CRITERIA if board.state.is_demo else Criteria()
    await board.work(trash.check_usable)
    found = await board.work(lambda: clean_op.propose(board.fleet, criteria), Message("looking"))
    pending = [one.paths for one in board.state.discard.candidates] if board.state.discard else []
    found = [candidate for candidate in found if candidate.paths not in pending]
    if not found:
        board.say(Message("nothing_to_clean"))
        return
    ticked = await board.ask(CleanScreen(found, criteria))
    if ticked:
        board.stop_if_demo()
        swept = await _sweep(board, criteria, ticked)
        items = formatting.count(len(swept.moved), "item")
        board.say(Message("moved_to_trash", items=items, size=formatting.size(swept.size)))
        await board.feeds.sessions.refresh()


async def choose_and_quit(board: Board, offer: tuple[Sequence[Candidate], Criteria]) -> None:
    """For `clikae clean`, which moves them itself."""
    board.exit(await board.ask(CleanScreen(*offer)))


async def confirm_cleaning(board: Board, screen: CleanScreen) -> None:
    ticked = screen.chosen
    question = Message("ask_move_to_trash", total=total(ticked))
    if not ticked:
        board.say(Message("nothing_ticked"))
    elif await confirm(board, question, [], Message("no_go_back"), Message("yes_move_them")):
        screen.dismiss(ticked)
