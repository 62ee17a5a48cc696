"""A cursor over rows, some of which are only labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

Selectable = TypeVar("Selectable")


class Label(NamedTuple):
    """A row that cannot be selected: a heading, a remark beside or instead of one, or a gap."""

    heading: str = ""
    remark: str = ""
    style: str = ""  # of the remark, if it is not to be muted


class Cursor(Generic[Selectable]):
    """The selected row of a list. It follows its item when the rows change."""

    def __init__(self, identity: Callable[[Selectable], object]) -> None:
        self.position: int | None = None
        self.placed = False  # until the user moves it, it stays on the first row as rows arrive
        self._identity = identity
        self._rows: Sequence[Selectable | Label] = ()

    @property
    def item(self) -> Selectable | None:
        row = None if self.position is None else self._rows[self.position]
        return None if isinstance(row, Label) else row

    def set_rows(self, rows: Sequence[Selectable | Label], first: Selectable | None = None) -> None:
        """Stay on the same thing if it is still there, or else at about the same height.

        `first` is where to start.
        """
        item = self.item
        position = self.position
        self._rows = rows
        if item is None or position is None or not self.placed:
            self._settle(
                next((n for n in range(min(len(rows), 500)) if self._is(n, first)), 0)
                if first
                else 0,
                1,
            )
        elif not self._is(position, item) and not self.select(item):
            self._settle(min(position, len(rows) - 1), -1)

    def select(self, item: Selectable) -> bool:
        found = next(
            (position for position in range(len(self._rows)) if self._is(position, item)), None
        )
        if found is not None:
            self.go_to(found)
        return found is not None

    def go_to(self, position: int, direction: int = 1) -> None:
        self.placed = True
        self._settle(max(0, min(position, len(self._rows) - 1)), direction)

    def step(self, direction: int) -> None:
        if self.position is not None:
            self.go_to((self.position + direction) % len(self._rows), direction)

    def page(self, distance: int) -> None:
        position = max(0, min((self.position or 0) + distance, len(self._rows) - 1))
        self.go_to(position, 1 if position < len(self._rows) / 2 else -1)

    def jump(self, number: int) -> None:
        """To the nth row that can be selected, counting from 1. -1 is the last."""
        if number < 0:
            self.go_to(len(self._rows), -1)
            return
        positions = (n for n, row in enumerate(self._rows) if not isinstance(row, Label))
        found = [position for position, _ in zip(positions, range(number), strict=False)][
            number - 1 :
        ]
        if found:
            self.go_to(found[0])

    def _is(self, position: int, item: Selectable) -> bool:
        row = self._rows[position] if position < len(self._rows) else Label()
        return (
            not isinstance(row, Label)
            and type(row) is type(item)
            and self._identity(row) == self._identity(item)
        )

    def _settle(self, start: int, direction: int) -> None:
        candidates = (
            (start + direction * offset) % len(self._rows) for offset in range(len(self._rows))
        )
        self.position = next((n for n in candidates if not isinstance(self._rows[n], Label)), None)
