"""Keeping a paste in one piece.

Textual would turn what follows an escape character in it into key presses.
"""

from __future__ import annotations

from collections.abc import Iterable

from textual._xterm_parser import BRACKETED_PASTE_END as END
from textual._xterm_parser import BRACKETED_PASTE_START as START
from textual._xterm_parser import XTermParser
from textual.drivers import linux_driver
from textual.message import Message

from clikae.model.plain_text import printable


class WholePastes(XTermParser):
    """Holds a paste back until it has ended, and passes it on without its control characters."""

    _pasted: list[str] | None = None
    _recent = ""  # the tail of the last read, since a marker can be split between two reads

    def feed(self, data: str) -> Iterable[Message]:
        if not data:
            yield from super().feed(data)
        while data:
            marker = START if self._pasted is None else END
            window = self._recent + data
            found = window.find(marker)
            piece_length = len(data) if found < 0 else found + len(marker) - len(self._recent)
            piece = data[:piece_length]
            data = data[piece_length:]
            self._recent = window[1 - len(marker) :] if found < 0 else ""
            if self._pasted is None:
                yield from super().feed(piece)
                self._pasted = None if found < 0 else []
            else:
                self._pasted.append(piece)
                if found >= 0:
                    text = "".join(self._pasted).removesuffix(END)
                    self._pasted = None
                    yield from super().feed(printable(text) + END)


def install() -> None:
    # The driver has no other way to be given a parser. Patching it is safe only because
    # Textual's version is pinned.
    linux_driver.XTermParser = WholePastes  # type: ignore[attr-defined]
