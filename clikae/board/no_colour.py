"""Drawing with `NO_COLOR` set."""

from __future__ import annotations

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter


class AlwaysStyled(LineFilter):
    """Gives every segment a style. Textual's grey filter fails on one without, as a chart makes."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style or Style.null()) for text, style, _ in segments]


ALWAYS_STYLED = AlwaysStyled()
