"""Running flows, and keeping the keys that follow one in order."""

from __future__ import annotations

import asyncio
import time
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from textual.screen import ModalScreen, Screen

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
        self._running: list[tuple[str, object]] = []
        self._asking = 0
        self._hold_until = 0.0
        self._drop_before = 0.0

    @property
    def is_busy(self) -> bool:
        return len(self._running) > self._asking

    @property
    def has_several_at_work(self) -> bool:
        return len(self._running) - self._asking > 1

    def start(self, name: str, *arguments: object) -> None:
        """`name` is a module of `flows` and a function in it.

        It is not started while it runs with the same first argument, so a doubled key acts once.
        """
        key = (name, identity(arguments[0]) if arguments else None)
        if key not in self._running:
            self._running.append(key)
            self._hold_keys()
            self._board.run_worker(self._run(key, arguments), group="flows")

    async def _run(self, key: tuple[str, object], arguments: tuple[object, ...]) -> None:
        module_name, function = key[0].split(".")
        try:
            path = f"clikae.board.flows.{module_name}"
            module = await self._board.work(lambda: import_module(path))
            await getattr(module, function)(self._board, *arguments)
        except Exception as error:
            self._board.report(error)
        finally:
            self._running.remove(key)
            self._hold_until = 0

    async def wait_for_turn(self) -> None:
        """Return when no dialog is open. A slow flow must not cover another's question."""
        self._asking += 1
        while isinstance(self._board.screen, ModalScreen):
            self._hold_until = 0
            await asyncio.sleep(0.02)
        self._asking -= 1

    async def ask(self, dialog: Screen[T | None]) -> T | None:
        answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()

        def answered(result: T | None) -> None:
            self._asking -= 1
            self._hold_keys()
            answer.set_result(result)

        await self.wait_for_turn()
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
