"""A list that draws only the rows on screen, so that 50,000 cost no more than ten."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rich.segment import Segment
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style

from clikae.board.themes import KEY

_GUTTER = 2
_MAX_CACHED_LINES = 500


class RowList(ScrollView, can_focus=False):
    """Shows rows and a cursor. Which row the cursor is on is its owner's business."""

    COMPONENT_CLASSES = {"rowlist--cursor"}  # noqa: RUF012

    class Clicked(Message):
        """Sent when a row is clicked."""

        def __init__(self, rows: RowList, position: int, double: bool) -> None:
            super().__init__()
            self.rows = rows
            self.position = position
            self.double = double

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.cursor: int | None = None
        self._draw: Callable[[int, int], Content] = lambda position, width: Content()
        self._is_label: Callable[[int], bool] = lambda position: True
        self._lines: dict[tuple[int, int, bool], Strip] = {}

    def show(
        self,
        rows: Sequence[object],
        draw: Callable[[int, int], Content],
        is_label: Callable[[int], bool],
    ) -> None:
        """`draw` is given a row's position and the width that it may use."""
        self._draw = draw
        self._is_label = is_label
        self._lines.clear()
        self.virtual_size = Size(0, len(rows))
        self.refresh()

    def point_at(self, position: int | None) -> None:
        for line in {self.cursor, position}:
            if line is not None:
                self.refresh_line(line)
        moved = position != self.cursor
        self.cursor = position
        if moved:
            self._reveal_cursor()

    def on_resize(self) -> None:
        self._reveal_cursor()

    def _reveal_cursor(self) -> None:
        if self.cursor is not None:
            above = int(
                self.cursor > 0 and self._is_label(self.cursor - 1) and self.size.height > 1
            )
            region = Region(0, self.cursor - above, 1, 1 + above)
            self.scroll_to_region(region, animate=False, force=True, immediate=True, x_axis=False)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._lines.clear()

    def render_line(self, y: int) -> Strip:
        position = y + self.scroll_offset.y
        width = self.scrollable_content_region.width
        if position >= self.virtual_size.height or width <= _GUTTER:
            return Strip.blank(width, self.rich_style)
        key = (position, width, position == self.cursor)
        if key not in self._lines:
            if len(self._lines) > _MAX_CACHED_LINES:
                self._lines.clear()
            self._lines[key] = self._line(*key)
        return self._lines[key]

    def _line(self, position: int, width: int, selected: bool) -> Strip:
        if self._is_label(position):
            content = self._draw(position, width)
        else:
            content = Content.assemble(
                ("❯ " if selected else "  ", KEY), self._draw(position, width - _GUTTER)
            )
        base = self.get_visual_style("rowlist--cursor") if selected else self.visual_style
        # Straight to segments: the line needs none of the wrapping and alignment that a widget's
        # would get.
        parts = content.render(base, "", self._parse_style)
        return Strip([Segment(text, style.rich_style) for text, style in parts]).adjust_cell_length(
            width, base.rich_style
        )

    def _parse_style(self, style: str | Style) -> Style:
        return self.app.stylesheet.parse_style(style)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None:
            position = offset.y + self.scroll_offset.y
            if position < self.virtual_size.height and not self._is_label(position):
                self.post_message(self.Clicked(self, position, event.chain > 1))
