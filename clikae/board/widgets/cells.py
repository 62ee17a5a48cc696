"""Building the pieces of a line.

Outside text enters the board only through `plain`, never as markup.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.content import Content
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from clikae.board.themes import KEY, MATCH, MUTED
from clikae.model.plain_text import one_line
from clikae.text.language import translated

GAP = "  "


def plain(text: str, style: str = "", terms: Sequence[str] = ()) -> Content:
    """One line of literal text, with the search `terms` highlighted."""
    text = one_line(translated(text))
    content = Content.styled(text, style) if style else Content(text)
    if terms:
        from clikae.sessions.query import spans

        for start, end in spans(content.plain, terms):
            content = content.stylize(MATCH, start, end)
    return content


def fit(text: str, width: int) -> str:
    """The text, padded or cut to exactly `width` terminal columns."""
    text = one_line(translated(text))
    width = max(width, 0)
    return (
        set_cell_size(text, width)
        if cell_len(text) <= width or not width
        else set_cell_size(text, width - 1) + "…"
    )


def cell(text: str, width: int, style: str = "", terms: Sequence[str] = ()) -> Content:
    return plain(fit(text, width), style, terms)


def number(text: str, width: int, style: str = "") -> Content:
    """A cell whose text is on the right."""
    text = translated(text)
    while text and cell_len(text) > width:
        text = text[1:]
    return plain(" " * (width - cell_len(text)) + text, style)


def hint(key: str, does: str) -> Content:
    """A key, and a word for what it does."""
    return Content.assemble((key, KEY), (f" {translated(does)}", MUTED))


def line(*cells: Content) -> Content:
    """Cells side by side. Those of no width are left out."""
    return Content(GAP).join(part for part in cells if part)


def wrapped(content: Content, width: int, most: int) -> list[Content]:
    """At most that many lines. If there is more, the last one ends in an ellipsis."""
    if most == 1 or width < 8 or content.cell_length <= width:
        return [content]
    lines = content.wrap(width, overflow="fold")
    if len(lines) > most:
        lines[most - 1] = lines[most - 1].rstrip().truncate(width - 1) + "…"
    return lines[:most]


def widest(texts: Iterable[str | None], limit: int) -> int:
    return min(limit, max((cell_len(translated(text or "")) for text in texts), default=0))


def share(width: int, **columns: tuple[int, int]) -> dict[str, int]:
    """Widths for columns, each given as its least and its most, and the most important first.

    One that there is no room for gets 0. The first gets all that is left over.
    """
    room = width + len(GAP)
    widths = dict.fromkeys(columns, 0)
    for name, (least, most) in columns.items():
        least = min(least, most)
        if least and room >= least + len(GAP):
            widths[name] = least
            room -= least + len(GAP)
    while growing := [name for name in columns if 0 < widths[name] < columns[name][1]][:room]:
        for name in growing:
            widths[name] += 1
        room -= len(growing)
    first = next(iter(columns))
    widths[first] += room if widths[first] else max(0, width)
    return widths


def as_strip(widget: Widget, content: Content, width: int, base: Style | None = None) -> Strip:
    """A line as a widget shows it, without the wrapping and alignment that take most time."""
    base = base or widget.visual_style
    parts = content.truncate(width, ellipsis=True).render(
        base, "", widget.app.stylesheet.parse_style
    )
    segments = [Segment(text, style.rich_style) for text, style in parts]
    return Strip(segments).adjust_cell_length(width, base.rich_style)
