"""opencode's ids: a prefix, twelve hex digits that put them in order, and fourteen more letters."""

from __future__ import annotations

import hashlib
import os

_ORDERING_LENGTH = 16
_REST_LENGTH = 14
_MASK = 2**48 - 1


def new(prefix: str, milliseconds: int, count: int) -> str:
    """`count` orders those of one millisecond. Sessions are ordered from the newest down."""
    number = milliseconds * 4096 + count
    ordered = ~number if prefix == "ses" else number
    return f"{prefix}_{ordered & _MASK:012x}{os.urandom(_REST_LENGTH // 2).hex()}"


def ordering(row_id: str) -> str:
    return row_id[:_ORDERING_LENGTH]


def for_duplicate(row_id: str, salt: str) -> str:
    """Another id with the same place in the order. It is the same for the same salt."""
    digest = hashlib.sha256(f"{salt} {row_id}".encode(errors="replace")).hexdigest()
    return ordering(row_id) + digest[:_REST_LENGTH]
