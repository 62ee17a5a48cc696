"""The lock that claude takes while it rewrites one of its JSON files: a folder, `FILE.lock`."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clikae.system import files, log

_WAIT_SECONDS = 2
_STALE_SECONDS = 10


@contextmanager
def config_lock(path: Path) -> Iterator[None]:
    """Hold the lock if it comes free soon. The edit checks for other writers in any case."""
    lock = Path(f"{path}.lock")
    is_held = path.suffix == ".json" and path.exists() and _take(lock)
    try:
        yield
    finally:
        if is_held:
            lock.rmdir()


def _take(lock: Path) -> bool:
    deadline = time.monotonic() + _WAIT_SECONDS
    while time.monotonic() < deadline:
        try:
            lock.mkdir()
        except FileExistsError:
            age = time.time() - (files.modified_at(lock) or time.time())
            if age > _STALE_SECONDS:  # its holder has died
                with log.ignoring(OSError):
                    lock.rmdir()
            time.sleep(0.02)
        else:
            return True
    return False
