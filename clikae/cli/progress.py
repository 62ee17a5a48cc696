"""The index, with a progress line on the terminal while a long build runs."""

from __future__ import annotations

import os
import sys
import time

from clikae.fleet.tanks import Fleet
from clikae.model import phrases
from clikae.sessions.index import Index

_QUIET_SECONDS = 0.4


def open_index(fleet: Fleet) -> Index:
    started = time.monotonic()

    def show(done: int, total: int) -> None:
        if os.isatty(2) and time.monotonic() - started > _QUIET_SECONDS:
            line = (
                f"Reading sessions, newest first: {100 * done // total}% of {phrases.size(total)}"
                if done < total
                else ""
            )
            sys.stderr.write(f"\r\x1b[K{line}")
            sys.stderr.flush()

    return Index(fleet, show)
