"""Which part of a long run of blocks is on show. No widgets here."""

from __future__ import annotations

from collections.abc import Callable, Iterator

_LINES_PER_STEP = 3


class Viewport:
    """A cursor on one of many blocks, and the row at which that block starts.

    Everything is placed from there, so only the blocks on show need to have been measured, and
    the cursor stays where it is when another's height becomes known.
    """

    def __init__(self, height_of: Callable[[int], int]) -> None:
        self._height_of = height_of
        self.count = 0
        self.height = 1
        self.cursor = 0
        self.row = 0  # below zero if the block starts above the view
        self.is_at_end = False  # then it stays there as blocks are added

    def lines(self) -> list[tuple[int, int]]:
        """For each row from the top: a block, and one of its lines."""
        self._settle()
        position = self.cursor
        row = self.row
        while row > 0 and position > 0:
            position -= 1
            row -= self._height_of(position)
        lines = []
        while row < self.height and position < self.count:
            height = self._height_of(position)
            lines += [(position, n) for n in range(max(0, -row), min(height, self.height - row))]
            row += height
            position += 1
        return lines

    def around_cursor(self, height_of: Callable[[int], int], pages: int) -> Iterator[int]:
        """The blocks within so many pages of the view: from the cursor on, then back from it."""
        row = self.row
        for position in range(self.cursor, self.count):
            yield position
            row += height_of(position)
            if row >= (pages + 1) * self.height:
                break
        # At the end, the view is filled from above.
        row = max(self.row, self.row + self.height - row)
        for position in reversed(range(min(self.cursor, self.count))):
            if row <= -pages * self.height:
                break
            yield position
            row -= height_of(position)

    def go_to(self, position: int) -> None:
        self.is_at_end = False
        self.cursor = max(0, min(position, self.count - 1))
        self.row = self.height // 5

    def show_line(self, line: int) -> None:
        """Scroll, if need be, so that a line of the cursor's block is on show."""
        if not 0 <= self.row + line < self.height:
            self.row = self.height // 3 - line

    def step(self, direction: int) -> None:
        """To the next block or the one before, once all of this one has been on show."""
        self._settle()
        height = self._height_of(self.cursor)
        hidden = self.row + height - self.height if direction > 0 else -self.row
        if hidden > 0:
            self.row -= direction * min(hidden, _LINES_PER_STEP)
        elif 0 <= self.cursor + direction < self.count:
            self._move_cursor(direction)
            room = self.height - self._height_of(self.cursor)
            if direction > 0:
                self.row = min(self.row, max(room, self.height // 2 if room < 0 else 0))
            else:
                self.row = max(self.row, room - self.height // 2 if room < 0 else 0)
        self._note_whether_at_end(direction)

    def scroll(self, lines: int) -> None:
        """The cursor comes along if it would go out of view."""
        self._settle()
        self.is_at_end = False
        wanted = self.row - lines
        self.row = wanted
        self._settle()
        if self.row == wanted + lines:  # it can scroll no further
            self.select(self.count - 1 if lines > 0 else 0)
        while self.cursor + 1 < self.count and self.row + self._height_of(self.cursor) <= 0:
            self._move_cursor(1)
        # A block's first line may be blank, so that alone does not count as in view.
        while self.cursor > 0 and self.row + min(2, self._height_of(self.cursor)) > self.height:
            self._move_cursor(-1)
        self._note_whether_at_end(lines)

    def select(self, position: int) -> None:
        """Put the cursor on a block that is on show, without scrolling."""
        self.is_at_end = False
        while self.count and self.cursor != position:
            self._move_cursor(1 if position > self.cursor else -1)

    def _move_cursor(self, direction: int) -> None:
        self.row += direction * self._height_of(min(self.cursor, self.cursor + direction))
        self.cursor += direction

    def _note_whether_at_end(self, direction: int) -> None:
        is_all_shown = self.row + self._height_of(self.cursor) <= self.height
        self.is_at_end = direction > 0 and self.cursor == self.count - 1 and is_all_shown

    def _settle(self) -> None:
        """Leave no gap below the last block, unless all fit, and none above the first."""
        if self.is_at_end or self.cursor >= self.count:
            self.cursor = max(0, self.count - 1)
            self.row = self.height - self._height_of(self.cursor)
        bottom = self.row
        for position in range(self.cursor, self.count):
            bottom += self._height_of(position)
            if bottom >= self.height:
                break
        self.row += max(0, self.height - bottom)
        top = self.row
        for position in reversed(range(self.cursor)):
            top -= self._height_of(position)
            if top <= 0:
                break
        self.row -= max(0, top)
