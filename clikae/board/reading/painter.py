"""Laying out text, Markdown and diffs as lines of one width.

Text from a session enters only through `printable`, and is never read as markup.
"""

from __future__ import annotations

import io
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown
from rich.style import Style
from rich.syntax import Syntax
from rich.text import Text
from rich.theme import Theme
from textual.strip import Strip

from clikae.model.conversation import clipped
from clikae.model.plain_text import one_line, printable
from clikae.sessions.query import spans

MAX_CHARACTERS = 60_000  # of one text. Of a longer one, the middle is left out
_LEAST_WIDTH = 10
_DIFF_STYLES = {"+": "added", "-": "removed", "@": "muted"}
# With HTML off, a tag is shown as it was written, and not dropped.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])


class Look(NamedTuple):
    """All that decides how a text is laid out."""

    width: int
    styles: Mapping[str, Style]  # by the names in `themes.TEXT_ROLES`
    is_dark: bool
    terms: Sequence[str] = ()  # to be highlighted


class _LeftHeading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        shade = console.get_style("code").bgcolor
        yield Syntax(
            str(self.text).rstrip(),
            self.lexer_name,
            theme=self.theme,
            word_wrap=True,
            padding=(0, 1),
            background_color=shade.name if shade else None,
        )


class _Markdown(Markdown):
    elements: ClassVar = Markdown.elements | {
        "heading_open": _LeftHeading,
        "fence": _Code,
        "code_block": _Code,
    }

    def __init__(self, text: str, *, is_dark: bool) -> None:
        # A link is shown with its address, and cannot be clicked.
        theme = "github-dark" if is_dark else "default"
        super().__init__(markup="", code_theme=theme, hyperlinks=False)
        self.parsed = _PARSER.parse(text)


class Painter:
    """Makes the lines of one look."""

    def __init__(self, look: Look) -> None:
        self.width = max(_LEAST_WIDTH, look.width)
        self._look = look
        styles = look.styles
        markdown = {f"h{level}": styles["heading"] for level in range(1, 7)}
        markdown |= dict.fromkeys(("code", "item.bullet", "item.number"), styles["accent"])
        markdown |= dict.fromkeys(
            ("block_quote", "hr", "table.border", "link_url"), styles["muted"]
        )
        markdown |= {"link": Style(), "list": Style(), "table.header": Style(bold=True)}
        theme = Theme({**styles, **{f"markdown.{name}": one for name, one in markdown.items()}})
        self._console = Console(
            file=io.StringIO(), width=self.width, theme=theme, force_terminal=True
        )

    def one_line(self, *parts: tuple[str, str], width: int) -> Text:
        """Each part is a text and the name of its style."""
        text = Text.assemble(*((_spaced(words[: 4 * width]), style) for words, style in parts))
        text.truncate(width, overflow="ellipsis")
        return text

    def text(self, text: str, width: int, style: str = "") -> list[Text]:
        safe = printable(clipped(text, MAX_CHARACTERS)).strip("\n")
        return list(Text(safe, style).wrap(self._console, max(1, width), tab_size=4))

    def markdown(self, text: str, width: int) -> list[Text]:
        safe = printable(clipped(text, MAX_CHARACTERS))
        lines = self._rendered(_Markdown(safe, is_dark=self._look.is_dark), width)
        shown = [number for number, line in enumerate(lines) if line.plain.strip()]
        return lines[shown[0] : shown[-1] + 1] if shown else self.text(safe, width)

    def diff(self, lines: Iterable[str], width: int) -> list[Text]:
        drawn = []
        for line in lines:
            style = _DIFF_STYLES.get(line[:1], "")
            words = f"⋯{line[2:]}" if line.startswith("@@") else line
            if line[:1] in ("+", "-", " ", ""):
                words = f"{line[:1]} {line[1:]}"
            for part in self.text(words, width, style):
                part.pad_right(width - part.cell_len)
                drawn.append(part)
        return drawn

    def _rendered(self, renderable: RenderableType, width: int) -> list[Text]:
        options = self._console.options.update_width(max(1, width))
        # Markdown can spell a control character as an entity, so the result is cleaned too.
        return [
            Text.assemble(
                *((printable(part.text).replace("\n", " "), part.style or "") for part in line)
            )
            for line in self._console.render_lines(renderable, options, pad=False)
        ]

    def strips(self, lines: Iterable[Text]) -> list[Strip]:
        """The finished lines, with the matches highlighted."""
        strips = []
        for line in lines:
            for start, end in spans(line.plain, self._look.terms):
                line.stylize("match", start, end)
            # Rendered as it is, a line with no spans would lose its own style.
            strips.append(Strip(list(Text.assemble(line).render(self._console))))
        return strips


def _spaced(words: str) -> str:
    """One line, with any space at its ends kept."""
    return words if words.isprintable() else one_line(words)


def labelled(label: Text, lines: Sequence[Text]) -> list[Text]:
    """The lines, with the label before the first and the others indented to match."""
    indent = Text(" " * label.cell_len)
    return [Text.assemble(indent if number else label, line) for number, line in enumerate(lines)]
