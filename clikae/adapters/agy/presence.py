"""agy keeps a lock file for each open conversation. It does not say what the conversation is doing."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from clikae.model.live import Presence
from clikae.model.tank import Tank
from clikae.system import files, processes


def open_sessions(tank: Tank) -> Iterator[Presence]:
    for path, _ in files.find(tank.path / "antigravity-cli/presence", ".lock", depth=0):
        if processes.is_locked(lock := Path(path)):
            yield Presence(tank, lock.stem, None, processes.lock_holder(lock))
