"""Blocks for the pager that are not a session's steps: mail, a screen, a job's output, a diff."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import ClassVar, Literal

from rich.text import Text

from clikae.board.reading.painter import Painter, labelled
from clikae.model import formatting
from clikae.model.json_access import Record, instant_at
from clikae.store.agent_records import USER
from clikae.text.language import translated
from clikae.text.phrase import Phrase


class MailBlocks:
    """A conversation by mail, as `mail log` gives it. Each message is a block."""

    def __init__(self, messages: Sequence[Record]) -> None:
        self._messages = messages

    def __len__(self) -> int:
        return len(self._messages)

    def draw(self, position: int, painter: Painter, *, is_unfolded: bool) -> list[Text]:
        message = self._messages[position]
        is_own = message["from"] == USER
        when = formatting.clock(instant_at(message, "sent_at") or 0, time.time())
        waiting = sorted(set(message["deliveries"].values()) & {"unread", "held", "refused"})
        you = translated(Phrase("you"))
        heading = painter.one_line(
            (you if is_own else message["from"], "key" if is_own else "heading"),
            (f" → {you if message['to'] == USER else message['to']}  {when}", "muted"),
            ("".join(f"  {state}" for state in waiting), "caution"),
            width=painter.width,
        )
        body = labelled(Text("  "), painter.markdown(message["text"], painter.width - 2))
        return [*[Text()] * bool(position), heading, *body]


class ScreenBlocks:
    """The text on a session's screen, as one block."""

    def __init__(self, screen: str) -> None:
        self.screen = screen

    def __len__(self) -> int:
        return 1

    def draw(self, position: int, painter: Painter, *, is_unfolded: bool) -> list[Text]:
        lines = (line.rstrip() for line in self.screen.split("\n"))
        return [painter.one_line((line, ""), width=painter.width) for line in lines]


class OutputBlocks:
    """A job's output. Each line is a block, and its first character tells its kind."""

    _STYLES: ClassVar = {"› ": "key", "▸ ": "muted", "· ": "caution"}

    def __init__(self, text: str) -> None:
        self._lines = text.rstrip().split("\n")

    def __len__(self) -> int:
        return len(self._lines)

    def draw(self, position: int, painter: Painter, *, is_unfolded: bool) -> list[Text]:
        line = self._lines[position]
        return painter.text(line, painter.width, self._STYLES.get(line[:2], "")) or [Text()]


class DiffBlocks:
    """A diff, with a heading for each file. Each line is a block."""

    def __init__(self, patch: str) -> None:
        self._lines: list[tuple[str, Literal["heading", "hunk", "other"]]] = []
        is_in_a_file = is_in_a_hunk = False
        for line in patch.rstrip().split("\n"):
            if line.startswith("diff --git "):
                is_in_a_file, is_in_a_hunk = True, False
                self._lines.append((line.rpartition(" b/")[2] or line, "heading"))
            elif is_in_a_hunk or (is_in_a_file and line.startswith("@@")):
                is_in_a_hunk = True
                self._lines.append((line, "hunk"))
            elif not (is_in_a_file and line.startswith(("index ", "--- ", "+++ "))):
                self._lines.append((line, "other"))

    def __len__(self) -> int:
        return len(self._lines)

    def draw(self, position: int, painter: Painter, *, is_unfolded: bool) -> list[Text]:
        line, kind = self._lines[position]
        if kind == "heading":
            return [*[Text()] * bool(position), *painter.text(line, painter.width, "heading")]
        if kind == "hunk":
            return painter.diff([line], painter.width) or [Text()]
        return painter.text(line, painter.width) or [Text()]
