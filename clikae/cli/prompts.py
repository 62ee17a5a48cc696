"""Questions on the terminal. Without one, nothing waits for an answer."""

from __future__ import annotations

import os
import select
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from clikae.cli import output
from clikae.relay.tos_notice import NOTICE

LAPSED = "\n"  # no answer can be this


def can_ask() -> bool:
    return os.isatty(0) and os.isatty(2)


def ask(question: str, until: float | None = None) -> str | None:
    """The answer in lower case. None at the end of input, and LAPSED if the wall clock reaches `until`."""
    drop_pending_input()
    output.err((question, output.BOLD), " ", end="")
    while until and not select.select([0], [], [], 1)[0]:
        if time.time() >= until:
            output.err()
            return LAPSED
    line = sys.stdin.readline()
    if not line:
        output.err()
    return line.strip().lower() if line else None


def confirm(question: str) -> bool:
    return can_ask() and ask(f"{question} [y/N]") in ("y", "yes")


def goes_ahead(question: str, flag: str = "--force") -> bool:
    """For a command that has a flag to do without the question."""
    if not (agreed := confirm(question)):
        output.warn("Nothing was changed." + ("" if can_ask() else f" With no terminal to ask on, add {flag}."))
    return agreed


def pick(question: str, choices: Sequence[str]) -> int | None:
    for number, choice in enumerate(choices, 1):
        output.err((f"  {number}  ", output.BOLD), choice)
    numbers = [str(number) for number in range(1, len(choices) + 1)]
    while answer := ask(f"{question} [1-{len(choices)}, Enter cancels]"):
        if answer in numbers:
            return numbers.index(answer)
    return None


def enter_within(seconds: float) -> bool:
    if not can_ask():
        time.sleep(seconds)
        return False
    return bool(select.select([0], [], [], seconds)[0] and sys.stdin.readline())


def accepts_terms(*, pause: bool) -> bool:
    output.warn(NOTICE)
    return not (pause and can_ask()) or ask("Press Enter to go on, or Ctrl-C to stop.") in ("", "y", "yes")


def drop_pending_input() -> None:
    """Forget keys typed ahead, so that a second Enter cannot answer the next question."""
    import termios

    with suppress(termios.error):
        termios.tcflush(0, termios.TCIFLUSH)
