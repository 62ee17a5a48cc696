import pytest
import time_machine

from clikae.board.app import Board
from clikae.board.state import BoardState
from clikae.tanks.demo.fleet import demo_fleet
from tests.board.conftest import Driver
from tests.harness import NOW


@pytest.mark.parametrize(
    ("size", "theme", "keys"),
    [
        pytest.param((80, 24), "dark", [], id="small-dark"),
        pytest.param((80, 24), "light", ["9"], id="small-light"),
        pytest.param((200, 50), "dark", ["7"], id="large-dark"),
        pytest.param((200, 50), "light", ["3"], id="large-light"),
        pytest.param((80, 24), "dark", ["r"], id="carry"),
        pytest.param((80, 24), "light", ["?"], id="help"),
        pytest.param((120, 30), "dark", ["/", *"cookie"], id="search"),
    ],
)
def test_the_demo(snap_compare, size, theme, keys):
    async def script(pilot):
        await Driver(pilot).settle()
        await Driver(pilot).press(*keys)

    with time_machine.travel(NOW, tick=False), demo_fleet() as fleet:
        board = Board(BoardState(fleet, pretend=True))
        board.theme = f"clikae-{theme}"
        assert snap_compare(board, terminal_size=size, run_before=script)
