import asyncio

import pytest
import time_machine

from clikae.board.app import Board
from clikae.board.state import BoardState
from clikae.tanks.demo import live
from clikae.tanks.demo.fleet import demo_fleet
from clikae.text import language
from clikae.text.message import Message
from tests.board.conftest import Driver
from tests.harness import NOW

SCREENS = {
    "home": ["7"],
    "sessions": ["R", "3"],
    "reader": ["8", "space"],
    "usage": ["U", "down"],
    "jobs": ["J", "6"],
    "agents": ["M", "3"],
}
SIZES = {"small": ((80, 24), "dark"), "medium": ((120, 36), "light"), "large": ((200, 50), "dark")}
OTHERS = {
    "carry": ["8", "r"],
    "help": ["?"],
    "new-session": ["o"],
    "allow": ["7", "y"],
    "search": ["/", *"cookie"],
    "fuel": ["U", "v"],
}
PICTURES = [
    *(
        pytest.param(keys, *SIZES[size], id=f"{screen}-{size}")
        for screen, keys in SCREENS.items()
        for size in SIZES
    ),
    *(pytest.param(keys, *SIZES["small"], id=name) for name, keys in OTHERS.items()),
    pytest.param(["2"], *SIZES["large"], id="tank"),
]


@pytest.mark.parametrize(("keys", "size", "theme"), PICTURES)
def test_the_demo(snap_compare, keys, size, theme):
    async def script(pilot):
        await Driver(pilot).settle()
        await Driver(pilot).press(*keys)

    with time_machine.travel(NOW, tick=False), demo_fleet() as fleet:
        live.add_mail_and_jobs(fleet)
        board = Board(BoardState(fleet, made_up_live=live.open_sessions(fleet)))
        board.theme = f"clikae-{theme}"
        assert snap_compare(board, terminal_size=size, run_before=script)
        assert board.faults == []


@pytest.mark.parametrize("code", ["ja-JP", "de-DE"])
def test_the_demo_in_another_language(snap_compare, code):
    language.use(code)
    test_the_demo(snap_compare, ["7"], *SIZES["small"])


@pytest.mark.parametrize("code", language.NAMES)
def test_the_header_says_how_many_wait_at_80_columns(code):
    async def header_of(board):
        async with board.run_test(size=(80, 24)) as pilot:
            await Driver(pilot).settle()
            return Driver(pilot).lines[0]

    language.use(code)
    with demo_fleet() as fleet:
        live.add_mail_and_jobs(fleet)
        board = Board(BoardState(fleet, made_up_live=live.open_sessions(fleet)))
        header = asyncio.run(header_of(board))
    assert language.translated(Message("count_waiting", count=1)) in header
