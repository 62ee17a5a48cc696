"""Making and changing tanks."""

from __future__ import annotations

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ai_engines
from clikae.board.app import Board
from clikae.board.dialogs.tanks import NewTank, RenameTank
from clikae.board.flows.asking import confirm
from clikae.board.screens.listing import Listing
from clikae.model.fuel import Reading
from clikae.model.tank import Tank
from clikae.ops import login, mcp, memory, tanks
from clikae.store.fleet import Fleet
from clikae.system import programs
from clikae.tanks import global_home
from clikae.text.errors import ClikaeError
from clikae.text.message import Message


async def _show(board: Board, tank: Tank) -> None:
    """Read the tanks again, and keep the cursor on this one."""
    await board.feeds.tanks.refresh()
    if isinstance(board.page, Listing):
        board.page.select(Reading(tank))


async def create(board: Board, row: object) -> None:
    engines = await board.work(lambda: _engines_on_offer(board.fleet))
    first = row.tank.engine if isinstance(row, Reading) else None
    made = await board.ask(NewTank(board.fleet, engines, first))
    if made is None:
        return
    tank = made.tank
    await _show(board, tank)
    fleet = board.fleet
    signs_in = bool(fleet.context.find_program(tank.engine))
    hints = await board.work(lambda: _hints_for(fleet, tank, signs_in=signs_in))
    news = _sign_in(board, tank) if signs_in else [Message("made_title", tank=tank.key)]
    board.say(*news, *made.notes, *hints)


def _engines_on_offer(fleet: Fleet) -> list[Engine]:
    """An engine whose home must first be taken over is left to `clikae init`, which asks."""
    return [engine for engine in ai_engines() if not global_home.is_due(fleet, engine)]


def _hints_for(fleet: Fleet, tank: Tank, *, signs_in: bool) -> list[str]:
    hints = [*tanks.first_steps(fleet, tank, signs_in=signs_in)]
    hints += [server.hint for server in mcp.private_servers(fleet, tank)]
    group = memory.group_to_offer(fleet, tank)
    return [*hints, memory.hint_for(tank, group)] if group else hints


def _sign_in(board: Board, tank: Tank) -> list[str]:
    """Returns how it went."""
    try:
        with board.terminal.handed_over():
            signed_in = login.sign_in(board.fleet, tank)
    except KeyboardInterrupt:
        return [str(login.not_finished(tank))]
    except ClikaeError as error:
        return [str(error)]
    return [signed_in.news, *signed_in.warnings]


async def set_up(board: Board, row: object) -> None:
    board.stop_if_demo()
    board.terminal.run_here(programs.own_command("setup"), pause=True)


async def rename(board: Board, reading: Reading) -> None:
    changed = await board.ask(RenameTank(board.fleet, reading.tank))
    if changed:
        board.warn(*changed.notes)
        await _show(board, changed.tank)


async def remove(board: Board, reading: Reading) -> None:
    removal = await board.work(lambda: tanks.propose_removal(board.fleet, reading.tank))
    question = Message("ask_remove_tank", tank=removal.tank.key)
    warnings = [removal.consequence, *removal.warnings]
    if not await confirm(
        board, question, warnings, Message("no_keep_it"), Message("yes_remove_it")
    ):
        return
    board.stop_if_demo()  # on a Mac, even a made-up home has the user's own trash
    removed = await board.work(
        lambda: tanks.apply_removal(board.fleet, removal), Message("trashing")
    )
    board.warn(*removed.notes)
    board.say(removal.outcome)
    await board.feeds.tanks.refresh()


async def move_up(board: Board, reading: Reading) -> None:
    await _reorder(board, reading.tank, -1)


async def move_down(board: Board, reading: Reading) -> None:
    await _reorder(board, reading.tank, 1)


async def _reorder(board: Board, tank: Tank, direction: int) -> None:
    followed_it = board.fleet.follows_burn_order
    await board.work(lambda: tanks.move_in_burn_order(board.fleet, tank, direction))
    await _show(board, tank)
    if board.fleet.follows_burn_order and not followed_it:
        board.say(Message("now_by_order"))


async def solo(board: Board, reading: Reading) -> None:
    tank = reading.tank
    board.warn(
        *await board.work(lambda: tanks.set_solo(board.fleet, tank, None if tank.solo else ""))
    )
    await _show(board, tank)


async def refresh(board: Board, row: object) -> None:
    from clikae.launch.refresh import refresh as ask_engines

    fleet = board.fleet
    board.warn(
        *await board.work(lambda: ask_engines(fleet, fleet.ai_tanks), Message("asking_engines"))
    )
    await board.feeds.tanks.refresh()
