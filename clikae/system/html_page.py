"""The frame of an HTML page that stands alone: no script, and nothing to fetch."""

from __future__ import annotations

from html import escape
from importlib.resources import files

from clikae.model.plain_text import one_line, printable

CLOSING = "</main></body></html>\n"


def text(words: object) -> str:
    """Any value as one line of HTML-escaped text."""
    return escape(one_line(str(words)))


def opening(title: str, subtitle: str) -> str:
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{text(title)}</title>
<style>
{files(__package__).joinpath("page.css").read_text("utf-8")}</style></head>
<body><main><h1>{text(title)}</h1><p class="muted">{text(subtitle)}</p>
"""


def markdown(words: str) -> str:
    """Markdown as HTML. Its own HTML, links and images stay text."""
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
    html: str = renderer.render(printable(words))
    return html
