"""Reading and editing JSON that has comments and trailing commas, keeping the comments."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?(?:\*/|\Z))", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])", re.DOTALL)
_SEPARATORS = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    """Where one key and its value stand in the text."""

    key: str
    start: int
    value_start: int
    end: int


def _blanked(text: str, unwanted: re.Pattern[str]) -> str:
    """The text with spaces for each match outside a string. All else keeps its position."""
    return unwanted.sub(lambda found: re.sub(r"\S", " ", found[1]) if found[1] else found[0], text)


def as_json(text: str) -> str:
    """The same document as plain JSON, of the same length and with the same lines."""
    return _blanked(_blanked(text, _COMMENT), _TRAILING_COMMA)


def updated(text: str, wanted: dict[str, Any]) -> str:
    """The text of an object, changed in as few places as possible so that it holds `wanted`."""
    while (changed := _first_change(text, as_json(text).index("{"), wanted)) is not None:
        text = changed
    return text


def _first_change(text: str, opening: int, wanted: dict[str, Any]) -> str | None:
    """The text after one change to the object that opens at that position.

    None if it needs no more.
    """
    plain = as_json(text)
    members = {member.key: member for member in _members(plain, opening)}
    for key, member in members.items():
        present = _decode(plain, member.value_start)[0]
        if key not in wanted:
            return _without(text, member)
        # Compared as JSON text, because NaN != NaN would look like a change every time.
        if json.dumps(present, sort_keys=True) != json.dumps(wanted[key], sort_keys=True):
            if isinstance(present, dict) and isinstance(wanted[key], dict):
                return _first_change(text, member.value_start, wanted[key])
            return (
                text[: member.value_start]
                + json.dumps(wanted[key], ensure_ascii=False)
                + text[member.end :]
            )
    for key in wanted:
        if key not in members:
            return _with(text, opening, key, wanted[key], is_alone=not members)
    return None


def _members(plain: str, opening: int) -> Iterator[_Member]:
    start = _after_separators(plain, opening + 1)
    while plain[start] != "}":
        key, key_end = _decode(plain, start)
        value_start = _after_separators(plain, key_end)
        end = _decode(plain, value_start)[1]
        yield _Member(key, start, value_start, end)
        start = _after_separators(plain, end)


def _after_separators(plain: str, position: int) -> int:
    found = _SEPARATORS.match(plain, position)
    return found.end() if found else position


def _with(text: str, opening: int, key: str, value: Any, *, is_alone: bool) -> str:
    """A new member goes first, where no comma has to be found among the comments."""
    line = text[text.rfind("\n", 0, opening) + 1 : opening]
    indent = "\n" + line[: len(line) - len(line.lstrip())] + "  "
    member = f"{json.dumps(key)}: {json.dumps(value, indent=2, ensure_ascii=False)}".replace(
        "\n", indent
    )
    return text[: opening + 1] + indent + member + ("" if is_alone else ",") + text[opening + 1 :]


def _without(text: str, member: _Member) -> str:
    """If it was the last member, the one before keeps its comma, which this format allows."""
    before = text[: member.start]
    after = text[member.end :]
    rest = _blanked(after, _COMMENT)
    if rest.lstrip().startswith(","):
        comma = rest.index(",")
        after = after[:comma] + after[comma + 1 :]
    # Its line goes too, unless something else is on it.
    if before.rstrip(" \t").endswith("\n") and after.lstrip(" \t").startswith("\n"):
        before = before.rstrip(" \t")[:-1]
    return before + after
