"""Everything that the verbs print goes through here, so that no text can act on the terminal."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from clikae.model.plain_text import one_line, printable

BOLD, DIM, RED, GREEN, YELLOW = "1", "2", "31", "32", "33"

Cell = str | tuple[str, str]  # text, or text and its colour


def _paint(text: str, colour: str, stream: TextIO) -> str:
    coloured = colour and stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{colour}m{text}\x1b[0m" if coloured else text


def write(*cells: Cell, stream: TextIO | None = None, end: str = "\n") -> None:
    stream = stream or sys.stdout
    parts = ((cell, "") if isinstance(cell, str) else cell for cell in cells)
    line = "".join(_paint(printable(text), colour, stream) for text, colour in parts)
    stream.write(line.encode(stream.encoding, "replace").decode(stream.encoding) + end)


def err(*cells: Cell, end: str = "\n") -> None:
    try:
        write(*cells, stream=sys.stderr, end=end)
        sys.stderr.flush()
    except OSError:  # a remark that nobody hears is no reason to stop
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def replace_closed_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115  (it lasts as long as the process)


def done(message: str, *, to_stderr: bool = False) -> None:
    (err if to_stderr else write)(("[ DONE ] ", GREEN), one_line(message))


def warn(*messages: str) -> None:
    for message in messages:
        err(("[ WARN ] ", YELLOW), one_line(message))


def fail(message: str) -> None:
    err(("[ FAIL ] ", RED), one_line(message))


def bell() -> None:
    if os.isatty(2):
        os.write(2, b"\a")


def status(line: str) -> None:
    """A line on the terminal that the next one replaces."""
    if os.isatty(2):
        sys.stderr.write(f"\r\x1b[K{one_line(line)[: (os.get_terminal_size(2).columns or 80) - 1]}")
        sys.stderr.flush()


def verbatim(text: str) -> None:
    """For output that another program reads, and that must be exact."""
    sys.stdout.flush()
    sys.stdout.buffer.write(os.fsencode(text + "\n"))
    sys.stdout.buffer.flush()


def as_json(value: object) -> None:
    import json

    verbatim(json.dumps(value, indent=2))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def aligned(rows: Iterable[Sequence[Cell]]) -> Iterator[list[Cell]]:
    """The rows, with each cell on one line and padded to its column. Empty columns take no room."""
    lines = [[(one_line(c), "") if isinstance(c, str) else (one_line(c[0]), c[1]) for c in row] for row in rows]
    # The last column is not padded, and measuring wide characters is slow.
    widths = [max(_width(text) for text, _ in column) for column in list(zip(*lines, strict=True))[:-1]]
    for line in lines:
        while line and not line[-1][0]:
            line.pop()
        cells = zip(line[:-1], widths, strict=False)
        yield [
            *((text + " " * (width - _width(text) + 2), colour) for (text, colour), width in cells if width),
            *line[-1:],
        ]


def table(heading: Sequence[str], rows: Iterable[Sequence[Cell]], *, indent: str = "") -> None:
    for cells in aligned([[(title, DIM) for title in heading], *rows] if heading else rows):
        write(indent, *cells)


def usage(verb: object) -> None:
    """The help of a verb that does without click: its docstring, laid out as click would."""
    import inspect
    import textwrap

    first, _, rest = (inspect.getdoc(verb) or "").partition("\n")
    write(f"{first}\n{textwrap.indent(rest, '  ')}")
