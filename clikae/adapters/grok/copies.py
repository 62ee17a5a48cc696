"""Where grok keeps a session, how two copies of one relate, and who began one."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clikae.adapters import copies
from clikae.adapters.copies import Relation
from clikae.adapters.grok.sessions import HISTORY, SUMMARY, group_name, is_bookkeeping
from clikae.model.json_access import text_at
from clikae.model.tank import Tank
from clikae.system import files, paths


def compare(this: Path, other: Path) -> Relation:
    if other.name == this.name:
        return copies.compare(this, other, is_bookkeeping)
    found = copies.compare(this.with_name(HISTORY), other.with_name(HISTORY), is_bookkeeping)
    if found is not Relation.SAME:
        return found
    # A carry was cut short before the updates, so the copy without them is behind.
    return Relation.BEHIND if other.name == HISTORY else Relation.AHEAD


def folder_for(tank: Tank, cwd: str) -> Path:
    """A very long directory's folder is named by a hash of grok's own, so then it may be any of them."""
    return tank.path / "sessions" / (group_name(cwd) or "")


def recorded_user(path: Path, tanks: Sequence[Tank]) -> tuple[list[Tank], float]:
    """The summary names the home in which it began. Its time is given as 0, since every carry comes after that."""
    home = text_at(files.read_json(path.with_name(SUMMARY)), "grok_home")
    return [tank for tank in tanks if home and paths.is_same(home, tank.path)], 0
