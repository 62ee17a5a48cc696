"""Finding the step of a session that a search matched."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from clikae.model import actions
from clikae.model.plain_text import one_line
from clikae.model.session import MatchedIn
from clikae.sessions import steps
from clikae.sessions.query import fold, spans
from clikae.sessions.steps import PackedSteps

_SNIPPET_BEFORE = 30
_SNIPPET_AFTER = 110


class Hit(NamedTuple):
    """Where a session matched a search."""

    snippet: str
    step: int | None = None  # a title and mail have no number
    matched_in: MatchedIn = "text"


def in_text(packed: PackedSteps, terms: Sequence[str]) -> Hit | None:
    """The first prompt or reply that has the most of the terms."""
    numbered = zip(packed.numbered("prm"), steps.parts_of(packed.said), strict=False)
    return _best((Hit(text[1:], number) for number, text in numbered), terms)


def in_actions(packed: PackedSteps, cwd: str | None, terms: Sequence[str]) -> Hit | None:
    """The first command or file that has the most of the terms."""
    return _best((hit for hit, _ in _actions(packed, cwd)), terms)


def of_command(packed: PackedSteps, cwd: str | None, part: str) -> Hit | None:
    """The first command that holds that folded text."""
    commands = (hit for hit, _ in _actions(packed, cwd) if hit.matched_in == "command")
    return _best(commands, [part])


def of_file(packed: PackedSteps, cwd: str | None, patterns: Sequence[str]) -> Hit | None:
    """The first file that one of `filters.file_patterns` finds."""
    for hit, path in _actions(packed, cwd):
        if hit.matched_in == "file":
            line = f"\n{fold(actions.full_path(path, cwd))}/"
            if any(pattern in line for pattern in patterns):
                return hit._replace(snippet=one_line(hit.snippet))
    return None


def _actions(packed: PackedSteps, cwd: str | None) -> Iterator[tuple[Hit, str]]:
    """Each command and file: as it is shown, and as it was recorded."""
    for number, call in zip(packed.numbered("t"), steps.parts_of(packed.done), strict=False):
        for kind, text in actions.unpacked(call):
            if kind == actions.COMMAND:
                yield Hit(text, number, "command"), text
            else:
                yield Hit(actions.short_path(text, cwd), number, "file"), text


def _best(candidates: Iterable[Hit], terms: Sequence[str]) -> Hit | None:
    best = None
    most = 0
    for candidate in candidates:
        folded = fold(candidate.snippet)
        found = sum(term in folded for term in terms)
        if found > most:
            best = candidate
            most = found
            if most == len(terms):
                break
    return best and best._replace(snippet=_around(best.snippet, terms))


def _around(text: str, terms: Sequence[str]) -> str:
    """The part of a text that is around the first term in it."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    start, end = (spans(text, terms, first_only=True) or [(0, 0)])[0]
    left = max(0, start - _SNIPPET_BEFORE)
    right = end + _SNIPPET_AFTER
    if left and (space := text.find(" ", left, start)) >= 0:
        left = space + 1
    return (
        ("…" if left > 0 else "")
        + " ".join(one_line(text[left:right]).split())
        + ("…" if right < len(text) else "")
    )
