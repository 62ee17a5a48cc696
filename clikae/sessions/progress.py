"""Opening the index for a user who is waiting: it reports its progress and its warnings."""

from __future__ import annotations

import time

from clikae.model import formatting
from clikae.sessions.index import Index
from clikae.store.fleet import Fleet
from clikae.text.message import Message
from clikae.usage import prices

_QUIET_SECONDS = 0.4


def open_index(fleet: Fleet, *, outlines: bool = False) -> Index:
    reporter = fleet.context.reporter
    started = time.monotonic()

    def show(done: int, total: int) -> None:
        if time.monotonic() - started < _QUIET_SECONDS:
            return
        # Whoever waits for the sessions will want their cost, and this process has time to spare.
        prices.load_library()
        line = Message("reading_sessions", percent=100 * done // total, size=formatting.size(total))
        reporter.progress(line if done < total else "")

    return Index(fleet, show, reporter.warn, outlines=outlines)
