"""How two copies of one session relate, and bringing one up to date."""

from __future__ import annotations

import hashlib
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from itertools import chain
from pathlib import Path

from clikae.model.json_access import Record
from clikae.system import files
from clikae.system.jsonl import open_plain, parse

_REPEATED_LINE_BYTES = 2048
_FOLDER_DEPTH = 8
_PIECE_BYTES = 8 * 2**20


class Relation(Enum):
    """What the other copy is, compared with this one."""

    ABSENT = "absent"
    SAME = "same"
    BEHIND = "behind"
    AHEAD = "ahead"
    DIVERGED = "diverged"

    @property
    def is_replaced(self) -> bool:
        return self not in (Relation.SAME, Relation.AHEAD)


def compare(this: Path, other: Path, is_bookkeeping: Callable[[Record], bool]) -> Relation:
    """Byte for byte, except that what merely opening a session appends does not count."""
    if not files.exists(other):
        return Relation.ABSENT
    return compare_lines(pieces(this), pieces(other), is_bookkeeping)


def pieces(path: Path) -> Iterator[bytes]:
    """A file's lines, with a very long one in several pieces."""
    with open_plain(path) as file:
        yield from iter(lambda: file.readline(_PIECE_BYTES), b"")


def compare_lines(
    these: Iterator[bytes], others: Iterator[bytes], is_bookkeeping: Callable[[Record], bool]
) -> Relation:
    shared: set[int] = set()

    def adds_something(tail: Iterator[bytes]) -> bool:
        # Engines append a session's title again from time to time.
        news = (line for line in tail if line.strip() and hash(line) not in shared)
        return not all((record := parse(line)) and is_bookkeeping(record) for line in news)

    while True:
        ours = next(these, b"")
        theirs = next(others, b"")
        if ours != theirs or not ours:
            break
        if len(ours) < _REPEATED_LINE_BYTES:
            shared.add(hash(ours))
    # A line that was cut short is only the start of the other copy's.
    this_adds = adds_something(chain([] if theirs.startswith(ours) else [ours], these))
    other_adds = adds_something(chain([] if ours.startswith(theirs) else [theirs], others))
    if this_adds:
        return Relation.DIVERGED if other_adds else Relation.BEHIND
    return Relation.AHEAD if other_adds else Relation.SAME


def id_from_contents(path: Path) -> str:
    """An id for a copy that is set aside: the same each time, so a repeated carry makes no
    second.
    """
    with path.open("rb") as file:
        return str(uuid.UUID(bytes=hashlib.file_digest(file, "sha256").digest()[:16], version=4))


def copy_all(pairs: Iterable[tuple[Path, Path]], *, replace: bool) -> None:
    for old, new in list(pairs):
        if replace or not files.exists(new):
            files.copy(old, new)


def files_in_order(folder: Path, last: Sequence[Path]) -> list[Path]:
    """The files of a session that is a folder, ending with those that are to be copied last."""
    found = files.find(folder, "", _FOLDER_DEPTH)
    paths = [Path(path) for path, _ in found if not path.endswith((".lock", ".clikae-draft"))]
    return sorted(paths, key=lambda path: last.index(path) if path in last else -1)


def duplicate_folder(folder: Path, contents: Iterable[Path], duplicate: Path) -> None:
    """Copy a session's folder under a new name, which also replaces the old one in its files."""
    old_name, new_name = folder.name.encode(), duplicate.name.encode()
    for path in contents:
        with files.replacing(duplicate / path.relative_to(folder)) as file:
            file.writelines(line.replace(old_name, new_name) for line in pieces(path))
