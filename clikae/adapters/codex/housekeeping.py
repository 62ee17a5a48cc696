"""What goes when a codex thread does. A fork holds only its new turns, so its parent must stay."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from clikae.adapters.codex import rollouts
from clikae.model.tank import Tank


def belongings(tank: Tank, paths: Sequence[str]) -> Iterator[list[str]]:
    threads: dict[str, list[str]] = {}
    owners, bases = {}, []
    for file in rollouts.rollouts(tank.path):
        thread, own = rollouts.ids_in_name(file.path)
        threads.setdefault(thread, []).append(file.path)
        owners[own] = thread
        bases.append((thread, rollouts.base_of(file.path)))
    needed = {owners.get(base) for thread, base in bases if base and owners.get(base) != thread}
    for path in paths:
        thread, _ = rollouts.ids_in_name(path)
        yield [] if thread in needed else list(dict.fromkeys([path, *threads.get(thread, ())]))


def title_mark() -> bytes | None:
    return None


def leftovers(tank: Tank) -> Iterable[Path]:
    return ()
