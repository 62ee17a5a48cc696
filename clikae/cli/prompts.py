"""Questions on the terminal. Without one, nothing waits for an answer."""

from __future__ import annotations

import os
import select
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Literal

from clikae.cli import output
from clikae.model.consent import Consent, ConsentKind, Consents
from clikae.text.errors import CodedError, as_notice
from clikae.text.message import Message
from clikae.text.phrase import joined

LAPSED = "\n"  # no answer can be this
_GIVEN_BY_NAMING = ("other_vendor", "leave_boundary")


def can_ask() -> bool:
    return os.isatty(0) and os.isatty(2)


def ask_for_text(
    question: str, until: float | None = None, while_waiting: Callable[[], None] | None = None
) -> str | None:
    """The answer as it was typed, without the space around it.

    None at the end of input, and LAPSED if the wall clock reaches `until`. `while_waiting` is
    called twice a second.
    """
    drop_pending_input()
    output.err((question, output.BOLD), " ", end="")
    while (until or while_waiting) and not select.select([0], [], [], 0.5)[0]:
        if until and time.time() >= until:
            output.err()
            return LAPSED
        if while_waiting:
            while_waiting()
    line = sys.stdin.readline()
    if not line:
        output.err()
    return line.strip() if line else None


def ask(
    question: str, until: float | None = None, while_waiting: Callable[[], None] | None = None
) -> str | None:
    """Like `ask_for_text`, in lower case."""
    answer = ask_for_text(question, until, while_waiting)
    return answer and answer.lower()


def confirm(question: str, *, default: bool = False) -> bool:
    """`default` is the answer that Enter gives. Without a terminal, it is always no."""
    if not can_ask():
        return False
    answer = ask(joined(" ", (question, "[Y/n]" if default else "[y/N]")))
    return answer in ("y", "yes") or (default and answer == "")


def goes_ahead(question: str, flag: str = "--force", *, as_json: bool = False) -> bool:
    """Ask whether to go on, for a command that has a flag to skip the question.

    With --json, a no is an error.
    """
    if confirm(question):
        return True
    advice = "" if can_ask() else Message("add_flag", flag=flag)
    if as_json:
        raise CodedError("not_confirmed", next_step=advice)
    output.warn(as_notice(CodedError("not_confirmed", next_step=advice)))
    return False


def pick(question: str, choices: Sequence[str]) -> int | None:
    for number, choice in enumerate(choices, 1):
        output.err((f"  {number}  ", output.BOLD), choice)
    numbers = [str(number) for number in range(1, len(choices) + 1)]
    while answer := ask(Message("ask_number", question=question, count=len(choices))):
        if answer in numbers:
            return numbers.index(answer)
    return None


def enter_within(seconds: float) -> bool:
    if not can_ask():
        time.sleep(seconds)
        return False
    return bool(select.select([0], [], [], seconds)[0] and sys.stdin.readline())


def accepts_terms(*, pause: bool) -> bool:
    from clikae.relay import tos_notice

    output.warn(tos_notice.notice())
    if not (pause and can_ask()):
        return True
    return ask(Message("ask_terms")) in ("", "y", "yes")


def consents(given: Iterable[ConsentKind] = (), *, pause: bool = True) -> Consents:
    """Consents that are asked for on the terminal.

    `pause` lets the user stop at the terms notice.
    """

    def ask_for(consent: Consent) -> bool:
        if consent.kind == "terms":
            return accepts_terms(pause=pause)
        return confirm(Message("ask_go_ahead", reason=consent.reason))

    return Consents(given, ask_for)


def consents_by_naming(
    needed: Iterable[Consent],
    *,
    pause: bool = True,
    at_a_binding: Literal["warn", "ask", "agreed"] = "warn",
) -> Consents:
    """On the command line, naming a tank is the consent to go there. The terms are still shown.

    Across a binding, "ask" asks if there is a terminal, and otherwise warns.
    """
    given = []
    for consent in needed:
        if consent.crosses_binding and at_a_binding == "ask" and can_ask():
            continue
        if consent.crosses_binding and at_a_binding != "agreed":
            output.warn(f"{consent.reason}.")
        if consent.kind in _GIVEN_BY_NAMING:
            given.append(consent.kind)
    return consents(given, pause=pause)


def consents_to_share(needed: Sequence[Consent], *, yes: bool) -> Consents:
    """`yes` is the flag that answers every question."""
    if yes:
        return consents(["other_account", "leave_boundary"])
    return consents_by_naming(needed, at_a_binding="ask")


def drop_pending_input() -> None:
    """Forget keys typed ahead, so that a second Enter cannot answer the next question."""
    import termios

    with suppress(termios.error):
        termios.tcflush(0, termios.TCIFLUSH)
