"""What the store's SQLite files share: how one is locked for writing, and opened for reading."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clikae.store.store import Store
from clikae.system import files


def exists(path: Path) -> bool:
    return files.exists(path) and path.stat().st_size > 0


@contextmanager
def locked(store: Store, path: Path) -> Iterator[Path]:
    """The file, once no other writer has it. A new one is made private."""
    store.check_writable()
    # SQLite's own wait is by polling, which is slow, and in which one of many writers can starve.
    with files.locked(path.with_suffix(".lock")):
        if not files.exists(path):
            path.touch(0o600)
        yield path


def for_reading(path: Path) -> Path | str:
    """What to connect to, so that reading makes no file."""
    return path if exists(path) else ":memory:"
