"""The parts of an instructions file that clikae manages."""

from __future__ import annotations

import re
from pathlib import Path

from clikae.text.errors import CodedError, UnreadableError
from clikae.text.message import Message

ANY = r"\S+"


def _pattern(label: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?s)(\r?\n)?<!-- >>> clikae ({label}) >>> -->.*?<!-- <<< clikae \2 <<< -->[ \t]*(\r?\n)?"
    )


def labels(text: str) -> list[str]:
    return [found[2] for found in _pattern(ANY).finditer(text)]


def body(text: str, label: str) -> str | None:
    found = _pattern(re.escape(label)).search(text)
    return found and found[0].strip().partition("\n")[2].rpartition("<!-- <<<")[0].strip()


def without(path: Path, text: str, label: str) -> str:
    """`label` is a pattern."""
    if "\0" in text:
        raise UnreadableError(path, Message("not_utf8"))
    if len(re.findall(r"<!-- >>> clikae \S+ >>> -->", text)) != len(labels(text)):
        raise CodedError("block_never_closed", path=path)
    # The newline before a block normally makes the blank line above it, and goes with the block. If
    # the user has deleted that blank line, the newline ends their own text, so it is kept.
    return _pattern(label).sub(
        lambda found: "" if text[: found.start()][-1:] in ("\n", "") else found[1] or "", text
    )


def with_block(path: Path, text: str, label: str, body: str) -> str:
    block = f"<!-- >>> clikae {label} >>> -->\n{body.strip()}\n<!-- <<< clikae {label} <<< -->\n"
    if block in text:
        return text
    text = without(path, text, re.escape(label))
    return text + ("" if not text else "\n" if text.endswith("\n") else "\n\n") + block
