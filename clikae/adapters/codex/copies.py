"""Where codex keeps a thread, how two copies of one relate, and who began one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from clikae.adapters import copies
from clikae.adapters.codex import rollouts
from clikae.adapters.codex.transcript import is_bookkeeping
from clikae.adapters.copies import Relation

ORDINAL = re.compile(rb'^(\{"timestamp": ?"[^"]*", ?"ordinal": ?)\d+')


def body(path: Path) -> Iterator[bytes]:
    """All of a thread's lines but its headers, however many files they are in."""
    yield from rollouts.inherited_lines(path, copies.pieces)
    yield from islice(copies.pieces(path), 1, None)


def compare(this: Path, other: Path) -> Relation:
    """A carry numbers the lines of a fork afresh, so their numbers are left out."""
    these, others = ((ORDINAL.sub(rb"\1", line) for line in body(path)) for path in (this, other))
    return copies.compare_lines(these, others, is_bookkeeping)
