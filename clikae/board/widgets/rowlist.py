"""A list that draws only the rows on screen, so that 50,000 cost no more than ten."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from clikae.board.themes import HEADING, KEY, MUTED
from clikae.board.widgets.cells import as_strip, line, plain
from clikae.board.widgets.cursor import Label
from clikae.text.language import translated

BORDER_ROWS = 2
_GUTTER = 2
_MAX_CACHED_LINES = 500
_RIGHT_BUTTON = 3

Draw = Callable[[Any, int], Content]  # is given a row, and the width that it may use


class RowList(ScrollView, can_focus=False):
    """Rows and a cursor, in a frame. Which row the cursor is on is its owner's business."""

    COMPONENT_CLASSES = {"rowlist--cursor"}  # noqa: RUF012

    class Clicked(Message):
        """Sent when a row is clicked."""

        def __init__(self, rows: RowList, position: int, click: events.Click) -> None:
            super().__init__()
            self.rows = rows
            self.position = position
            self.is_double = click.chain == 2
            self.wants_menu = click.button == _RIGHT_BUTTON

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="panel")
        self.rows: Sequence[object] = ()
        self.cursor: int | None = None
        self._draw: Draw = lambda row, width: Content()
        self._titles = ("", "")
        self._lines: dict[tuple[int, int, bool], tuple[Content, Strip]] = {}

    def show(self, title: str, rows: Sequence[object], draw: Draw, remark: str = "") -> None:
        self.rows = rows
        self._draw = draw
        titles = (translated(title), translated(remark))
        if titles != self._titles:
            self._titles = titles
            self.border_title = plain(title)
            self.border_subtitle = plain(remark)
        self.virtual_size = Size(0, len(rows))
        self._refresh_what_changed()

    def _refresh_what_changed(self) -> None:
        """Most rows stay as they are, and drawing one takes far longer than comparing it."""
        earlier = self._lines
        self._lines = {}
        width = self.scrollable_content_region.width
        for position in range(self.scroll_offset.y, self.scroll_offset.y + self.size.height):
            key = (position, width, position == self.cursor)
            if key in earlier and earlier[key][0].is_same(self._content(*key)):
                self._lines[key] = earlier[key]
            else:
                self.refresh_line(position)

    def fit_rows(self, most: int, *, fills: bool = False) -> int:
        """Be as tall as the rows need, or with `fills`, as is allowed. Returns the height."""
        height = max(0, most if fills else min(most, len(self.rows) + BORDER_ROWS))
        self.styles.height = height
        return height

    def point_at(self, position: int | None) -> None:
        if position != self.cursor:
            for row in (self.cursor, position):
                if row is not None:
                    self.refresh_line(row)
            self.cursor = position
            self.set_class(position is not None, "-current")
            self._reveal_cursor()

    def on_resize(self) -> None:
        self._reveal_cursor()

    def _reveal_cursor(self) -> None:
        """With the labels next to it, which the cursor can never be on."""
        if self.cursor is not None:
            has_room = self.size.height > 2
            above = has_room and self._is_label(self.cursor - 1)
            below = has_room and self._is_label(self.cursor + 1)
            region = Region(0, self.cursor - above, 1, 1 + above + below)
            self.scroll_to_region(region, animate=False, force=True, immediate=True, x_axis=False)

    def _is_label(self, position: int) -> bool:
        return 0 <= position < len(self.rows) and isinstance(self.rows[position], Label)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._lines.clear()

    def render_line(self, y: int) -> Strip:
        position = y + self.scroll_offset.y
        width = self.scrollable_content_region.width
        key = (position, width, position == self.cursor)
        if key not in self._lines:
            if len(self._lines) > _MAX_CACHED_LINES:
                self._lines.clear()
            content = self._content(*key)
            base = self.get_visual_style("rowlist--cursor") if position == self.cursor else None
            self._lines[key] = (content, as_strip(self, content, width, base))
        return self._lines[key][1]

    def _content(self, position: int, width: int, is_selected: bool) -> Content:
        if position >= len(self.rows) or width <= _GUTTER:
            return Content()
        row = self.rows[position]
        if isinstance(row, Label):
            words = line(plain(row.heading, HEADING), plain(row.remark, row.style or MUTED))
            return Content.assemble(" ", words)
        pointer = ("❯ " if is_selected else "  ", KEY)
        return Content.assemble(pointer, self._draw(row, width - _GUTTER - 1))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None:
            position = offset.y + self.scroll_offset.y
            if position < len(self.rows) and not self._is_label(position):
                self.post_message(self.Clicked(self, position, event))
