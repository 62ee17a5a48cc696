"""Questions on the terminal. Without one, nothing waits for an answer."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

from clikae.cli import output
from clikae.system.handover import drop_pending_input


def can_ask() -> bool:
    return os.isatty(0) and os.isatty(2)


def ask(question: str) -> str | None:
    """The answer in lower case, or None at the end of input."""
    drop_pending_input()
    output.aside((question, output.BOLD), " ", end="")
    line = sys.stdin.readline()
    if not line:
        output.aside()
    return line.strip().lower() if line else None


def confirm(question: str) -> bool:
    return can_ask() and ask(f"{question} [y/N]") in ("y", "yes")


def pick(question: str, choices: Sequence[str]) -> int | None:
    for number, choice in enumerate(choices, 1):
        output.aside((f"  {number}  ", output.BOLD), choice)
    numbers = [str(number) for number in range(1, len(choices) + 1)]
    while answer := ask(f"{question} [1-{len(choices)}, Enter cancels]"):
        if answer in numbers:
            return numbers.index(answer)
    return None
