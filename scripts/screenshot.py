"""Draw the demo's board as an SVG. With no options, this remakes the pictures in the docs.

.venv/bin/python scripts/screenshot.py [--size 80x24] [--light] [--lang CODE] --out FILE [KEY...]
"""

import argparse
import asyncio
from pathlib import Path

from clikae.board.app import Board
from clikae.board.state import BoardState
from clikae.tanks.demo import live
from clikae.tanks.demo.fleet import demo_fleet
from clikae.text import language

DOCS = Path(__file__).resolve().parents[1] / "docs"
PICTURES = {
    "board.svg": ((150, 36), ["7"]),
    "reader.svg": ((110, 40), ["8", "space"]),
    "usage.svg": ((150, 40), ["U", "down"]),
}


async def settle(board, pilot):
    quiet = 0
    while quiet < 3 and board.is_running:
        await pilot.pause(0.02)
        is_busy = board.background.is_busy or board.flows.is_busy
        quiet = 0 if is_busy or not board.state.tanks.has_readings else quiet + 1


async def draw(size, keys, light=False):
    with demo_fleet() as fleet:
        live.add_mail_and_jobs(fleet)
        board = Board(BoardState(fleet, made_up_live=live.open_sessions(fleet)))
        board.theme = "clikae-light" if light else "clikae-dark"
        async with board.run_test(size=size, notifications=True) as pilot:
            await settle(board, pilot)
            for key in keys:
                await pilot.press(key)
                await settle(board, pilot)
            for fault in board.faults:
                raise fault
            return board.export_screenshot()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("keys", nargs="*", metavar="KEY")
    parser.add_argument("--size", default="150x36")
    parser.add_argument("--light", action="store_true")
    parser.add_argument("--lang", choices=language.NAMES, default=language.ENGLISH)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    language.use(options.lang)
    if options.out:
        size = tuple(map(int, options.size.split("x")))
        options.out.write_text(asyncio.run(draw(size, options.keys, options.light)))
    else:
        for name, (size, keys) in PICTURES.items():
            (DOCS / name).write_text(asyncio.run(draw(size, keys)))


if __name__ == "__main__":
    main()
