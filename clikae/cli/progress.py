"""The index, with a progress line on the terminal while a long build runs, and its warnings on stderr."""

from __future__ import annotations

import time

from clikae.cli import output
from clikae.model import formatting
from clikae.sessions.index import Index
from clikae.store.fleet import Fleet

_QUIET_SECONDS = 0.4


def open_index(fleet: Fleet) -> Index:
    started = time.monotonic()

    def show(done: int, total: int) -> None:
        if time.monotonic() - started > _QUIET_SECONDS:
            line = f"Reading sessions, newest first: {100 * done // total}% of {formatting.size(total)}"
            output.status(line if done < total else "")

    return Index(fleet, show, output.warn)
