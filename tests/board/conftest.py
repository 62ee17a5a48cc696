import asyncio

import pytest

from clikae.board.app import Board
from clikae.board.state import BoardState
from tests.harness import this_fleet


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    async def settle(self):
        await self.pilot.pause()
        while (
            self.app.is_running
            and not self.app._exit
            and (self.app.board.loaders.busy or not self.app.state.has_readings)
        ):
            await self.pilot.pause(0.01)
        while getattr(self.app.screen_stack and self.app.screen, "is_working", False):
            await self.pilot.pause(0.01)
        await self.app.workers.wait_for_complete()
        await self.pilot.pause()

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def until(self, text, present=True):
        async with asyncio.timeout(20):
            while (text in self.text) != present:
                await self.pilot.pause(0.05)

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def selected(self):
        return next(line for line in self.text.split("\n") if "❯" in line)


@pytest.fixture
def play():
    """Run a script of keys and checks against the board, and return what the board was left
    with.
    """

    def run(script, size=(120, 36), **options):
        async def session():
            board = Board(BoardState(this_fleet(), **options))
            async with board.run_test(size=size, notifications=True) as pilot:
                driver = Driver(pilot)
                await driver.settle()
                await (script(driver) if callable(script) else driver.press(*script))
            return board.return_value

        return asyncio.run(session())

    return run
