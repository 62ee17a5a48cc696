"""A session's steps, as the index keeps them.

What was said and what was done are kept apart, since most readers want only one of them. A string
with a letter for each step has their order.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from clikae.model import actions
from clikae.model.plain_text import encodable

if TYPE_CHECKING:
    from clikae.model.conversation import MessageKind

SEPARATOR = "\x1e"
MAX_MESSAGE_LENGTH = 1_000_000
_KINDS: dict[str, MessageKind] = {
    "p": "prompt",
    "r": "reply",
    "m": "mail",
    "t": "tool",
    "s": "summary",
}


class PackedSteps(NamedTuple):
    """The steps of one session, and its mail."""

    kinds: str = ""
    said: str = ""  # the prompts, replies and mail, each after the letter of its kind
    done: str = ""  # the actions of each tool call

    def messages(self) -> list[tuple[MessageKind, str]]:
        """The prompts, replies and mail."""
        parts = self.said.split(SEPARATOR)
        return [(_KINDS.get(part[:1], "reply"), part[1:]) for part in parts if part]

    def unpacked(self) -> list[tuple[MessageKind, str]]:
        """All of them, in order. A summary has no text."""
        said = iter(self.messages())
        done = iter(self.done.split(SEPARATOR))
        steps: list[tuple[MessageKind, str]] = []
        for letter in self.kinds:
            if letter in "ts":
                steps.append((_KINDS[letter], next(done, "") if letter == "t" else ""))
            else:
                steps.append(next(said, ("reply", "")))
        return steps

    def last(self) -> tuple[str, str]:
        """The last step's kind and its text, which for a tool call is its first command or file."""
        kind = _KINDS.get(self.kinds[-1:], "")
        if kind == "tool":
            done = actions.unpacked(self.done.rpartition(SEPARATOR)[2])
            return kind, done[0][1] if done else ""
        return kind, self.said.rpartition(SEPARATOR)[2][1:]

    def numbered(self, letters: str) -> Iterator[int | None]:
        """The number in `show` of each step of these kinds. Mail has none."""
        number = 0
        for letter in self.kinds:
            number += letter != "m"
            if letter in letters:
                yield None if letter == "m" else number


def parts_of(text: str) -> Iterator[str]:
    """Each part of `said` or `done`. A search seldom needs more than the first few."""
    start = 0
    while (end := text.find(SEPARATOR, start)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]


def packed(steps: Sequence[tuple[MessageKind, str]]) -> PackedSteps:
    said = [
        kind[0] + text[:MAX_MESSAGE_LENGTH].replace(SEPARATOR, " ")
        for kind, text in steps
        if kind not in ("tool", "summary")
    ]
    done = [text.replace(SEPARATOR, " ") for kind, text in steps if kind == "tool"]
    kinds = "".join([kind[0] for kind, _ in steps])
    return PackedSteps(kinds, encodable(SEPARATOR.join(said)), encodable(SEPARATOR.join(done)))


def texts_said(steps: Sequence[tuple[MessageKind, str]]) -> list[str]:
    return [text[:MAX_MESSAGE_LENGTH] for kind, text in steps if kind not in ("tool", "summary")]


def of_file(index: sqlite3.Connection, path: str) -> PackedSteps:
    query = "SELECT kinds, said, done FROM files JOIN digests USING (key) WHERE path = ?"
    return PackedSteps(*index.execute(query, [os.fsencode(path)]).fetchone() or ())


def begins(said: str, start: str) -> bool:
    """Whether one session's `said` begins with all of another's."""
    return said.startswith(start) and said[len(start) : len(start) + 1] in ("", SEPARATOR)
