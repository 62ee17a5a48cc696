"""Files and folders that the user names."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO

from clikae.cli.request import this_context
from clikae.store.fleet import Fleet
from clikae.store.output_paths import check_output
from clikae.system import files
from clikae.text.errors import ClikaeError

_STREAMS = {"/dev/stdout": "1", "/dev/stderr": "2"}


def here() -> Path:
    if (cwd := this_context().cwd) is None:
        raise ClikaeError("This directory has been deleted", "Go to another.")
    return Path(cwd)


def absolute(path: str) -> Path:
    named = Path(os.path.expanduser(path))
    return Path(os.path.normpath(named if named.is_absolute() else here() / named))


def for_output(fleet: Fleet, named: str | Path) -> Path:
    """The path that a flag names for output. It is refused if it is an engine's or the store's."""
    path = absolute(str(named))
    check_output(fleet, path)
    return path


def writing(path: Path) -> AbstractContextManager[BinaryIO]:
    """A file that the user named. A device or a pipe cannot be replaced."""
    if open_already := _STREAMS.get(str(path)) or (str(path.parent) == "/dev/fd" and path.exists() and path.name):
        return os.fdopen(os.dup(int(open_already)), "wb")  # the shell may have it open on a file
    if path.is_dir() or not path.parent.is_dir():
        raise ClikaeError(f"Cannot write to {path}", "Name a file in a folder that exists.")
    return path.open("wb") if path.exists() and not path.is_file() else files.replacing(path)
