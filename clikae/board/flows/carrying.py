"""Carrying a session to another tank, and moving a live one in place."""

from __future__ import annotations

from clikae.board import advice
from clikae.board.app import Board
from clikae.board.dialogs.basic import Choice
from clikae.board.dialogs.carry import CarryDialog
from clikae.board.flows import launching
from clikae.board.flows.asking import agree_to
from clikae.board.flows.live import interface_of
from clikae.board.state import Live, session_of
from clikae.model.consent import Consents
from clikae.model.fuel import Reading
from clikae.ops import carry as carry_op
from clikae.ops import live_close, live_move
from clikae.ops.launching import ready_for
from clikae.ops.live_move import Mover
from clikae.relay.carry import Carry, CarryOptions
from clikae.relay.next_action import CarryTo
from clikae.relay.route import Source, find_source
from clikae.sessions.index import Index
from clikae.store.fleet import Fleet
from clikae.system import tmux
from clikae.text.errors import ClikaeError, CodedError, with_next_step
from clikae.text.message import Message


async def choose(board: Board, row: object) -> None:
    # Of a session's equal copies, the one that is open is the one to move.
    live = board.state.live_of(row)
    source = await board.work(lambda: _source_for(board.fleet, live or row))
    if not board.state.tanks.has_readings:
        await board.feeds.tanks.refresh()
    suggestions = advice.suggestions(board.state)
    targets = suggestions.targets_for(source)
    if not targets:
        tank = source.tank
        raise CodedError(
            "no_target", source=tank.key, engine=tank.engine, next_step=Message("press_n")
        )
    first = suggestions.target_for(source, row if isinstance(row, Reading) else None)
    is_in_place = await _mover_of(board, source) is not None
    if board.state.is_demo:
        is_in_place = board.state.live_of(source.session) is not None
    choice = await board.ask(
        CarryDialog(board.fleet, source, targets, first, is_in_place=is_in_place)
    )
    if choice and board.state.picker:
        await launching.leave_picker(board, choice)
    elif choice:
        await carry(board, choice)


def _source_for(fleet: Fleet, row: object) -> Source:
    """The selected session, or else the one that `clikae to` would carry."""
    session = session_of(row)
    if session:
        return Source(session.tank, session)
    nothing = CodedError("no_session_to_carry")
    if isinstance(row, Live):
        raise nothing
    try:
        source = find_source(fleet, Index(fleet))
    except ClikaeError as error:
        if error.code == "no_session_here":
            raise nothing from None
        raise with_next_step(error, nothing.next_step) from None
    if source.session is None:
        raise nothing
    return source


async def _mover_of(board: Board, source: Source) -> Mover | None:
    session = source.session
    if session is None or board.state.picker or board.state.is_demo:
        return None
    return await board.work(lambda: live_move.mover_of(board.fleet, session))


async def carry(board: Board, choice: CarryTo) -> None:
    source, target, is_full, *_ = choice
    board.stop_if_demo(Message("demo_carry", tank=source.tank.key, target=target.key))
    mover = await _mover_of(board, source)
    fleet = await board.work(lambda: ready_for(board.fleet, target))
    proposal = await board.work(
        lambda: carry_op.propose(
            fleet, source, target, "import" if is_full else None, ends_engine=bool(mover)
        ),
        Message("carrying"),
    )
    consents = await agree_to(board, proposal.consents, carry_op.given_by(choice, proposal))
    if consents is None:
        return
    if mover:
        await _move_in_place(board, mover, proposal, consents)
    elif live := board.state.live_of(source.session):
        await _move_unsupervised(board, live, proposal, consents)
    else:
        await _carry_and_launch(board, proposal, consents)


async def _move_in_place(board: Board, mover: Mover, proposal: Carry, consents: Consents) -> None:
    assert proposal.session
    outcome = await board.work(lambda: mover(proposal, consents), Message("moving"))
    board.say(live_move.news_of(proposal, outcome))
    board.feeds.poke_all()


async def _move_unsupervised(board: Board, live: Live, proposal: Carry, consents: Consents) -> None:
    """Close a session that clikae did not start, and go on in its pane if it has one."""
    warnings = [Message("must_close_to_move")]
    warnings += [Message("mid_turn")] * (live.open_session.activity == "busy")
    options = [(Message("close_and_carry"), "close"), (Message("leave_open_and_carry"), "leave")]
    answer = await board.ask(Choice(live.title, warnings, options))
    if answer == "leave":
        await _carry_and_launch(board, proposal, consents)
    interface = await interface_of(board, live) if answer == "close" else None
    if interface is None:
        return
    pane = await board.work(lambda: tmux.pane_of(interface))
    try:
        if pane:
            await board.work(lambda: tmux.hold_open(pane))
        await board.work(
            lambda: live_close.close(board.fleet, live.open_session, interface), Message("closing")
        )
        await _carry_and_launch(board, proposal, consents, pane)
    finally:
        if pane:
            await board.work(lambda: tmux.release(pane))


async def _carry_and_launch(
    board: Board, proposal: Carry, consents: Consents, pane: tmux.Pane | None = None
) -> None:
    carried = await board.work(
        lambda: carry_op.apply(board.fleet.reloaded(), proposal, consents, CarryOptions("board")),
        Message("carrying"),
    )
    board.feeds.poke_all()
    board.say(*carried.completed.report)
    name = proposal.session.title if proposal.session else proposal.target.key
    await launching.start(board, name, proposal.target, lambda fleet: carried.plan, pane)
