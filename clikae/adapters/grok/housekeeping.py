"""A grok session is one folder."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from clikae.model.tank import Tank


def belongings(tank: Tank, paths: Sequence[str]) -> Iterator[list[str]]:
    return ([str(Path(path).parent)] for path in paths)


def title_mark() -> bytes | None:
    return None


def leftovers(tank: Tank) -> Iterable[Path]:
    return ()
