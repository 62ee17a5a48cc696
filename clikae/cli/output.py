"""Printing. All output goes through here, so that no text can act on the terminal."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TextIO

from clikae.model.plain_text import one_line, printable
from clikae.text import language
from clikae.text.errors import ClikaeError

BOLD = "1"
DIM = "2"
RED = "31"
GREEN = "32"
YELLOW = "33"
# Of a live session, or of a job.
STATE_COLOURS = {
    **dict.fromkeys(("waiting", "running"), YELLOW),
    **dict.fromkeys(("dry", "failed"), RED),
    **dict.fromkeys(("busy", "done"), GREEN),
    "cancelled": DIM,
}

Cell = str | tuple[str, str]  # text, or text and its colour

_status_is_shown = False
_result_is_printed = False


def _paint(text: str, colour: str, stream: TextIO) -> str:
    coloured = (
        colour
        and stream.isatty()
        and not os.environ.get("NO_COLOR")
        and os.environ.get("TERM") != "dumb"
    )
    return f"\x1b[{colour}m{text}\x1b[0m" if coloured else text


def write(*cells: Cell, stream: TextIO | None = None, end: str = "\n") -> None:
    stream = stream or sys.stdout
    parts = ((cell, "") if isinstance(cell, str) else cell for cell in cells)
    painted = (
        _paint(printable(_in_language_for(stream, text)), colour, stream) for text, colour in parts
    )
    stream.write("".join(painted) + end)


def _in_language_for(stream: TextIO, text: str) -> str:
    """A person at a terminal gets their own language, and a pipe gets English."""
    is_translated = language.current() != language.ENGLISH and stream.isatty()
    return language.translated(text) if is_translated else text


def prepare_streams() -> None:
    """Make the standard streams safe to use, even if they are closed or cannot encode
    everything.
    """
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115  (it lasts as long as the process)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            with suppress(OSError):  # a stream that is broken is reported when it is written to
                stream.reconfigure(errors="replace")
    note_result(False)


def err(*cells: Cell, end: str = "\n") -> None:
    """Write a line on stderr."""
    status("")
    try:
        write(*cells, stream=sys.stderr, end=end)
        sys.stderr.flush()
    except OSError:  # a remark that nobody hears is no reason to stop
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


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
    """Show a line on the terminal that the next one replaces."""
    global _status_is_shown
    # A terminal that has closed is no reason to stop.
    with suppress(OSError):
        if os.isatty(2) and (line or _status_is_shown):
            _status_is_shown = bool(line)
            width = os.get_terminal_size(2).columns or 80
            sys.stderr.write(
                f"\r\x1b[K{cut_to(one_line(_in_language_for(sys.stderr, line)), width - 1)}"
            )
            sys.stderr.flush()


def verbatim(text: str) -> None:
    """Print text exactly, for another program to read."""
    sys.stdout.flush()
    sys.stdout.buffer.write(os.fsencode(text + "\n"))
    sys.stdout.buffer.flush()


def as_json(value: object, *, indent: int | None = 2) -> None:
    """Print the command's result."""
    import json

    json_text(json.dumps(value, indent=indent))


def json_text(text: str) -> None:
    """Print a result that has been encoded already."""
    note_result()
    verbatim(text)


def flush() -> None:
    """For a command that prints as things happen, into what may be a pipe."""
    sys.stdout.flush()


def note_result(is_printed: bool = True) -> None:
    """Record that stdout has the command's JSON, so that no error object is added to it."""
    global _result_is_printed
    _result_is_printed = is_printed


def error_as_json(error: ClikaeError) -> None:
    """With --json, print the error object, unless the command has printed a result of its own."""
    if not _result_is_printed:
        with suppress(OSError):  # the same error is on stderr
            as_json({"error": {"code": error.code, "message": str(error)}})


def room() -> int:
    """How many columns a line on stdout may take. A pipe has no limit."""
    return (os.get_terminal_size(1).columns or 80) if sys.stdout.isatty() else sys.maxsize


def cut_to(text: str, width: int) -> str:
    text = text[: width + 1]
    while width_of(text) > width:
        text = f"{text[:-2]}…"
    return text


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def aligned(rows: Iterable[Sequence[Cell]]) -> Iterator[list[tuple[str, str]]]:
    """The rows, with each cell on one line and padded to its column. Empty columns take no room."""

    def prepared(cell: Cell) -> tuple[str, str]:
        text, colour = (cell, "") if isinstance(cell, str) else cell
        return one_line(_in_language_for(sys.stdout, text)), colour

    lines = [list(map(prepared, row)) for row in rows]
    # The last column is not padded, and measuring wide characters is slow.
    widths = [
        max(width_of(text) for text, _ in column) for column in list(zip(*lines, strict=True))[:-1]
    ]
    for line in lines:
        while line and not line[-1][0]:
            line.pop()
        cells = zip(line[:-1], widths, strict=False)
        yield [
            *(
                (text + " " * (width - width_of(text) + 2), colour)
                for (text, colour), width in cells
                if width
            ),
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
