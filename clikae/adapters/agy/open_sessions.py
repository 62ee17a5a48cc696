"""agy keeps a lock file for each open conversation. It does not say what the conversation is doing."""

from __future__ import annotations

from collections.abc import Iterator

from clikae.model.open_session import OpenSession
from clikae.model.tank import Tank
from clikae.system import locks


def open_sessions(tank: Tank) -> Iterator[OpenSession]:
    for lock, pid in locks.held_in(tank.path / "antigravity-cli/presence", "agy").items():
        yield OpenSession(tank, lock.stem, None, pid)
