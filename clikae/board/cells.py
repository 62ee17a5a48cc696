"""Building the pieces of a line.

Outside text enters the board only through `plain`, never as markup.
"""

from __future__ import annotations

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from textual.content import Content

from clikae.board.themes import BAD, CAUTION, FAINT, GOOD, MATCH, MUTED, STATE_STYLES
from clikae.model import formatting
from clikae.model.fuel import LOW_PERCENT, Reading, Window
from clikae.model.plain_text import one_line
from clikae.sessions.query import spans

GAP = "  "


def plain(text: str, style: str = "", terms: Sequence[str] = ()) -> Content:
    """One line of literal text, with the search `terms` highlighted."""
    content = Content.styled(one_line(text), style) if style else Content(one_line(text))
    for start, end in spans(content.plain, terms):
        content = content.stylize(MATCH, start, end)
    return content


def fit(text: str, width: int) -> str:
    """The text, padded or cut to exactly `width` terminal columns."""
    text = one_line(text)
    width = max(width, 0)
    return (
        set_cell_size(text, width)
        if cell_len(text) <= width or not width
        else set_cell_size(text, width - 1) + "…"
    )


def cell(text: str, width: int, style: str = "", terms: Sequence[str] = ()) -> Content:
    return plain(fit(text, width), style, terms)


def line(*cells: Content) -> Content:
    """Cells side by side. Those of no width are left out."""
    return Content(GAP).join(part for part in cells if part)


def dot(reading: Reading) -> Content:
    return plain(
        "○" if reading.state in ("unknown", "signed_out") else "●", STATE_STYLES[reading.state]
    )


def level_style(used: float) -> str:
    return BAD if used >= 100 else CAUTION if used >= LOW_PERCENT else GOOD


def meter(reading: Reading, window: Window, width: int) -> Content:
    """A bar and its percentage: `width` + 5 terminal columns."""
    used = window.used_percent
    if used is None and reading.resets_at and reading.resets_at == window.resets_at:
        return Content.assemble(("━" * width + "  out", BAD))
    if used is None:
        return Content.assemble(("┄" * width, FAINT), (f"{'?':>5}", MUTED))
    # Any use fills at least one cell, and only 100% fills them all.
    filled = width if used >= 100 else min(width - 1, max(int(used > 0), round(width * used / 100)))
    figure = (f"{formatting.percent(window):>5}", level_style(used) if used >= LOW_PERCENT else "")
    return Content.assemble(
        ("━" * filled, level_style(used)), ("─" * (width - filled), FAINT), figure
    )
