"""Typing into kimi's interface, which no client can attach to.

In a dialog, any text followed by Enter approves. So nothing is typed unless kimi's records show no
open request, and its screen shows an empty box for a prompt.
"""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol

from clikae.adapters import driver_support
from clikae.adapters.kimi import open_sessions
from clikae.adapters.kimi.layout import trust_file
from clikae.model.agent import Decision
from clikae.model.json_access import Record, records_at
from clikae.model.plain_text import printable
from clikae.system import files, processes

if TYPE_CHECKING:
    from clikae.adapters.abilities.interface import Interface

ESCAPE = "\x1b"
_KEY_SECONDS = 0.15  # for kimi to draw what a key has done
_COLOUR = re.compile(r"\x1b\[[0-9;:]*m")
_BOTTOM_LINES = 8  # the box, and the status lines below it

Showing = Literal["empty_box", "draft", "dialog", "nothing"]


class Screen(Protocol):
    """The pane in which kimi runs."""

    def paste(self, text: str, *, bracketed: bool) -> None: ...

    def cursor_and_lines(self) -> tuple[int, list[str]]: ...


def showing(screen: Screen) -> Showing:
    """What is at the bottom of the screen. A dialog takes the place of the box."""
    lines = _lines(screen)
    bottom = "\n".join(lines[-_BOTTOM_LINES:])
    # The box is drawn before it takes a prompt. The status line below it comes once it does.
    if re.search(r"(?m)^│ > +│\n╰─+╯\n", bottom):
        return "empty_box"
    if re.search(r"(?m)^╰─+╯\n", bottom):
        return "draft"
    return "dialog" if re.search(r"(?m)^─{20,}$", bottom) else "nothing"


def submit(screen: Screen, text: str, *, is_command: bool = False) -> bool:
    """Send a prompt. False if the box was not empty and in sight."""
    if showing(screen) != "empty_box":
        return False
    text = printable(text).strip()  # an escape could end the paste, and make keys of the rest
    if text.startswith(("/", "!")) and not is_command:
        text = "\\" + text
    # The space keeps Enter from completing a last @name, or from being a line break after a
    # backslash.
    screen.paste(text + " ", bracketed=True)
    time.sleep(_KEY_SECONDS)
    if showing(screen) == "dialog":
        return False
    screen.paste("\r", bracketed=False)
    return True


def offer_prompt(interface: Interface, prompt: str) -> bool:
    """Paste a launch's first prompt. Returns whether that is over with, one way or the other."""
    if interface.screen is None:
        return True
    if not files.exists(trust_file(interface.tank, str(files.real(interface.cwd)))):
        return False
    for session in open_sessions.open_sessions(interface.tank):
        if interface.pid in processes.lineage(session.pid):
            has_begun = session.activity in ("busy", "waiting") or (
                session.since is not None and session.since > interface.started + 1
            )
            return has_begun or submit(interface.screen, prompt)
    return False


def answer_approval(screen: Screen, decision: Decision) -> None:
    with_feedback = re.findall(r"(\d)\. (?:Reject with feedback|Revise)", "\n".join(_lines(screen)))
    if decision.allowed:
        _press(screen, "1")
    elif with_feedback:
        _press(screen, with_feedback[-1])
        _enter(screen, decision.message)
    else:
        _press(screen, ESCAPE)


def answer_questions(screen: Screen, questions: Sequence[Record], decision: Decision) -> None:
    if not decision.allowed:
        _press(screen, ESCAPE)
        return
    for question, answer in driver_support.paired(questions, decision):
        labels = [option.get("label") for option in records_at(question, "options")]
        takes_several = question.get("multiSelect")
        chosen = [word.strip() for word in answer.split(",")] if takes_several else [answer]
        if all(label in labels for label in chosen):
            _press(screen, *(str(labels.index(label) + 1) for label in chosen))
        else:
            _press(screen, str(len(labels) + 1))  # "Other"
            _enter(screen, answer)
        if takes_several:
            _press(screen, "\t")
    if any("[1] Submit" in line for line in _lines(screen)[-_BOTTOM_LINES:]):
        _press(screen, "1")


def _lines(screen: Screen) -> list[str]:
    _, coloured = screen.cursor_and_lines()
    lines = (_COLOUR.sub("", line).strip() for line in coloured)
    return [line for line in lines if line]


def _press(screen: Screen, *keys: str) -> None:
    for key in keys:
        screen.paste(key, bracketed=False)
        time.sleep(_KEY_SECONDS)


def _enter(screen: Screen, text: str) -> None:
    screen.paste(" ".join(printable(text).split()), bracketed=True)
    _press(screen, "\r")
