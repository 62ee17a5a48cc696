"""Aliases, and the functions that are no more than an alias, as people write them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from clikae.system.shellwords import MARK, Word, quote, words
from clikae.text.message import Message

NAME = r"[\w.+@][\w.+@:-]*"

_MAX_LENGTH = 8000
_ALIAS = r"alias[ \t]"
_POSIX_FUNCTION = rf"(?:function[ \t]+({NAME})(?:[ \t]*\(\))?|({NAME})[ \t]*\([ \t]*\))\s*\{{"
_FISH_FUNCTION = rf"function[ \t]+({NAME})"
_HERE_DOCUMENT = re.compile(
    r"""(?<!<)<<-?[ \t]*["'\\]?([A-Za-z_]\w*)(?:.*\n){1,500}?\t*\1\r?$""", re.MULTILINE
)
_ALL_ARGUMENTS = {f"{MARK}{expansion}{MARK}" for expansion in ("$@", "${@}", "$*", "$argv")}


class Alias(NamedTuple):
    """An alias, or a function that does no more than one."""

    name: str
    command: str
    comment: str = ""  # with the space before it
    is_function: bool = False
    # Its lines as the user wrote them; empty for an alias that is new or has a new command.
    source: str = ""

    def text(self, fish: bool) -> str:
        return (
            self.source
            or f"alias {self.name}{' ' if fish else '='}{quote(self.command, fish)}{self.comment}\n"
        )

    def renamed(self, name: str) -> Alias:
        opening = re.match(r"""[ \t]*(?:(?:alias|function)[ \t]+["']?)?""", self.source)
        start = opening.end() if opening else 0
        return self._replace(
            name=name, source=self.source[:start] + self.source[start:].replace(self.name, name, 1)
        )


class Definition(NamedTuple):
    """An alias, and where it stands in its file."""

    alias: Alias
    start: int  # of its first line
    end: int  # of its last, with the line end


def definitions(text: str, fish: bool) -> Iterator[Definition]:
    """Those that have their lines to themselves. Anything more elaborate is passed over."""
    opening = (
        rf"(?m)(?:^|(?<=^\ufeff))[ \t]*(?:{_ALIAS}|{_FISH_FUNCTION if fish else _POSIX_FUNCTION})"
    )
    done = 0
    documents = [range(*found.span()) for found in _HERE_DOCUMENT.finditer(text)]
    for match in re.finditer(opening, text):
        if match.start() < done or any(match.start() in document for document in documents):
            continue
        rest = text[match.end() : match.end() + _MAX_LENGTH] + (
            "\n" if len(text) <= match.end() + _MAX_LENGTH else ""
        )
        try:
            name = next(filter(None, match.groups()), None)
            alias, length = _function(name, rest, fish) if name else _alias(rest, fish)
        except (ValueError, StopIteration):
            continue
        done = min(match.end() + length, len(text))
        source = text[match.start() : done].removesuffix("\n") + "\n"
        yield Definition(alias._replace(source=source), match.start(), done)


def _statements(text: str, fish: bool) -> Iterator[tuple[list[Word], Word]]:
    """Each simple command, and the operator that ends it."""
    statement: list[Word] = []
    for word in words(text, fish):
        if not word.is_operator:
            statement.append(word)
        elif word.value in ";\n":
            yield statement, word
            statement = []
        else:
            raise ValueError(Message("not_simple_command"))


def _rest_of_line(text: str, at: int) -> tuple[str, int]:
    """The comment after a definition, and where the line ends."""
    rest = re.compile(r"[ \t]*;?[ \t]*(#.*?)?\r?\n").match(text, at)
    if rest is None:
        raise ValueError(Message("more_on_the_line"))
    return f"  {rest[1]}" if rest[1] else "", rest.end()


def _alias(text: str, fish: bool) -> tuple[Alias, int]:
    (first, *others), _ = next(_statements(text, fish))
    name, equals, command = first.value.partition("=")
    if not re.fullmatch(NAME, name) or bool(equals) == bool(others) or (others and not fish):
        raise ValueError(Message("not_one_alias"))
    comment, end = _rest_of_line(text, [first, *others][-1].end)
    if "$'" in text[: [first, *others][-1].end]:
        raise ValueError(Message("escapes_not_kept"))
    return Alias(name, command or " ".join(word.value for word in others), comment), end


def _function(name: str, text: str, fish: bool) -> tuple[Alias, int]:
    """Variables may be exported, and then one command gets all the arguments."""
    statements = _statements(text, fish)
    if fish:
        next(statements)  # its options
    assignments: list[str] = []
    for statement, _ in statements:
        if statement and (exported := _exports(text, statement)):
            assignments += exported
        elif statement:
            break
    else:
        raise ValueError(Message("no_command"))
    # zsh needs no ';' before it.
    closing = [statement.pop()] if statement[-1].value == "}" and not fish else []
    closing = closing or next(statement for statement, _ in statements if statement)
    *command, arguments = statement
    if [word.value for word in closing] != [
        "end" if fish else "}"
    ] or arguments.value not in _ALL_ARGUMENTS:
        raise ValueError(Message("more_than_alias"))
    line = " ".join([*assignments, *(text[word.start : word.end] for word in command)])
    # An alias has no arguments of its own, and cannot read a variable that it sets.
    set_here = "".join(f"|{assignment.partition('=')[0]}" for assignment in assignments)
    if not command or re.search(rf"\$\{{?(?:[\d@*#]|(?:argv{set_here})\b)", line):
        raise ValueError(Message("more_than_alias"))
    _, end = _rest_of_line(text, closing[0].end)
    return Alias(name, line, is_function=True), end


def _exports(text: str, statement: list[Word]) -> list[str]:
    spelt = [text[word.start : word.end] for word in statement]
    options = [word for word in spelt if word.startswith("-")]
    verb, *operands = [word for word in spelt if word not in options] or [""]
    if verb != "export" and not any(
        re.fullmatch(r"-\w*x\w*|--export", option) for option in options
    ):
        return []
    if verb == "set" and len(operands) == 2:
        return ["=".join(operands)]
    plain = verb in ("export", "local", "declare", "typeset") and all(
        re.match(r"\w+=", operand) for operand in operands
    )
    return operands if plain else []
