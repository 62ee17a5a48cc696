"""Running flows, and keeping the keys that follow one in order."""

from __future__ import annotations

import asyncio
import time
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from textual.screen import Screen

from clikae.board.state import identity

if TYPE_CHECKING:
    from clikae.board.app import Board

T = TypeVar("T")

_HOLD_SECONDS = 0.5


class FlowRunner:
    """Runs each flow in a worker.

    A key that follows at once waits until the flow has ended or asked something, so that it acts
    on what the user would then see. It never waits long.
    """

    def __init__(self, board: Board) -> None:
        self._board = board
        self._running: set[tuple[str, object]] = set()
        self._asking = 0
        self._hold_until = 0.0
        self._drop_before = 0.0

    @property
    def is_busy(self) -> bool:
        return len(self._running) > self._asking

    def start(self, name: str, row: object, *arguments: object) -> None:
        """`name` is a module of `flows` and a function in it. It runs once at a time for a row."""
        key = (name, identity(row))
        if key not in self._running:
            self._running.add(key)
            self._hold_keys()
            self._board.run_worker(self._run(key, row, arguments), group="flows")

    async def _run(
        self, key: tuple[str, object], row: object, arguments: tuple[object, ...]
    ) -> None:
        module_name, function = key[0].split(".")
        try:
            module = await self._board.work(
                lambda: import_module(f"clikae.board.flows.{module_name}")
            )
            await getattr(module, function)(self._board, row, *arguments)
        except Exception as error:
            self._board.report(error)
        finally:
            self._running.discard(key)
            self._hold_until = 0

    async def ask(self, dialog: Screen[T | None]) -> T | None:
        answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()

        def answered(result: T | None) -> None:
            self._asking -= 1
            self._hold_keys()
            answer.set_result(result)

        if not getattr(dialog, "TAKES_TEXT", False):  # nobody agrees to what they have not seen
            self.drop_keys_typed_ahead()
        await self._board.push_screen(dialog, answered)
        self._asking += 1
        self._hold_until = 0
        return await answer

    def _hold_keys(self) -> None:
        self._hold_until = time.monotonic() + _HOLD_SECONDS

    def drop_keys_typed_ahead(self) -> None:
        self._drop_before = time.monotonic()

    async def admits_key(self, typed_at: float) -> bool:
        """Wait until it is a key's turn. False if the key is to be dropped."""
        while time.monotonic() < self._hold_until:
            await asyncio.sleep(0.002)
        return typed_at >= self._drop_before
