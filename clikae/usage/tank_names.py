"""What has become of each tank that the usage history names.

The history keeps the name that a tank had when its tokens were counted. Renames and removals are
listed in a file of their own, which the journal can write together with the rest of the operation.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from clikae.model.json_access import text_at
from clikae.store.store import Store
from clikae.system import files
from clikae.system.jsonl import parse
from clikae.text.errors import UnreadableError
from clikae.text.message import Message

FORMAT = 1


class Payer(NamedTuple):
    """The tank that paid, by its latest name."""

    key: str
    is_removed: bool = False


def path_of(store: Store) -> Path:
    return store.root / "usage" / "tanks.jsonl"


def with_change(text: str | None, old: str, new: str | None) -> str:
    """The file's text, with a tank renamed, or removed if it has no new name."""
    lines = [*(text or "").splitlines(), json.dumps({"format": FORMAT, "tank": old, "now": new})]
    return "".join(f"{line}\n" for line in lines)


class TankChanges:
    """Every rename and removal, oldest first."""

    def __init__(self, store: Store) -> None:
        path = path_of(store)
        self._changes = []
        for line in filter(str.strip, (files.read_text(path) or "").splitlines()):
            change = parse(line.encode())
            if not change or change.get("format") != FORMAT or not text_at(change, "tank"):
                raise UnreadableError(path, Message("unknown_format"))
            self._changes.append((change["tank"], text_at(change, "now")))

    def __len__(self) -> int:
        return len(self._changes)

    def payer(self, key: str, changes_before: int) -> Payer:
        """The tank that had this key once that many changes had been made."""
        for old, new in self._changes[changes_before:]:
            if old == key and new is None:
                return Payer(key, is_removed=True)
            if old == key and new:
                key = new
        return Payer(key)
