"""Putting back a memory that the bash clikae set aside for an ephemeral run, and was killed before restoring."""

from __future__ import annotations

import os
from pathlib import Path

from clikae.model.formatting import place
from clikae.system import files, locks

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
        return [f"An older memory is set aside in {place(stash)}, and another has taken its place. Merge them by hand."]
    if memory.is_dir():
        memory.rmdir()
    stash.rename(memory)
    return [f"Put back {place(memory)}, which an ephemeral run had left set aside."]
