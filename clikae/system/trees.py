"""Walking, measuring and erasing whole folders. A link in one is never followed."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from clikae.system import files
from clikae.text.errors import UnreadableError

Skipped = list[UnreadableError]


def walk(
    folder: Path | str, depth: int = 1000, skipped: Skipped | None = None
) -> Iterator[os.DirEntry[str]]:
    """All that a folder holds, down to `depth` folders below it.

    A folder that cannot be read is an error. If `skipped` is given, the error is added to it and
    the walk goes on.
    """
    pending = [(folder, depth)]
    while pending:
        folder, depth = pending.pop()
        try:
            entries = files.entries(folder)
        except UnreadableError as error:
            if skipped is None:
                raise
            skipped.append(error)
            continue
        for entry in entries:
            yield entry
            if depth and entry.is_dir(follow_symlinks=False):
                pending.append((entry.path, depth - 1))


def links(folder: Path | str, depth: int = 1000, skipped: Skipped | None = None) -> Iterator[Path]:
    return (Path(entry.path) for entry in walk(folder, depth, skipped) if entry.is_symlink())


def listing(folder: Path) -> dict[str, tuple[int, int]]:
    """Each file's size and time, which a copy keeps."""
    found = {}
    start = len(os.path.join(folder, ""))
    for entry in walk(folder):
        with suppress(FileNotFoundError):  # gone since the folder was listed
            if entry.is_file(follow_symlinks=False):
                found[entry.path[start:]] = (entry.stat().st_size, int(entry.stat().st_mtime))
    return found


def copy(source: Path, destination: Path) -> None:
    """Copy a folder.

    Unlike `shutil.copytree`, it stops at the first error, leaves out sockets and pipes, and syncs
    each file.
    """
    _copy(source, destination)
    # On macOS this also empties the drive's cache, which is too slow to do for every file.
    descriptor = os.open(destination.parent, os.O_RDONLY)
    try:
        files.sync(descriptor)
    finally:
        os.close(descriptor)


def _copy(source: Path, destination: Path) -> None:
    kind = source.lstat().st_mode
    if stat.S_ISDIR(kind):
        destination.mkdir(0o700)
        for name in os.listdir(source):
            _copy(source / name, destination / name)
        shutil.copystat(source, destination)
    elif stat.S_ISLNK(kind):
        destination.symlink_to(os.readlink(source))
    elif stat.S_ISREG(kind):
        shutil.copy2(source, destination)
        with destination.open("rb") as file:
            os.fsync(file.fileno())


def erase(folder: Path) -> None:
    """Delete for good. Only for a draft, or an original that has been copied."""
    if files.exists(folder):
        folder.chmod(0o700)
        for entry in walk(folder):
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry.path, 0o700)
        shutil.rmtree(folder)
