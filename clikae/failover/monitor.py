"""Looking out for news to notify, in whichever long-running clikae process there is.

Each has a thread for it. They take turns by the time on a file, so that many cost no more than one.
"""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from clikae.failover import notifications
from clikae.failover.stopped import StoppedSessions
from clikae.fuel.read import read_fuel
from clikae.model.fuel import HOUR
from clikae.model.json_access import number_at
from clikae.model.tank import Tank
from clikae.sessions import live
from clikae.store.context import Context
from clikae.store.fleet import Fleet
from clikae.store.store import Store, stored_key
from clikae.system import files, log

_LOOK_SECONDS = 2
_FUEL_SECONDS = 60
_NEWS_SECONDS = 6 * HOUR
_LONGEST_REST_SECONDS = 5
_REST_PER_WORK = 300  # so that looking stays far below 1% of a core


@contextmanager
def monitoring(context: Context) -> Iterator[None]:
    """Send notifications until the block ends."""
    ended = threading.Event()
    monitor = Monitor(context.quiet())

    def run() -> None:
        rest = 1.0
        while not ended.wait(rest):
            started = time.thread_time()
            with log.ignoring(Exception):  # a traceback would land on an engine's screen
                monitor.look_if_due()
            work = time.thread_time() - started
            rest = min(_LONGEST_REST_SECONDS, max(_LOOK_SECONDS, work * _REST_PER_WORK))

    threading.Thread(target=run, name="clikae-monitor", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


class Monitor:
    """Looks at every live session and every tank, and not only at this process's own."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._stopped = StoppedSessions()
        self._folder = notifications.folder_in(Store(context))

    def look_if_due(self) -> None:
        if not self._is_due("sessions", _LOOK_SECONDS * 0.9):
            return
        fleet = Fleet(self._context)
        if not notifications.can_send(fleet):
            return
        self._note_look("sessions")
        self._look_at_sessions(fleet)
        has_reset = any(0 < at <= time.time() for at in map(self._awaited_reset, fleet.ai_tanks))
        if has_reset or self._is_due(notifications.FUEL_LOOK, _FUEL_SECONDS):
            self._note_look(notifications.FUEL_LOOK)
            self._look_at_fuel(fleet)

    def _look_at_sessions(self, fleet: Fleet) -> None:
        for session in self._stopped.marked(fleet, live.visible_sessions(fleet.ai_tanks)):
            limit = session.limit
            if limit and limit.holds_at(time.time()):
                notifications.limit_hit(fleet, session.tank, limit, session.session_id)
            elif session.state_code == "waiting":
                notifications.session_waits(fleet, session)

    def _look_at_fuel(self, fleet: Fleet) -> None:
        for reading in read_fuel(fleet):
            marker = self._dry_marker(reading.tank)
            if reading.state == "dry":
                with log.ignoring(OSError):  # another process is writing the same
                    files.write_text(
                        marker, json.dumps({"resets_at": reading.resets_at}), durable=False
                    )
            elif marker.exists() and not (reading.state == "unknown" and reading.problems):
                was_due_at = self._awaited_reset(reading.tank) or files.modified_at(marker) or 0
                with suppress(FileNotFoundError):
                    marker.unlink()  # only one process succeeds in this
                    # A reset that came while nothing was running is soon old news.
                    if not reading.is_stuck and time.time() < was_due_at + _NEWS_SECONDS:
                        notifications.tank_is_back(fleet, reading.tank)

    def _awaited_reset(self, tank: Tank) -> float:
        """When a tank that was seen dry is to be back. 0 if it was not, or that is not known."""
        return number_at(files.read_json_or_empty(self._dry_marker(tank)), "resets_at") or 0

    def _dry_marker(self, tank: Tank) -> Path:
        """The file that says that a tank was seen dry, so that its return is news."""
        return self._folder / "dry" / stored_key(tank)

    def _is_due(self, what: str, seconds: float) -> bool:
        last = files.modified_at(self._folder / what) or 0
        return not 0 <= time.time() - last < seconds

    def _note_look(self, what: str) -> None:
        files.make_private_folder(self._folder)
        (self._folder / what).touch()
