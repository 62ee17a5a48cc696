"""Keeping the logs of headless runs, and deleting old ones."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from clikae.store.store import Store
from clikae.system import files, log

KEPT_LOGS = 100
KEPT_BYTES = 500 * 10**6


def path_of(store: Store, run_id: str) -> Path:
    return store.root / "logs" / f"{run_id}.log"


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    files.make_private_folder(path.parent)
    _prune(path.parent)
    with open(path, "wb", buffering=0, opener=files.private) as log:
        yield log


def _prune(folder: Path) -> None:
    # One that cannot be looked at is left unpruned.
    found, _ = files.readable(files.find(folder, ".log", depth=0))
    newest_first = sorted(found, key=lambda log: -log[1].st_mtime)
    total = 0
    for number, (path, status) in enumerate(newest_first, 1):
        total += status.st_size
        if number >= KEPT_LOGS or total > KEPT_BYTES:
            with log.ignoring(OSError):  # another run may be pruning too
                os.unlink(path)
