"""How two copies of one session relate."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import Enum
from itertools import chain
from pathlib import Path

from clikae.model.fields import Record
from clikae.system.jsonl import open_plain, parse

_REPEATED_LINE_BYTES = 2048


class Relation(Enum):
    """What the other copy is, compared with this one."""

    ABSENT = "absent"
    SAME = "same"
    BEHIND = "behind"
    AHEAD = "ahead"
    DIVERGED = "diverged"


def compare(this: Path, other: Path, is_bookkeeping: Callable[[Record], bool]) -> Relation:
    """Byte for byte, except that what merely opening a session appends does not count."""
    if not other.exists():
        return Relation.ABSENT
    shared: set[int] = set()

    def adds_something(tail: Iterator[bytes]) -> bool:
        for line in tail:
            # Engines append a session's title again from time to time.
            if (
                line.strip()
                and hash(line) not in shared
                and not ((record := parse(line)) and is_bookkeeping(record))
            ):
                return True
        return False

    with open_plain(this) as these, open_plain(other) as others:
        while (ours := these.readline()) == (theirs := others.readline()) and ours:
            if len(ours) < _REPEATED_LINE_BYTES:
                shared.add(hash(ours))
        # A line that was cut short is only the start of the other copy's.
        this_adds = adds_something(chain([] if theirs.startswith(ours) else [ours], these))
        other_adds = adds_something(chain([] if ours.startswith(theirs) else [theirs], others))
    if this_adds:
        return Relation.DIVERGED if other_adds else Relation.BEHIND
    return Relation.AHEAD if other_adds else Relation.SAME
