"""Running slow work again and again, off the thread that draws."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

_REST_PER_WORK = 12  # however large the fleet, one poller uses under a tenth of a core
_MAX_REST_SECONDS = 10


class Poller:
    """Runs a task when poked, and every `interval` seconds if there is one.

    Pokes during a run count as one.

    Its thread is a daemon, unlike a Textual worker's, so that quitting never waits for a long first
    scan.
    """

    def __init__(
        self,
        task: Callable[[], None],
        on_error: Callable[[Exception], object],
        interval: float | None,
    ) -> None:
        self._task = task
        self._on_error = on_error
        self._interval = interval
        self._poked = threading.Event()
        self._thread = threading.Thread(target=self._loop, daemon=True)
        self._running = self._stopped = False

    @property
    def busy(self) -> bool:
        return self._poked.is_set() or self._running

    def poke(self) -> None:
        self._poked.set()
        if self._thread.ident is None:
            self._thread.start()

    def stop(self) -> None:
        self._stopped = True
        self._poked.set()

    def _loop(self) -> None:
        while not self._stopped:
            self._running = True
            self._poked.clear()
            started = time.thread_time()
            try:
                self._task()
            except Exception as error:
                self._on_error(error)
            rest = min(_MAX_REST_SECONDS, (time.thread_time() - started) * _REST_PER_WORK)
            self._running = False
            self._poked.wait(self._interval and max(self._interval, rest))
