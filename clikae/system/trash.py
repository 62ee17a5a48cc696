"""Moving files to the system trash. Nothing here ever falls back on deleting for good."""

from __future__ import annotations

import os
from pathlib import Path

from clikae.system import platforms
from clikae.text.errors import CodedError


def _folders() -> list[Path]:
    """The folders that the trash of the user's home writes to."""
    if platforms.is_macos():
        return [Path.home() / ".Trash"]
    trash = Path(os.path.expanduser(os.environ.get("XDG_DATA_HOME") or "~/.local/share"), "Trash")
    return [trash / "files", trash / "info"]


def check_usable() -> None:
    for folder in _folders():
        # One that cannot be looked at counts as missing, and then the folder above it fails the
        # check.
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise CodedError("trash_unusable", path=nearest)


def discard(path: str) -> None:
    from send2trash import send2trash

    send2trash(path)
