"""Deleting means the system trash. Nothing here ever falls back on deleting for good."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from clikae.model.errors import ClikaeError


def check_usable() -> None:
    if sys.platform == "darwin":
        folders = [Path.home() / ".Trash"]
    else:
        trash = Path(os.path.expanduser(os.environ.get("XDG_DATA_HOME") or "~/.local/share"), "Trash")
        folders = [trash / "files", trash / "info"]
    for folder in folders:
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise ClikaeError(f"The trash cannot be used: {nearest} is not a writable folder", "Nothing was touched.")


def discard(path: str) -> None:
    from send2trash import send2trash

    send2trash(path)
