"""Where codex keeps a thread, how two copies of one relate, and who began one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from clikae.adapters import copies
from clikae.adapters.codex import rollouts
from clikae.adapters.codex.login import read_login
from clikae.adapters.codex.sessions import is_bookkeeping
from clikae.adapters.copies import Relation
from clikae.model.json_access import text_at
from clikae.model.tank import Tank

ORDINAL = re.compile(rb'^(\{"timestamp": ?"[^"]*", ?"ordinal": ?)\d+')


def body(path: Path) -> Iterator[bytes]:
    """All of a thread's lines but its headers, however many files they are in."""
    yield from rollouts.inherited_lines(path, copies.pieces)
    yield from islice(copies.pieces(path), 1, None)


def compare(this: Path, other: Path) -> Relation:
    """A carry numbers the lines of a fork afresh, so their numbers are left out."""
    these, others = ((ORDINAL.sub(rb"\1", line) for line in body(path)) for path in (this, other))
    return copies.compare_lines(these, others, is_bookkeeping)


def folder_for(tank: Tank, cwd: str) -> Path:
    """Threads are filed by date, whatever their directory."""
    return tank.path / "sessions"


def recorded_user(path: Path, tanks: Sequence[Tank]) -> tuple[list[Tank], float]:
    """Only the header names an account. Its time is given as 0, since every carry comes after it."""
    header = rollouts.header(path)
    workspace, user = text_at(header, "creator_account_id"), text_at(header, "creator_user_id")

    def began_it(tank: Tank) -> bool:
        account = read_login(tank).account
        return workspace is not None and account.organisation == workspace and user in (None, account.user)

    return [tank for tank in tanks if began_it(tank)], 0
