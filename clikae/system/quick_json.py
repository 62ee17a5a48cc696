"""Parsing many JSON lines. This is apart from `jsonl`, since a launch cannot afford msgspec."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import msgspec

from clikae.model.json_access import MAX_DEPTH, Record
from clikae.system.jsonl import parse

T = TypeVar("T")
_REFUSALS = (ValueError, msgspec.MsgspecError, MemoryError)
_SHORT_BYTES = 1200  # too few to nest deeper than Python can follow


def decoder_of(shape: type[T]) -> Callable[[bytes], T | None]:
    """A function that decodes a line of that shape, and returns None for any other."""
    decode = msgspec.json.Decoder(shape).decode

    def decoded(line: bytes) -> T | None:
        if len(line) > _SHORT_BYTES and _may_be_too_deep(line):
            return None
        try:
            return decode(line)
        except _REFUSALS:
            return None

    return decoded


_decode_record = msgspec.json.Decoder(Record).decode


def parse_quickly(line: bytes) -> Record | None:
    """The same as `jsonl.parse`, in about half the time."""
    try:
        return parse(line) if _may_be_too_deep(line) else _decode_record(line)
    except _REFUSALS:
        # msgspec refuses a lone surrogate, which JavaScript leaves when it cuts an emoji.
        return parse(line)


def _may_be_too_deep(line: bytes) -> bool:
    return line.count(b"{") + line.count(b"[") > MAX_DEPTH
