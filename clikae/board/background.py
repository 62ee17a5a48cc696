"""Doing slow work off the thread that draws: once, or again and again."""

from __future__ import annotations

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar
from weakref import WeakSet

from textual.dom import DOMNode

T = TypeVar("T")

_DRAWING_SECONDS = 0.04


class Pace(NamedTuple):
    """How long a feed rests between two readings, in seconds."""

    shortest: float
    longest: float
    per_second_of_work: float  # so that a large fleet is read less often, and costs no more


class Background:
    """Runs work in threads, for Textual's workers to await."""

    def __init__(self, on_error: Callable[[Exception], None]) -> None:
        self.on_error = on_error
        self.feeds: WeakSet[Feed[object]] = WeakSet()
        self._running = 0
        self._key_pressed_at = 0.0

    def note_key(self) -> None:
        self._key_pressed_at = time.monotonic()

    def give_way(self) -> None:
        """For long work to call now and then. It waits while a key's effect is being drawn."""
        left = self._key_pressed_at + _DRAWING_SECONDS - time.monotonic()
        if left > 0:
            time.sleep(left)

    @property
    def is_busy(self) -> bool:
        return self._running > 0 or any(feed.is_due for feed in self.feeds)

    async def run(self, work: Callable[[], T]) -> T:
        """The thread is a daemon, unlike a threaded worker's, so that quitting never waits."""
        result: Future[T] = Future()
        result.set_running_or_notify_cancel()

        def run() -> None:
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)

        self._running += 1
        threading.Thread(target=run, name="clikae-background", daemon=True).start()
        try:
            return await asyncio.wrap_future(result)
        finally:
            self._running -= 1


class Feed(Generic[T]):
    """Reads something in a thread and shows it, whenever it is poked and at its pace.

    Pokes during a reading count as one. With a `delay`, so does a burst of them.
    """

    def __init__(
        self,
        background: Background,
        read: Callable[[], T],
        show: Callable[[T], None],
        pace: Pace | None = None,
        *,
        delay: float = 0,
        on_error: Callable[[Exception], None] | None = None,
    ) -> None:
        self._background = background
        self._read = read
        self._show = show
        self._pace = pace
        self._delay = delay
        self._on_error = on_error or background.on_error
        self._poked = asyncio.Event()
        self._waiting: list[asyncio.Event] = []
        self._is_started = False
        self._is_delaying = False
        self._work_seconds = deque([0.0], maxlen=2)  # of the last readings
        background.feeds.add(self)  # type: ignore[arg-type]

    @property
    def is_due(self) -> bool:
        return self._is_started and (self._poked.is_set() or self._is_delaying)

    def start(self, owner: DOMNode) -> None:
        """It runs for as long as its owner is there."""
        self._is_started = True
        owner.run_worker(self._loop, group="feeds")  # type: ignore[arg-type]

    def poke(self) -> None:
        self._poked.set()

    async def refresh(self) -> None:
        """Return when a reading that began after this call has been shown."""
        shown = asyncio.Event()
        self._waiting.append(shown)
        self.poke()
        await shown.wait()

    async def _loop(self) -> None:
        try:
            while True:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._poked.wait(), self._rest())
                await self._outlast_the_burst()
                await self._read_and_show()
        finally:
            self._is_started = False

    def _rest(self) -> float | None:
        if self._pace is None:
            return None
        shortest, longest, per_second_of_work = self._pace
        # One slow reading, such as the first, does not hold the next one back.
        return min(longest, max(shortest, min(self._work_seconds) * per_second_of_work))

    async def _outlast_the_burst(self) -> None:
        self._is_delaying = True
        while self._delay and self._poked.is_set():
            self._poked.clear()
            await asyncio.sleep(self._delay)
        self._poked.clear()
        self._is_delaying = False

    async def _read_and_show(self) -> None:
        waiting = self._waiting
        self._waiting = []
        try:
            self._show(await self._background.run(self._timed_read))
        except Exception as error:
            self._on_error(error)
        for shown in waiting:
            shown.set()

    def _timed_read(self) -> T:
        started = time.thread_time()
        try:
            return self._read()
        finally:
            self._work_seconds.append(time.thread_time() - started)
