"""Blocks for the pager that are not a session's steps: mail, and the text of a screen."""

from __future__ import annotations

import time
from collections.abc import Sequence

from rich.text import Text

from clikae.board.reading.painter import Painter, labelled
from clikae.model import formatting
from clikae.model.json_access import Record, instant_at
from clikae.store.agent_records import USER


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
        heading = painter.one_line(
            ("you" if is_own else message["from"], "key" if is_own else "heading"),
            (f" → {'you' if message['to'] == USER else message['to']}  {when}", "muted"),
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
