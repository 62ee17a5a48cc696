"""Putting back a memory that a killed ephemeral run of the bash clikae left set aside."""

from __future__ import annotations

import os
from pathlib import Path

from clikae.model.formatting import place
from clikae.system import files, locks
from clikae.text.message import Message

SUFFIX = ".clikae-ephemeral-stash"


def restore(stash: Path) -> list[str]:
    """Returns what the user should be told."""
    found = files.find(Path.home() / ".clikae/state", ".lock", depth=0)
    if any("clikae-ephem-slot-" in path and locks.is_locked(Path(path)) for path, _ in found):
        return []  # that run may still be going
    memory = stash.with_name(stash.name.removesuffix(SUFFIX))
    if memory.is_symlink() and os.path.basename(os.readlink(memory)).startswith("clikae-ephemeral"):
        memory.unlink()
    if memory.is_symlink() or files.entries(memory):
        return [Message("stash_was_replaced", path=place(stash))]
    if memory.is_dir():
        memory.rmdir()
    stash.rename(memory)
    return [Message("stash_put_back", path=place(memory))]
