"""Reading and writing the words of a shell command, for bash and zsh, or for fish.

Nothing is run or expanded. In a word's value, an expansion such as `$HOME` stands between two
`MARK`s.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from clikae.system.shell_quoting import literal
from clikae.text.message import Message

MARK = "\0"  # no shell word can hold one

_BRACKETS = r"\((?:[^()]|\([^()]*\))*\)"
# zsh and fish take a subscript without braces, and zsh a modifier.
_NAME = r"\w+(?:\[[\w@*,.-]+\])?(?::[aAehrt]\b)*"
_EXPANSION = rf"\$(?:{_NAME}|[@*#?!$]|\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}|{_BRACKETS})"
_GAP = re.compile(r"(?:[ \t\r]|\\\r?\n)*(?:#.*)?")
_OPERATOR = re.compile(r"[\n;()]|[&|<>]+")


class _Syntax(NamedTuple):
    piece: re.Pattern[str]  # one part of a word
    in_double_quotes: re.Pattern[str]


def _syntax(single: str, expansion: str, escapable: str, unquoted: str) -> _Syntax:
    return _Syntax(
        re.compile(
            rf"""(?P<marked>\0[^\0]*\0)|(?P<expansion>{expansion}|{unquoted})|\\(?P<escaped>\r?\n|.)"""
            rf"""|'(?P<single>{single})'|"(?P<double>(?:\0[^\0]*\0|{expansion}|[^"\\\0]|\\.)*+)"|[^\s'"\\;&|<>()]""",
            re.DOTALL,
        ),
        re.compile(
            rf"(?P<marked>\0[^\0]*\0)|(?P<expansion>{expansion})|\\(?P<escaped>\r?\n|[{escapable}])"
        ),
    )


_POSIX = _syntax(r"[^']*", rf"{_EXPANSION}|`[^`]*`", r'\\"$`', r"(?!)")
_FISH = _syntax(r"(?:[^'\\]|\\.)*+", _EXPANSION, r'\\"$', rf"\{{\$\w+\}}|{_BRACKETS}")


class Word(NamedTuple):
    """One word of a shell command, and where it stands in the text."""

    value: str
    start: int
    end: int
    is_operator: bool = False  # as a line's end is


def words(text: str, fish: bool) -> Iterator[Word]:
    """Raises ValueError on reaching a quote that is never closed."""
    syntax = _FISH if fish else _POSIX
    at = 0
    while (start := _end_of_gap(text, at)) < len(text):
        value = ""
        at = start
        while piece := syntax.piece.match(text, at):
            value = value + _value(piece, syntax)
            at = piece.end()
        if at > start:
            yield Word(value, start, at)
        elif operator := _OPERATOR.match(text, at):
            at = operator.end()
            yield Word(operator[0], start, at, is_operator=True)
        else:
            raise ValueError(Message("quote_never_closed"))


def _end_of_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _value(piece: re.Match[str], syntax: _Syntax) -> str:
    match piece.lastgroup:
        case "expansion":
            return MARK + piece[0].replace(MARK, "") + MARK
        case "escaped":
            return "" if piece[0].endswith("\n") else piece["escaped"]
        case "single":
            return (
                re.sub(r"\\([\\'])", r"\1", piece["single"]) if syntax is _FISH else piece["single"]
            )
        case "double":
            return syntax.in_double_quotes.sub(lambda inner: _value(inner, syntax), piece["double"])
    return piece[0]


def quote(value: str, fish: bool) -> str:
    """A word with that value, in single quotes. Its expansions still expand."""

    shell = "fish" if fish else "sh"

    def expansion(text: str) -> str:
        return text if text[0] in "({" else f'"{text}"'

    parts = enumerate(value.split(MARK))
    return (
        "".join(expansion(part) if odd % 2 else literal(shell, part) for odd, part in parts if part)
        or "''"
    )


def double_quote(text: str, fish: bool) -> str:
    """For a word that will itself stand in single quotes."""
    if "!" in text and not fish:  # history expansion reaches inside double quotes
        return shlex.quote(text)
    return '"' + re.sub(r'([\\"$])' if fish else r'([\\"$`])', r"\\\1", text) + '"'
