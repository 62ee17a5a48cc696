"""Finding out about file locks that other processes hold."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.system import files, log, paths, processes
from clikae.text.errors import UnreadableError

if TYPE_CHECKING:
    import psutil

# Asking one process again is far cheaper than searching them all.
_last_holders: dict[Path, psutil.Process] = {}


def is_locked(path: Path) -> bool:
    """Whether another process holds an exclusive `flock` on a file."""
    try:
        with open(path, "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except OSError as error:  # any other error means that this disk has no locks
                return isinstance(error, BlockingIOError)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise files.unreadable(path, error) from None
    return False


def held_in(folder: Path, program: str) -> dict[Path, int | None]:
    """The `.lock` files in a folder that are held, each with its holder's id if that is certain.

    `program` is what is expected to hold them. A hidden file is passed over, and one that cannot be
    opened counts.
    """
    found = (Path(path) for path, _ in files.find(folder, ".lock", depth=0))
    held = [lock for lock in found if not lock.name.startswith(".") and _may_be_locked(lock)]
    holders = {
        lock: holder
        for lock in held
        if (holder := _last_holders.pop(lock, None)) and _opened(holder, [lock])
    }
    unknown = [lock for lock in held if lock not in holders]
    if unknown:
        holders |= _search(unknown, program)
    _last_holders.update(holders)
    return {lock: holders[lock].pid if lock in holders else None for lock in held}


def others_with_open(lock: Path) -> list[int]:
    """The other processes that have a lock's file open: its holder, and any that wait for it."""
    others = (process for process in processes.all_of_this_user() if process.pid != os.getpid())
    return [process.pid for process in others if _opened(process, [lock])]


def _may_be_locked(path: Path) -> bool:
    try:
        return is_locked(path)
    except UnreadableError as error:
        log.swallowed(error)
        return True


def _search(locks: list[Path], program: str) -> dict[Path, psutil.Process]:
    """Each lock's holder: the one process that has the file open.

    If several have, the holder is left unknown.
    """
    everyone = list(processes.all_of_this_user())
    likely = [
        process for process in everyone if (processes.ask(process.name) or "").startswith(program)
    ]
    openers: dict[Path, list[psutil.Process]] = {}
    for candidates in (likely, everyone):
        missing = [lock for lock in locks if lock not in openers]
        if missing:
            for process in candidates:
                for lock in _opened(process, missing):
                    openers.setdefault(lock, []).append(process)
    return {lock: found[0] for lock, found in openers.items() if len(found) == 1}


def _opened(process: psutil.Process, locks: Iterable[Path]) -> list[Path]:
    """Those of the files that the process has open."""
    open_paths = [file.path for file in processes.ask(process.open_files) or []]
    return [
        lock
        for lock in locks
        if any(
            os.path.basename(path) == lock.name and paths.is_same(path, lock) for path in open_paths
        )
    ]
