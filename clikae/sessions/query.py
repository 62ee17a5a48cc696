"""What a search means: every term, in any letter case, with punctuation as plain text, and any
fields, such as `file:tax.py`.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clikae.model.plain_text import encodable
from clikae.text.errors import CodedError

MAX_TERMS = 100
FIELDS = ("file", "cmd", "branch", "project", "tank", "model")
_FIELD = rf"((?i:{'|'.join(FIELDS)})):(?!//)"  # `file://` starts a URL
_PART = rf'{_FIELD}(?:"([^"]+)"(?!\S)|(\S+))|"([^"]+)"(?!\S)|(\S+)'


class Query(NamedTuple):
    """The words and phrases to look for, and the fields that narrow the search."""

    terms: Sequence[str] = ()  # folded
    fields: Sequence[tuple[str, str]] = ()  # each one's name, and its value as it was typed

    @property
    def is_empty(self) -> bool:
        return not (self.terms or self.fields)

    @property
    def highlighted(self) -> list[str]:
        """What stands out in a snippet."""
        return [*self.terms, *map(fold, self.values_of("cmd") + self.values_of("file"))]

    def values_of(self, field: str) -> list[str]:
        return [value for name, value in self.fields if name == field]


def fold(text: str) -> str:
    """The text as a search compares it: in small letters, with each run of spaces as one."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
    text = text.casefold().replace("\n", " ")
    if "\t" in text or "\r" in text:
        text = text.replace("\t", " ").replace("\r", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return text


def folded_together(texts: Iterable[str]) -> bytes:
    """Several texts, folded. A mark between two of them keeps a phrase from spanning both."""
    return " \x1e ".join([fold(text).strip(" ") for text in texts]).encode("utf-8", "replace")


def parse(text: str) -> Query:
    """Words, phrases in double quotes, and `field:value`. A quote anywhere else is text."""
    terms = []
    fields = []
    for name, quoted, bare, phrase, word in re.findall(_PART, encodable(text)):
        if name:
            fields.append((name.lower(), quoted or bare))
        else:
            terms.append(fold(phrase or word))
    if len(terms) + len(fields) > MAX_TERMS:
        raise CodedError("too_many_search_words", max_terms=MAX_TERMS)
    return Query(terms, fields)


def as_typed(arguments: Iterable[str]) -> str:
    """A command's arguments as one query, with the quotes that the shell took off put back."""
    parts = []
    for argument in filter(None, map(str.strip, arguments)):
        field = re.match(rf"{_FIELD}(?=\S)", argument)
        if '"' in argument or len(argument.split()) == 1:
            parts.append(argument)
        elif field:
            parts.append(f'{field[0]}"{argument[field.end() :]}"')
        else:
            parts.append(f'"{argument}"')
    return " ".join(parts)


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
