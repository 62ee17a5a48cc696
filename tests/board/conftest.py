import asyncio
import json
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest

from clikae.board.app import Board
from clikae.board.state import BoardState
from clikae.board.terminal import Terminal
from tests.harness import this_fleet
from tests.rig.terminal import eventually


class Started(NamedTuple):
    """What the board handed to a window or to the terminal."""

    window: str
    tank: str | None
    words: list[str]  # the engine's arguments, or those of a clikae command
    cwd: str


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    async def settle(self):
        board = self.app
        quiet = 0
        async with asyncio.timeout(60):
            while quiet < 3 and board.return_code is None:
                await self.pilot.pause(0.005)
                is_loaded = board.state.tanks.has_readings or board.state.trouble
                is_busy = board.background.is_busy or board.flows.is_busy or not is_loaded
                quiet = 0 if is_busy else quiet + 1

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def until(self, text, present=True):
        try:
            async with asyncio.timeout(20):
                while (text in self.text) != present:
                    await self.pilot.pause(0.05)
        except TimeoutError:
            raise AssertionError(f"{text!r} on:\n{self.text}") from None

    async def click(self, text, **options):
        """Click the first place that shows the text."""
        y, row = next((y, row) for y, row in enumerate(self.lines) if text in row)
        await self.pilot.click(offset=(row.index(text), y), **options)
        await self.settle()

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def selected(self):
        return next(line for line in self.lines if "❯" in line).split("││")[0]

    @property
    def said(self):
        """The notifications, which the screen wraps."""
        return " ".join(note.message for note in self.app._notifications)


@pytest.fixture
def play(monkeypatch):
    """Run a script of keys and checks against the board.

    It returns what the board last started, or else what it ended with. With no terminal to hand
    over, a start goes only as far as its orders.
    """

    def run(script, size=(120, 36), **options):
        started = []

        async def record(terminal, name, command, pane=None, **_):
            orders = json.loads(Path(command[-1]).read_text())
            plan = orders.get("plan", {})
            words = plan["request"] if plan else orders["words"]
            started.append(Started(name, plan.get("tank"), words, orders["cwd"]))

        async def session():
            board = Board(BoardState(this_fleet(), **options))
            async with board.run_test(size=size, notifications=True) as pilot:
                driver = Driver(pilot)
                await driver.settle()
                await (script(driver) if callable(script) else driver.press(*script))
            for fault in board.faults:
                raise fault
            return started[-1] if started else board.return_value

        monkeypatch.setattr(Terminal, "run_beside", record)
        return asyncio.run(session())

    return run


class UsersTmux:
    """A tmux of the user's own, shown in a terminal, with the board in its first window."""

    def __init__(self, shell):
        self.shell = shell
        shell.run("tmux -f /dev/null new-session -s mine -n board 'bash --norc --noprofile'")
        shell.wait_for("[mine]")
        self("set", "-g", "default-command", "bash --norc --noprofile")
        shell.run("clikae")
        shell.wait_for("Tanks", "q quit")

    def __call__(self, *args):
        return subprocess.run(["tmux", *args], capture_output=True, text=True).stdout

    @property
    def windows(self):
        return self("list-windows", "-t", "mine", "-F", "#{window_name}").splitlines()

    @property
    def title(self):
        return self("display", "-p", "-t", "mine:board", "#{pane_title}").strip()

    def back_to_board(self):
        self("switch-client", "-t", "mine:board")
        self.shell.wait_for("? keys")

    def select(self, *words):
        """Move the board's cursor to the row that has all these words."""

        def selected():
            rows = enumerate(self.shell.screen.split("\n"))
            return next(((n, row.split("││")[0]) for n, row in rows if "❯" in row), (None, ""))

        def is_listed():
            return any(all(word in row for word in words) for row in self.shell.screen.split("\n"))

        eventually(is_listed, lambda: self.shell.screen)
        for _ in range(60):
            height, text = selected()
            if all(word in text for word in words):
                return
            self.shell.press("j")
            # A row's text may change by itself, so only its height shows that the key has acted.
            # The height stays the same if the rows change places at that moment.
            with suppress(AssertionError):
                eventually(lambda height=height: selected()[0] not in (height, None), timeout=10)
        raise AssertionError(f"no row with {words} on:\n{self.shell.screen}")


@pytest.fixture
def users_tmux(terminal):
    """Call it once the environment is as the board should have it."""
    yield lambda: UsersTmux(terminal(size=(170, 46)))
    subprocess.run(["tmux", "kill-server"], capture_output=True)
