"""The responses that one reading of a file found, on their way to the usage history."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from hashlib import blake2b
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from clikae.model.plain_text import one_line
from clikae.model.usage import Response
from clikae.system.sealed import seal, unseal

_MAX_NAME_LENGTH = 100


class Kind(NamedTuple):
    """What many of a file's responses have in common."""

    model: str
    variant: str
    organisation: str | None
    is_copy: bool


# The time in milliseconds, 63 bits of a hash of the id, the requests, and then each kind of token.
Figures = tuple[int, int, int, int, int, int, int, int]
_FIGURES = struct.Struct("8q")


class Batch(NamedTuple):
    """Some of one session's responses, as they were found in one tank."""

    tank: str
    session: str
    parent: str | None
    cwd: str | None
    responses: dict[Kind, list[Figures]]


def packed(responses: Iterable[Response]) -> bytes:
    """The responses of a batch as bytes, to wait in the cache."""
    groups = groupby(responses, attrgetter(*Kind._fields))
    return seal([(kind, _figures_of(group)) for kind, group in groups])


def unpacked(data: bytes) -> dict[Kind, list[Figures]]:
    found: dict[Kind, list[Figures]] = {}
    for (model, variant, *rest), figures in unseal(data):
        if figures:
            kind = Kind(one_line(model[:_MAX_NAME_LENGTH]), one_line(variant), *rest)
            found.setdefault(kind, []).extend(_FIGURES.iter_unpack(figures))
    return found


def _figures_of(responses: Iterable[Response]) -> bytes:
    rows = []
    empty_hash = blake2b(digest_size=8)
    for one in responses:
        if one.input or one.tokens:  # a fork may copy a record with its figures zeroed
            # Hashing from a copy of one state is twice as quick as making a new one.
            digest = empty_hash.copy()
            digest.update(one.id.encode("utf-8", "replace"))
            row = _FIGURES.pack(
                round(one.at * 1000),
                int.from_bytes(digest.digest()) >> 1,
                one.requests,
                one.input,
                one.output,
                one.cache_read,
                one.cache_write,
                one.cache_write_1h,
            )
            rows.append(row)
    return b"".join(rows)
