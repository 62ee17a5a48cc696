"""What a search means: every term, in any letter case, with punctuation as plain text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence

from clikae.model.plain_text import encodable, one_line
from clikae.text.errors import CodedError

MAX_TERMS = 100
_SNIPPET_BEFORE = 30
_SNIPPET_AFTER = 110


def fold(text: str) -> str:
    text = (
        (text if text.isascii() else unicodedata.normalize("NFC", text))
        .casefold()
        .replace("\n", " ")
    )
    return (
        re.sub(r"[ \t\r]{2,}|[\t\r]", " ", text)
        if "  " in text or "\t" in text or "\r" in text
        else text
    )


def terms_of(query: str) -> list[str]:
    """Words, and phrases in double quotes. A quote anywhere else is text."""
    terms = [
        fold(phrase or word)
        for phrase, word in re.findall(r'"([^"]+)"(?!\S)|(\S+)', encodable(query))
    ]
    if len(terms) > MAX_TERMS:
        raise CodedError("too_many_search_words", max_terms=MAX_TERMS)
    return terms


def terms_of_arguments(words: Iterable[str]) -> list[str]:
    """The shell has taken the quotes off a phrase, and left it as one argument."""
    quoted = (word if '"' in word else f'"{word.strip()}"' for word in words if word.strip())
    return terms_of(" ".join(quoted))


def snippet(messages: Iterable[str], terms: Sequence[str]) -> str | None:
    """The text around a term, from the first message that has the most of them."""
    best = ""
    most = 0
    for message in messages:
        folded = fold(message)
        found = sum(term in folded for term in terms)
        if found > most:
            best = message
            most = found
            if most == len(terms):
                break
    if not most:
        return None
    best = " ".join(unicodedata.normalize("NFC", best).split())
    start, end = (spans(best, terms, first_only=True) or [(0, 0)])[0]
    left = max(0, start - _SNIPPET_BEFORE)
    right = end + _SNIPPET_AFTER
    if left and (space := best.find(" ", left, start)) >= 0:
        left = space + 1
    return (
        ("…" if left > 0 else "")
        + " ".join(one_line(best[left:right]).split())
        + ("…" if right < len(best) else "")
    )


def spans(text: str, terms: Sequence[str], *, first_only: bool = False) -> list[tuple[int, int]]:
    """Where the terms are in `text`, which is in NFC."""
    folded = text.casefold().replace("\n", " ")
    origin: Sequence[int] = range(len(text))
    if len(folded) != len(text):  # folding can lengthen a letter, as from ß to ss
        origin = [position for position, letter in enumerate(text) for _ in letter.casefold()]
    found = []
    for match in re.finditer("|".join(map(re.escape, terms)), folded) if terms else ():
        found.append((origin[match.start()], origin[match.end() - 1] + 1))
        if first_only:
            break
    return found
