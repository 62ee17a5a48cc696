"""Where a screen's second pane goes: beside its lists, below them, or nowhere."""

from __future__ import annotations

from typing import Any

from textual.screen import Screen
from textual.widget import Widget

LEAST_WIDTH_BESIDE = 118


def arrange(
    screen: Screen[Any], pane: Widget, rows: int, *, least_rows: int, least_list_width: int = 68
) -> int:
    """Place the pane, given the rows that it shares with the lists. Returns how many it takes."""
    width = screen.app.size.width
    is_beside = width >= LEAST_WIDTH_BESIDE
    below = rows * 2 // 5 if not is_beside and rows >= least_rows else 0
    screen.set_class(not is_beside, "-narrow")
    pane.display = is_beside or below > 0
    pane.styles.width = min(width // 2, width - least_list_width) if is_beside else width
    pane.styles.height = below or rows
    return below
