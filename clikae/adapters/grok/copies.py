"""Where grok keeps a session, how two copies of one relate, and who began one."""

from __future__ import annotations

from pathlib import Path

from clikae.adapters import copies
from clikae.adapters.copies import Relation
from clikae.adapters.grok.layout import HISTORY
from clikae.adapters.grok.transcript import is_bookkeeping


def compare(this: Path, other: Path) -> Relation:
    if other.name == this.name:
        return copies.compare(this, other, is_bookkeeping)
    found = copies.compare(this.with_name(HISTORY), other.with_name(HISTORY), is_bookkeeping)
    if found is not Relation.SAME:
        return found
    # A carry was cut short before the updates, so the copy without them is behind.
    return Relation.BEHIND if other.name == HISTORY else Relation.AHEAD
