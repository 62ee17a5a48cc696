"""The burn order: the `order` file, one tank to a line."""

from __future__ import annotations

import re
from collections.abc import Sequence

from clikae.model.tank import Tank
from clikae.store.store import Store, stored_key
from clikae.system import files
from clikae.text.errors import UnreadableError
from clikae.text.message import Message

# Starts a file that a rename made to keep a tank's place. The user has arranged nothing in it.
NOT_ARRANGED = "# Only for listing. Delete this line to have work move in this order too.\n"


def _named(lines: Sequence[str], tanks: Sequence[Tank]) -> list[Tank | None]:
    """The tank on each line."""
    spellings = {key: tank for tank in tanks for key in (tank.key, stored_key(tank))}
    spellings = {key.lower(): tank for key, tank in spellings.items()} | spellings
    keys = ("".join(line.removeprefix("\ufeff").partition("#")[0].split()) for line in lines)
    return [spellings.get(key) or spellings.get(key.lower()) for key in keys]


def _positions(lines: Sequence[str], tanks: Sequence[Tank]) -> dict[Tank, int]:
    """The line on which each listed tank first appears."""
    positions: dict[Tank, int] = {}
    for number, tank in enumerate(_named(lines, tanks)):
        if tank:
            positions.setdefault(tank, number)
    return positions


def read(store: Store) -> str:
    """The text of the `order` file."""
    text = store.text("order")
    if "\0" in text:  # UTF-16 with no byte order mark decodes without an error
        raise UnreadableError(store.root / "order", Message("not_utf8"))
    return text


def is_arranged(store: Store) -> bool:
    """Whether the user has put the tanks in an order."""
    has_file = (store.root / "order").exists()
    return has_file and not store.text_or_empty("order").startswith(NOT_ARRANGED)


def in_burn_order(text: str, tanks: Sequence[Tank]) -> list[Tank]:
    """The listed tanks, then the rest by engine and name, with default logins after the store's
    own.
    """
    listed = _positions(text.splitlines(), tanks)
    unlisted = sorted(
        (tank for tank in tanks if tank not in listed),
        key=lambda tank: (tank.standby, stored_key(tank)),
    )
    return [*listed, *unlisted]


def without(text: str, tanks: Sequence[Tank], unwanted: Tank) -> str:
    lines = text.splitlines(keepends=True)
    named = _named(lines, [*tanks, unwanted])
    return "".join(line for line, tank in zip(lines, named, strict=True) if tank != unwanted)


def renamed(text: str, tanks: Sequence[Tank], old: Tank, new: Tank) -> str:
    """An unlisted tank's place follows from its name, so if that would change, all are listed."""
    before = in_burn_order(text, tanks)
    wanted = [new if tank == old else tank for tank in before]
    lines = text.splitlines(keepends=True)
    for number, tank in enumerate(_named(lines, tanks)):
        if tank == old:
            lines[number] = re.sub(
                r"[^#\s\ufeff]([^#]*[^#\s])?", stored_key(new), lines[number], count=1
            )
    text = "".join(lines)
    if in_burn_order(text, wanted) == wanted:
        return text
    listed = _positions(lines, wanted)
    unlisted = "".join(f"{stored_key(tank)}\n" for tank in wanted if tank not in listed)
    return text + ("\n" if text and not text.endswith("\n") else "") + unlisted


def swap(store: Store, tanks: Sequence[Tank], first: Tank, other: Tank) -> None:
    """Exchange two tanks' places. Comments and lines about other tanks stay."""
    with store.writing():
        text = read(store).removeprefix(NOT_ARRANGED).rstrip()
        lines = text.split("\n") if text else []
        listed = _positions(lines, tanks)
        lines += [stored_key(tank) for tank in in_burn_order(text, tanks) if tank not in listed]
        at = _positions(lines, tanks)
        lines[at[first]], lines[at[other]] = lines[at[other]], lines[at[first]]
        files.write_text(store.root / "order", "\n".join(lines) + "\n")
