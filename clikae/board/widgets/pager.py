"""A view of a conversation of any length. Its lines are made in the background, near the cursor."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from clikae.board import themes
from clikae.board.background import Feed
from clikae.board.widgets.cells import as_strip
from clikae.board.widgets.viewport import Viewport

if TYPE_CHECKING:
    from rich.text import Text

    from clikae.board.app import Board
    from clikae.board.reading.painter import Painter

_GUTTER = 2
_WHEEL_LINES = 3
_PAGES_AHEAD = 2
_MAX_KEPT_BLOCKS = 1000
_NOT_YET_DRAWN = Strip([])

_Row = Content | tuple[Strip, bool]  # of the heading; or of a block, and whether it has the cursor


class Blocks(Protocol):
    """What a pager shows."""

    def __len__(self) -> int: ...

    def draw(self, position: int, painter: Painter, *, is_unfolded: bool) -> list[Text]: ...


class _Drawn(NamedTuple):
    edition: int
    blocks: dict[int, list[Strip]]
    is_all: bool  # whether that includes those which a key may bring into view next


class Pager(Widget):
    """Shows blocks of lines, below a heading that stays put."""

    class Moved(Message):
        """Sent when the mouse has moved the cursor."""

    def __init__(self, id: str, *, has_cursor: bool) -> None:
        super().__init__(id=id, classes="panel")
        self.viewport = Viewport(self._height_of)
        self.blocks: Blocks | None = None
        self.terms: Sequence[str] = ()
        self._has_cursor = has_cursor
        self._heading: Sequence[Content] = ()
        self._strips: dict[int, list[Strip]] = {}
        self._current: set[int] = set()  # the others are shown until they have been made again
        self._edition = 0  # it goes up whenever lines that were made may be out of date
        self._toggled: set[int] = set()
        self._is_all_unfolded = False
        self._wants_match = False
        self._shown: list[tuple[int, int]] = []
        self._rows: list[_Row] = []
        self._styles: dict[str, Style] = {}
        self._is_dark = True
        self._width = 0
        self._background = cast("Board", self.app).background
        self._drawing = Feed(self._background, self._draw, self._take)

    def on_mount(self) -> None:
        self._drawing.start(self)

    def show(self, blocks: Blocks | None, position: int | None = None) -> None:
        """Start at a block, or else at the end."""
        self._strips = {}
        self._toggled = set()
        self.viewport.count = len(blocks or ())
        self.viewport.go_to(position or 0)
        self.viewport.is_at_end = position is None
        self._wants_match = position is not None
        self.replace(blocks)

    def replace(self, blocks: Blocks | None) -> None:
        """Show a newer form of the same, and stay in place."""
        self.blocks = blocks
        self.viewport.count = len(blocks or ())
        self._draw_again()

    def set_heading(self, lines: Sequence[Content]) -> None:
        self._heading = lines
        self.update()

    def highlight(self, terms: Sequence[str]) -> None:
        if terms != self.terms:
            self.terms = terms
            self._draw_again()

    def go_to_match(self, position: int) -> None:
        self.viewport.go_to(position)
        self._wants_match = True
        if not self._is_unfolded(position):
            self._toggled ^= {position}
        self._draw_again()

    def toggle(self) -> None:
        self.viewport.is_at_end = False
        self._toggled ^= {self.viewport.cursor}
        self._draw_again()

    def toggle_all(self) -> None:
        self._is_all_unfolded = not self._is_all_unfolded
        self._toggled = set()
        self._draw_again()

    def update(self) -> None:
        """Show where the viewport now is."""
        self.viewport.height = max(1, self.size.height - len(self._heading))
        self._shown = self.viewport.lines()
        if self.viewport.is_at_end and not self._has_cursor:
            self._shown = _from_a_blocks_start(self._shown)
        nearby = self.viewport.around_cursor(self._height_of, _PAGES_AHEAD - 1)
        if self._width and not self._current.issuperset(nearby):
            self._drawing.poke()
        earlier = self._rows
        self._rows = [*self._heading, *(self._row_for(*shown) for shown in self._shown)]
        changed = [
            y for y, pair in enumerate(zip_longest(earlier, self._rows)) if not _is_same(*pair)
        ]
        if changed:
            self.refresh(Region(0, changed[0], self.size.width, changed[-1] - changed[0] + 1))

    def _row_for(self, position: int, line: int) -> _Row:
        strips = self._strips.get(position) or [_NOT_YET_DRAWN]
        is_a_gap_above = line == 0 and len(strips) > 1 and not strips[0].cell_length
        is_cursor = self._has_cursor and position == self.viewport.cursor
        return strips[line], is_cursor and not is_a_gap_above

    def _is_unfolded(self, position: int) -> bool:
        return (position in self._toggled) != self._is_all_unfolded

    def _height_of(self, position: int) -> int:
        return len(self._strips.get(position, ())) or 1

    def _draw_again(self) -> None:
        self._edition += 1
        self._current = set()
        self._width = max(0, self.size.width - _GUTTER)
        if not self._styles and self.blocks:
            self._styles = themes.text_styles(self)
            self._is_dark = self.app.current_theme.dark
        self.update()

    def on_resize(self) -> None:
        self._draw_again()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        if self._styles and self._styles != themes.text_styles(self):
            self._styles = {}
            self._draw_again()

    def _draw(self) -> _Drawn:
        """In a thread: make the lines that are on show, or if there are those, the ones nearby."""
        from clikae.board.reading.painter import Look, Painter

        edition = self._edition
        blocks = self.blocks
        viewport = copy.copy(self.viewport)
        drawn: dict[int, list[Strip]] = {}
        if not (blocks and self._styles):
            return _Drawn(edition, drawn, is_all=True)
        viewport.count = len(blocks)
        painter = Painter(Look(self._width, self._styles, self._is_dark, self.terms))

        def height_of(position: int) -> int:
            return len(drawn[position]) if position in drawn else self._height_of(position)

        for pages in (0, _PAGES_AHEAD):
            for position in viewport.around_cursor(height_of, pages):
                if pages:
                    self._background.give_way()
                if position not in self._current and edition == self._edition:
                    lines = blocks.draw(position, painter, is_unfolded=self._is_unfolded(position))
                    drawn[position] = painter.strips(lines)
            if drawn:
                break
        return _Drawn(edition, drawn, is_all=pages > 0)

    def _take(self, drawn: _Drawn) -> None:
        if drawn.edition != self._edition:
            return
        if len(self._strips) > _MAX_KEPT_BLOCKS:
            kept = set(self.viewport.around_cursor(self._height_of, _PAGES_AHEAD))
            self._strips = {n: strips for n, strips in self._strips.items() if n in kept}
            self._current &= kept
        self._strips |= drawn.blocks
        self._current.update(drawn.blocks)
        if self._wants_match and self.viewport.cursor in drawn.blocks:
            self._wants_match = False
            self._show_first_match()
        if not drawn.is_all:
            self._drawing.poke()
        if drawn.blocks:
            self.update()

    def _show_first_match(self) -> None:
        texts = [strip.text.casefold() for strip in self._strips[self.viewport.cursor]]
        matching = (n for n, text in enumerate(texts) if any(term in text for term in self.terms))
        self.viewport.show_line(next(matching, 0))

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        row = self._rows[y] if y < len(self._rows) else None
        if row is None:
            return Strip.blank(width, self.rich_style)
        if isinstance(row, Content):
            return as_strip(self, Content(" ") + row, width)
        strip, is_cursor = row
        base = self.rich_style
        gutter = Segment("▌" if is_cursor else " ", base + self._styles.get("key"))
        return Strip([gutter, *strip.apply_style(base)]).adjust_cell_length(width, base)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(_WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-_WHEEL_LINES)

    def scroll_lines(self, lines: int) -> None:
        self.viewport.scroll(lines)
        self.update()
        self.post_message(self.Moved())

    def on_click(self, event: events.Click) -> None:
        """A click selects a block, and a click on the selected one unfolds it."""
        offset = event.get_content_offset(self)
        row = offset.y - len(self._heading) if offset else -1
        if self._has_cursor and 0 <= row < len(self._shown):
            position, _ = self._shown[row]
            if position == self.viewport.cursor:
                self.toggle()
            self.viewport.select(position)
            self.update()
            self.post_message(self.Moved())


def _from_a_blocks_start(lines: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Without the end of a block whose start is out of view, unless little else would be left."""
    start = next((row for row, (_, line) in enumerate(lines) if line == 0), len(lines))
    return lines[start:] if start <= len(lines) * 2 // 3 else lines


def _is_same(one: _Row | None, other: _Row | None) -> bool:
    if isinstance(one, Content) and isinstance(other, Content):
        return one.is_same(other)
    return one == other
