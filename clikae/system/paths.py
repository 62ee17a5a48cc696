"""Comparing paths that may be spelt in more than one way.

A Mac's disk ignores letter case, and takes "é" for the same name whether it is one character or
two. So two different strings can name one folder there, even with every link resolved.
"""

from __future__ import annotations

import fcntl
import os
import sys
from contextlib import suppress
from pathlib import Path

_GET_GENERATION = 0x80087601  # Linux's FS_IOC_GETVERSION


def composed(text: str) -> str:
    """The text in Unicode's composed form (NFC).

    Finder makes decomposed names, and claude records composed ones.
    """
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def identity(path: Path | str) -> tuple[int, int] | str:
    """A value that is equal for all the paths of one file or folder."""
    try:
        status = os.stat(path)
    except OSError:  # nothing can be seen there, so only spellings can be compared
        return composed(os.path.realpath(path))
    return status.st_dev, status.st_ino


def is_same(first: Path | str, other: Path | str) -> bool:
    """Whether two paths name one file or folder."""
    return identity(first) == identity(other)


def is_inside(path: Path | str, folder: Path | str) -> bool:
    """Whether a path is that folder, or anywhere below it."""
    resolved = Path(os.path.realpath(path))
    return any(is_same(step, folder) for step in (resolved, *resolved.parents))


def as_on_disk(path: Path | str) -> str:
    """The path with its links resolved, and each name spelt as its folder lists it.

    This is what `getcwd` gives.
    """
    found = Path("/")
    for name in Path(os.path.realpath(path)).parts[1:]:
        found /= _listed_name(found, name)
    return str(found)


def _listed_name(folder: Path, name: str) -> str:
    try:
        names = os.listdir(folder)
    except OSError:  # the spelling that was given is then the only one to be had
        return name
    if name in names:
        return name
    folded = composed(name).casefold()
    alike = (other for other in names if composed(other).casefold() == folded)
    return next((other for other in alike if is_same(folder / other, folder / name)), name)


def folder_id(entry: os.DirEntry[str]) -> int:
    """A number that a folder keeps when it is renamed, and that no later folder gets.

    APFS never uses an inode again. Linux's file systems do, and then change its generation.
    """
    generation = 0
    if sys.platform == "linux":
        with suppress(OSError):  # it is a link, or its file system has no generations
            descriptor = os.open(entry.path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                generation = int.from_bytes(
                    fcntl.ioctl(descriptor, _GET_GENERATION, bytes(8)), sys.byteorder
                )
            finally:
                os.close(descriptor)
    return generation << 64 | entry.inode()
