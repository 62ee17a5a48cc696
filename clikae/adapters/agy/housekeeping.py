"""What goes when an agy conversation does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from clikae.model.tank import Tank
from clikae.system import files

_BY_ID = (*(f"conversations/{{}}.{suffix}" for suffix in ("db", "db-wal", "db-shm", "pb")), "annotations/{}.pbtxt")


def belongings(tank: Tank, paths: Sequence[str]) -> Iterator[list[str]]:
    for path in paths:
        brain = Path(path).parents[2]
        others = (tank.path / "antigravity-cli" / pattern.format(brain.name) for pattern in _BY_ID)
        yield [str(brain), *(str(other) for other in others if files.exists(other))]


def title_mark() -> bytes | None:
    return None


def leftovers(tank: Tank) -> Iterable[Path]:
    return ()
