"""Starting a new session."""

from __future__ import annotations

from functools import partial

from clikae.board.app import Board
from clikae.board.dialogs.new_session import NewSessionDialog
from clikae.board.flows import launching
from clikae.board.flows.asking import agree_to
from clikae.board.state import BoardState, session_of
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.tank import Tank
from clikae.ops import new_session
from clikae.ops.new_session import NewSession, NewSessionRequest
from clikae.system import tmux
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message


async def start(board: Board, row: object) -> None:
    state = board.state
    engines: list[str | Tank] = list(dict.fromkeys(tank.engine for tank in state.fleet.ai_tanks))
    if not engines:
        raise CodedError("no_tank_for_session")
    if isinstance(row, Reading) and not row.is_stuck:
        engines.insert(0, row.tank)
    projects = _projects_on_offer(state, row)
    request = None
    while True:
        dialog = NewSessionDialog(engines, projects, partial(_check, board), request)
        proposal = await board.ask(dialog)
        if proposal is None:
            return
        try:
            await _start(board, proposal)
        except ClikaeError as error:  # the form comes back with all that was typed
            board.report(error)
            request = proposal.for_another_try()
        else:
            return


def _check(board: Board, request: NewSessionRequest) -> NewSession:
    board.stop_if_demo()
    return new_session.propose(board.fleet, request)


def _projects_on_offer(state: BoardState, row: object) -> list[str]:
    """The selected session's first, then this directory, and then the most recently used."""
    selected = session_of(row)
    recent = [selected] if selected and selected not in (state.sessions.here or ()) else []
    directories = [
        *(state.projects.get(session.cwd) for session in recent),
        state.cwd,
        *(state.projects.get(session.cwd) for session in state.sessions.elsewhere),
    ]
    return list(dict.fromkeys(formatting.place(one) for one in directories if one))


async def _start(board: Board, proposal: NewSession) -> None:
    consents = await agree_to(board, proposal.consents)
    if consents is None:
        return
    tank = proposal.tank
    if not proposal.is_agent:
        name = f"{proposal.directory.name} {tank.engine}"
        await launching.start(
            board, name, tank, lambda fleet: new_session.plan(fleet, proposal, consents)
        )
        return
    doing = Message("starting_session", tank=tank.key)
    agent = await board.work(
        lambda: new_session.start_agent(board.fleet, proposal, consents), doing
    )
    await board.feeds.live.refresh()
    # One that has its first prompt works on by itself, and the user stays with the board.
    needs_the_user = agent.is_at_a_dialog or not proposal.prompt
    if not needs_the_user:
        board.say(Message("agent_has_started", agent=agent.name, tank=tank.key))
    if needs_the_user or tmux.inside():
        words = ["agent", "attach", agent.name]
        await launching.run_clikae(board, agent.name, tank, words, in_front=needs_the_user)
