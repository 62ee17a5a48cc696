"""Starting an engine beside the board: on a tank, or in a session."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.board.app import Board
from clikae.board.dialogs.basic import Choice
from clikae.board.state import session_of
from clikae.fuel.read import read_fuel
from clikae.launch import orders
from clikae.launch.plan import LaunchPlan, plan_launch, plan_resume
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.ops.launching import ready_for
from clikae.relay.next_action import CarryTo, NextAction, Resume
from clikae.relay.resume_choices import Way, ways_to_resume
from clikae.store.fleet import Fleet
from clikae.system import programs
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.system.tmux import Pane


async def launch(board: Board, reading: Reading) -> None:
    tank = reading.tank
    board.stop_if_demo(Message("demo_launch", engine=tank.engine, tank=tank.key))
    name = f"{board.state.project_name(board.state.cwd)} {tank.engine}"
    await start(board, name, tank, lambda fleet: plan_launch(fleet, tank))


async def ephemeral(board: Board, reading: Reading) -> None:
    from clikae.launch.ephemeral import require_ephemeral

    tank = reading.tank
    require_ephemeral(tank.engine)
    board.stop_if_demo(Message("demo_launch", engine=tank.engine, tank=tank.key))
    await board.work(lambda: ready_for(board.fleet, tank))
    await run_clikae(board, f"ephemeral {tank.key}", tank, [tank.engine, tank.name, "--ephemeral"])


async def open_session(board: Board, row: object) -> None:
    """Go to it if it is open, and else resume it."""
    from clikae.board.flows.live import go_there

    await (go_there if board.state.live_of(row) else resume)(board, row)


async def resume(board: Board, row: object) -> None:
    session = session_of(row)
    assert session
    warnings, ways = await board.work(lambda: _ways_on(board, session))
    choice: NextAction | None = ways[0][1]
    if warnings or len(ways) > 1:
        choice = await board.ask(Choice(session.title, warnings, ways))
    if choice is None:
        return
    if board.state.picker:
        await leave_picker(board, choice)
    elif isinstance(choice, CarryTo):
        from clikae.board.flows.carrying import carry

        await carry(board, choice)
    elif isinstance(choice, Resume):
        await resume_now(board, session)
    else:  # it was opened in tmux a moment ago
        await board.feeds.live.refresh()
        await open_session(board, row)


def _ways_on(board: Board, session: Session) -> tuple[list[str], list[Way]]:
    state = board.state
    any_tank = state.picker and state.fleet.store.choice("resume-ask-tank") == "always"
    # Enter can come before the first readings have.
    readings = state.tanks.readings if state.tanks.has_readings else read_fuel(state.fleet)
    return ways_to_resume(state.fleet, session, readings, any_tank=any_tank)


async def resume_now(board: Board, session: Session) -> None:
    board.stop_if_demo(Message("demo_resume", title=session.title, tank=session.tank.key))
    await start(board, session.title, session.tank, lambda fleet: plan_resume(fleet, session))


async def leave_picker(board: Board, choice: NextAction) -> None:
    """`clikae resume` acts on the choice itself, with the arguments that it was given."""
    from clikae.board.flows.trashing import finish
    from clikae.relay.next_action import tank_started

    tank = tank_started(choice)
    if tank:
        await board.work(lambda: ready_for(board.fleet, tank))
    if await finish(board):
        board.exit(choice)


async def start(
    board: Board,
    name: str,
    tank: Tank,
    make_plan: Callable[[Fleet], LaunchPlan],
    pane: Pane | None = None,
) -> None:
    """`name` is for the tmux window, which is opened unless `pane` can be used."""

    def write_orders() -> Path:
        fleet = ready_for(board.fleet, tank)
        return orders.for_plan(fleet, make_plan(fleet))

    await _run_orders(board, name, await board.work(write_orders), pane)


async def run_clikae(
    board: Board, name: str, tank: Tank, words: Sequence[str], **options: bool
) -> None:
    """Run a clikae command that works on a tank. The options are those of `run_beside`."""
    path = await board.work(lambda: orders.for_command(board.fleet, tank, words))
    await _run_orders(board, name, path, None, **options)


async def _run_orders(
    board: Board, name: str, path: Path, pane: Pane | None, **options: bool
) -> None:
    try:
        command = programs.own_command("run", orders.FOR_BOARD, str(path))
        await board.terminal.run_beside(name, command, pane, **options)
    except Exception:
        path.unlink(missing_ok=True)
        raise
