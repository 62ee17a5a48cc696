"""Going to a live session, and closing one."""

from __future__ import annotations

from clikae.agents import terminals
from clikae.board.app import Board
from clikae.board.dialogs.basic import Choice
from clikae.board.flows import launching
from clikae.board.flows.asking import confirm
from clikae.board.state import Live
from clikae.ops import live_close
from clikae.system import tmux
from clikae.text.errors import CodedError
from clikae.text.message import Message


def require_live(board: Board, row: object) -> Live:
    live = board.state.live_of(row)
    if live is None:
        raise CodedError("no_longer_open")
    return live


async def interface_of(board: Board, live: Live) -> int | None:
    """The process that shows a session. The user is asked if it could be one of several.

    None if there is no such process, or the user backs out.
    """

    def look() -> dict[int, terminals.Terminal]:
        possible = terminals.interfaces_of(board.fleet, live.open_session)
        return {pid: terminals.terminal_of_process(pid) for pid in possible}

    found = await board.work(look)
    if not found:
        raise CodedError("in_no_terminal", pid=live.open_session.pid or "?")
    if len(found) == 1:
        return next(iter(found))
    warning = Message("which_terminal", engine=live.open_session.tank.engine)
    options = [(terminal.name, pid) for pid, terminal in found.items()]
    return await board.ask(Choice(live.title, [warning], options))


async def go_there(board: Board, row: object) -> None:
    live = require_live(board, row)
    open_session = live.open_session
    board.stop_if_demo(Message("demo_go_there", title=live.title))
    if board.state.picker:
        await launching.resume(board, row)
        return
    if not open_session.is_running:
        raise CodedError("agent_is_not_running", agent=open_session.agent)
    if open_session.agent:
        terminal = await board.work(lambda: terminals.terminal_of(board.fleet, open_session))
    elif pid := await interface_of(board, live):
        terminal = await board.work(lambda: terminals.terminal_of_process(pid))
    else:
        return
    pane = terminal.pane
    if pane and tmux.is_on_this_server(pane):
        await board.work(lambda: tmux.switch_to(pane))
    elif open_session.agent:
        words = ["agent", "attach", open_session.agent]
        await launching.run_clikae(board, open_session.agent, open_session.tank, words)
    elif pane:
        await board.terminal.run_beside(live.title, tmux.attach_command(pane))
    elif terminal.device:
        board.say(Message("in_terminal", terminal=terminal.name, pid=open_session.pid))
    else:
        board.say(Message("in_no_terminal", pid=open_session.pid or "?"))


async def close(board: Board, row: object) -> None:
    live = require_live(board, row)
    open_session = live.open_session
    if open_session.agent:
        question = Message("ask_stop_agent", agent=open_session.agent)
    else:
        name = live.session.title if live.session else open_session.tmux or live.title
        question = Message("ask_close_session", title=name)
    warnings = [Message("mid_turn")] if open_session.activity in ("busy", "waiting") else []
    if not await confirm(
        board, question, warnings, Message("no_leave_running"), Message("yes_close_it")
    ):
        return
    board.stop_if_demo()
    interface = None
    if not open_session.agent:
        interface = await interface_of(board, live)
        if interface is None:
            return
    await board.work(
        lambda: live_close.close(board.fleet, open_session, interface), Message("closing")
    )
    await board.feeds.live.refresh()
