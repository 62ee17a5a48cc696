"""The record of what each tank offers to the others, and of what it was given.

The second tells an edited copy from an untouched one.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from clikae.model.formatting import place
from clikae.model.json_access import Record, record_at
from clikae.model.setup import ITEMS
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.store.store import Store, stored_key
from clikae.system import files
from clikae.text.errors import CodedError, UnreadableError
from clikae.text.message import Message

FORMAT = 1
OFFERS = "offers"
RECEIVED = "received"
_CLAIMED = "claimed"
_WITHHELD = "withheld"
_NOT_IN_A_TANK = r"^/|^$|(^|/)\.\.(/|$)|[\0\ud800-\udbff]"
_KEY = r'"(?:[ !#-\[\]-~]|\\["\\bfnrt]|\\u[0-9a-f]{4})*"'
_LIST_OF_KEYS = rf"\[{_KEY}(?:, {_KEY})*\]"  # as json.dumps writes one


class LedgerEntry(NamedTuple):
    """What is noted while one item is brought to one tank."""

    given: Record  # the item's entry in the tank's ledger
    # Called before each write, so that a kill leaves nothing that the ledger lacks.
    save: Callable[[], None]
    remarks: list[str]  # what the tank keeps of its own, for whoever asked to share
    notices: list[str]  # what the user must hear, even at a launch


def path_of(store: Store, tank: Tank, kind: str) -> Path:
    return store.root / "sharing" / kind / f"{stored_key(tank)}.json"


def load(store: Store, tank: Tank, kind: str) -> Record:
    path = path_of(store, tank, kind)
    document = files.read_json(path)
    if document and not (
        document.get("format") == FORMAT and _are_sound(record_at(document, RECEIVED))
    ):
        raise UnreadableError(path, Message("unknown_format"))
    return record_at(document, kind)


def _are_sound(received: Record) -> bool:
    """Whether the entries of what was received are well formed.

    They say what may be deleted from a tank, so damaged ones are not acted on.
    """
    for item in received.keys() & ITEMS:
        entry = received[item]
        if not isinstance(entry, dict):
            return False
        links = entry.get("links", [])
        values = entry.get("values", {})
        if not (isinstance(links, list) and isinstance(values, dict)):
            return False
        if not all(isinstance(name, str) and not re.search(_NOT_IN_A_TANK, name) for name in links):
            return False
        if not all(
            re.fullmatch(_LIST_OF_KEYS, keys) for name in values for keys in record_at(values, name)
        ):
            return False
    return True


def save(store: Store, tank: Tank, kind: str, entries: Record) -> None:
    """The caller holds the store's lock."""
    entries = {name: value for name, value in entries.items() if value != {}}
    if entries != load(store, tank, kind):
        files.write_text(
            path_of(store, tank, kind),
            json.dumps({"format": FORMAT, kind: entries}, indent=2) + "\n",
        )


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def matches(known: str | None, value: object) -> bool:
    return digest(value) in str(known).split()


def claim(known: str | None, value: object) -> str:
    """The ledger's entry for a value that is about to be written.

    It holds both the old and the new digest, so that after a crash either value is known to be
    ours.
    """
    return f"{_CLAIMED} {str(known or '').removeprefix(_CLAIMED)} {digest(value)}"


def is_settled(known: str | None) -> bool:
    return known is not None and not str(known).startswith(_CLAIMED)


def withheld_from(received: Record) -> Record:
    """The items that the user chose not to give a tank, as keys."""
    return record_at(received, _WITHHELD)


def set_withheld(store: Store, tank: Tank, item: str, is_withheld: bool) -> None:
    """The caller holds the store's lock."""
    received = load(store, tank, RECEIVED)
    items = {name: True for name in withheld_from(received) if name != item}
    if is_withheld:
        items[item] = True
    save(store, tank, RECEIVED, received | {_WITHHELD: items})


def server_item(name: str) -> str:
    """An MCP server's name among the withheld items."""
    return f"mcp:{name}"


def takes_part(tank: Tank) -> bool:
    return not (tank.solo or tank.standby) and tank.path.is_dir()


def require_own(store: Store, paths: Iterable[Path], source: Tank | None = None) -> None:
    """Refuse to write through a link into a tank that shares nothing.

    A file that is a link may also be the file of a tank that takes no part.
    """
    for link in filter(Path.is_symlink, paths):
        for other in Fleet(store.context).ai_tanks:
            theirs = (entry.path for entry in files.entries(other.path))
            if (
                other != source
                and not takes_part(other)
                and files.real(link) in map(files.real, theirs)
            ):
                raise CodedError("file_is_shared", path=place(link), other=other.key)
