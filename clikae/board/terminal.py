"""The terminal around the board: its title, and giving it or a tmux window to another program."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from textual import events

from clikae.text.language import translated
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.board.app import Board
    from clikae.system.tmux import Pane

_SAVE_TITLE = "\x1b[22;2t"
_RESTORE_TITLE = "\x1b[23;2t"
_INTERRUPT_SECONDS = 1
_KILLED = 128  # a shell adds the signal's number to this
# Both scripts are given the words to show as $0.
_PAUSE = 'printf "\\n%s " "$0"; read -r _'
_RUN_THEN_PAUSE = (
    'trap : INT; least=$1; shift; "$@"; code=$?; '
    f"if [ $code -ge $least ] && [ $code -lt {_KILLED} ]; then {_PAUSE}; fi"
)


class Terminal:
    """The board's terminal."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._title: str | None = None
        self._came_back_at = 0.0

    def show_waiting(self, count: int) -> None:
        """Put the number of waiting sessions into the title."""
        title = translated(Message("title_with_waiting", count=count)) if count else "clikae"
        if title != self._title:
            self._write(_SAVE_TITLE * (self._title is None) + f"\x1b]2;{title}\x07")
            self._title = title

    def restore_title(self) -> None:
        if self._title is not None:
            # A terminal that cannot put the old title back is left with none.
            self._write(f"\x1b]2;\x07{_RESTORE_TITLE}")
            self._title = None

    def _write(self, text: str) -> None:
        driver = self._board._driver  # Textual has no other way to write beside its own output
        if driver:
            driver.write(text)

    async def run_beside(
        self,
        name: str,
        command: Sequence[str],
        pane: Pane | None = None,
        *,
        pause: bool = False,
        in_front: bool = True,
    ) -> None:
        """Run a command in that pane if it is free, in a new tmux window, or else here.

        What it printed stays on show if it fails, and with `pause`, in any case.
        """
        from clikae.system import tmux

        if pane is not None and await self._board.work(lambda: tmux.run_in(pane, command)):
            return
        if not tmux.inside():
            self.run_here(command, pause=pause)
            return
        words = Message("enter_closes_window")
        script = ["/bin/sh", "-c", _RUN_THEN_PAUSE, words, "0" if pause else "1", *command]
        await self._board.work(lambda: tmux.open_window(name, script, in_front=in_front))
        self._board.flows.drop_keys_typed_ahead()

    def run_here(self, command: Sequence[str], *, pause: bool = False) -> None:
        with self.handed_over():
            code = self._run(command)
            if self._board.return_code is None and (pause or 0 < code < _KILLED):
                self._run(["/bin/sh", "-c", _PAUSE, Message("enter_returns_to_board")])

    def _run(self, command: Sequence[str]) -> int:
        import termios

        from clikae.system.foreground_process import ForegroundProcess

        termios.tcflush(0, termios.TCIFLUSH)  # a doubled Enter is not for this program
        process = ForegroundProcess(command[0], command, os.environ, None)
        code = process.wait_to_the_end()
        if process.told_to_stop:
            self._board.exit(return_code=_KILLED + 15)
        return code

    @contextmanager
    def handed_over(self) -> Iterator[None]:
        """The board is gone from the terminal, and does nothing, until the block ends."""
        self.restore_title()
        # Textual would not take the terminal back after an error, so it is not shown one.
        with ExitStack() as stack:
            suspension = self._board.suspend()
            suspension.__enter__()
            stack.callback(self._came_back)
            stack.callback(suspension.__exit__, None, None, None)
            yield

    def is_for_the_engine(self, key: events.Key) -> bool:
        """Whether it is one Ctrl-C too many for an engine that has just ended."""
        return key.key == "ctrl+c" and key.time < self._came_back_at + _INTERRUPT_SECONDS

    def _came_back(self) -> None:
        self._came_back_at = time.monotonic()
        self._board.flows.drop_keys_typed_ahead()
        self._board.feeds.poke_all()
        self._board.redraw()

    async def copy(self, text: str) -> None:
        """Apple's Terminal ignores the escape that asks a terminal to copy, so a program is tried
        first.
        """
        from clikae.system import clipboard

        environment = self._board.state.fleet.context.environment
        if not await self._board.work(lambda: clipboard.copy(environment, text)):
            self._board.copy_to_clipboard(text)
