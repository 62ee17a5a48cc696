"""The burn order: the `order` file, one tank to a line."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.fleet.store import Store, stored_key
from clikae.model.tank import Tank
from clikae.system import files


def _positions(lines: Sequence[str], tanks: Sequence[Tank]) -> dict[Tank, int]:
    """The line on which each listed tank first appears."""
    spellings = {key: tank for tank in tanks for key in (tank.key, stored_key(tank))}
    spellings = {key.lower(): tank for key, tank in spellings.items()} | spellings
    positions: dict[Tank, int] = {}
    for number, line in enumerate(lines):
        key = "".join(line.partition("#")[0].split())
        if tank := spellings.get(key) or spellings.get(key.lower()):
            positions.setdefault(tank, number)
    return positions


def in_burn_order(store: Store, tanks: Sequence[Tank]) -> list[Tank]:
    """The listed tanks, then the rest by engine and name, with default logins after the store's own."""
    listed = _positions(store.text("order").split("\n"), tanks)
    return [*listed, *sorted((t for t in tanks if t not in listed), key=lambda t: (t.standby, stored_key(t)))]


def swap(store: Store, tanks: Sequence[Tank], one: Tank, other: Tank) -> None:
    """Exchange two tanks' places. Comments and lines about other tanks stay."""
    with store.writing():
        text = (files.read_text(store.root / "order") or "").rstrip()
        lines = text.split("\n") if text else []
        listed = _positions(lines, tanks)
        lines += [stored_key(tank) for tank in in_burn_order(store, tanks) if tank not in listed]
        at = _positions(lines, tanks)
        lines[at[one]], lines[at[other]] = lines[at[other]], lines[at[one]]
        files.write_text(store.root / "order", "\n".join(lines) + "\n")
