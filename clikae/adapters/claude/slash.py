"""Seeing a slash command through to its end.

Many open a panel or a dialog, which no hook reports or can answer.
"""

from __future__ import annotations

import re
import time

from clikae.adapters.abilities.driver import AgentHost
from clikae.adapters.claude import composer
from clikae.model.agent import TurnOutcome
from clikae.model.open_session import Activity
from clikae.model.plain_text import printable
from clikae.text.message import Message

_ENTER = "\r"
_ESCAPE = "\x1b"
_SETTLE_SECONDS = 1  # for claude to draw what a command or a key leads to
_TAKE_UP_SECONDS = 15
_MAX_KEYS = 6
_DIALOG_EDGE = "▔▔"
_CHOICE = r"(?m)^\s*❯ \d+\. "
# These only warn that the cache is lost by the very change that was asked for. Nothing else is ever
# confirmed.
_ASKS_IF_SURE = r"(?s)(?:Switch model|Change effort level)\?\n.*\bcached\b.*❯ 1\. Yes\b"


class SlashCommand:
    """A slash command that has just been sent. Whatever it opens is read, and then closed."""

    def __init__(self, host: AgentHost, text: str) -> None:
        self._host = host
        self._name = text.split()[0]
        self._sent_at = self._changed_at = time.monotonic()
        self._was_open = False
        self._keys = 0
        self._result: tuple[TurnOutcome, str] | None = None

    def poll(self, status: Activity) -> tuple[TurnOutcome, str] | None:
        """How the command ended, once claude is back at its prompt."""
        now = time.monotonic()
        if status == "busy":
            self._changed_at = now
        if now < self._changed_at + _SETTLE_SECONDS:
            return None
        cursor, lines = self._host.cursor_and_lines()
        where = composer.state(cursor, lines)
        if status == "idle" and where != "elsewhere":
            is_unsent = where == "draft" and self._name in printable(lines[cursor])
            if is_unsent and not self._was_open and now < self._sent_at + _TAKE_UP_SECONDS:
                return None
            return self._result or ("completed", "")
        self._changed_at = now
        if not self._was_open:
            self._was_open = True  # a panel may still be loading, so it is read on the next look
            return None
        if self._keys == _MAX_KEYS:
            return "failed", Message("panel_stays_open", name=self._name)
        self._press_key(_dialog_text(lines))
        return None

    def _press_key(self, dialog: str) -> None:
        self._keys += 1
        if self._keys == 1 and re.match(_ASKS_IF_SURE, dialog):
            self._host.paste(_ENTER, bracketed=False)
            return
        if self._result is None and re.search(_CHOICE, dialog):
            why = Message("command_asks_for_choice", name=self._name)
            self._result = "failed", f"{why}\n\n{dialog}"
        elif self._result is None:
            self._result = "completed", dialog
        self._host.paste(_ESCAPE, bracketed=False)


def _dialog_text(screen: list[str]) -> str:
    """What is below the dialog's top edge; or the whole screen, for a panel that has none."""
    lines = [printable(line).rstrip() for line in screen]
    edges = [row for row, line in enumerate(lines) if line.startswith(_DIALOG_EDGE)]
    return "\n".join(lines[edges[-1] + 1 if edges else 0 :]).strip()
