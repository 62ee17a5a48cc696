"""The frame of an HTML page that stands alone: no script, and nothing to fetch."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING

from clikae.model.plain_text import one_line, printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

CLOSING = "</main></body></html>\n"


def text(words: object) -> str:
    """Any value as one line of HTML-escaped text."""
    return escape(one_line(str(words)))


def opening(title: str, subtitle: str, *, is_wide: bool = False) -> str:
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{text(title)}</title>
<style>
{files(__package__).joinpath("page.css").read_text("utf-8")}</style></head>
<body><main{' class="wide"' if is_wide else ""}><h1>{text(title)}</h1>
<p class="muted">{text(subtitle)}</p>
"""


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells of the rows are HTML already."""
    head = "".join(f"<th>{text(title)}</th>" for title in heading)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>\n" for row in rows)
    return f'<div class="scrolls"><table><tr>{head}</tr>\n{body}</table></div>'


def block(words: str, kind: str = "") -> str:
    """Text that keeps its lines. `kind` is its class."""
    return f'<pre class="{kind}">{escape(printable(words).strip(chr(10)))}</pre>'


def diff(lines: Iterable[str]) -> str:
    """The lines of a diff, each coloured by its first character."""
    kinds = {"+": "added", "-": "removed", "@": "muted"}
    spans = (
        f'<span class="{kinds.get(line[:1], "")}">{escape(printable(line)) or " "}</span>'
        for line in lines
    )
    return f'<pre class="diff">{"".join(spans)}</pre>'


def markdown(words: str) -> str:
    """Markdown as HTML. Its own HTML, links and images stay text."""
    html: str = _markdown_renderer().render(printable(words))
    return html


@cache
def _markdown_renderer() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
