"""Draw the demo's board as an SVG. With no options, this remakes the picture in the README.

.venv/bin/python scripts/screenshot.py [--size 80x24] [--light] [--out FILE] [KEY...]
"""

import argparse
import asyncio
from pathlib import Path

from clikae.board.app import Board
from clikae.board.state import BoardState
from clikae.tanks.demo.fleet import demo_fleet


async def settle(board, pilot):
    await pilot.pause()
    while board.board.loaders.busy or not board.state.has_readings:
        await pilot.pause(0.02)
    await pilot.pause()


async def draw(fleet, size, light, keys):
    board = Board(BoardState(fleet, pretend=True))
    board.theme = "clikae-light" if light else "clikae-dark"
    async with board.run_test(size=size, notifications=True) as pilot:
        await settle(board, pilot)
        for key in keys:
            await pilot.press(key)
            await settle(board, pilot)
        return board.export_screenshot()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("keys", nargs="*", default=["7"], metavar="KEY")
    parser.add_argument("--size", default="124x26")
    parser.add_argument("--light", action="store_true")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs/board.svg")
    options = parser.parse_args()
    out = options.out.resolve()
    size = tuple(map(int, options.size.split("x")))
    with demo_fleet() as fleet:
        out.write_text(asyncio.run(draw(fleet, size, options.light, options.keys)))


if __name__ == "__main__":
    main()
