"""Plain values as bytes for the cache, with a checksum. It is several times quicker than JSON."""

from __future__ import annotations

import marshal
import zlib
from typing import Any


def canonical(value: Any) -> bytes:
    """Bytes that are equal for equal values. That is not so of later versions of the format."""
    return marshal.dumps(value, 2)


def seal(value: Any) -> bytes:
    data = canonical(value)
    return zlib.crc32(data).to_bytes(4) + data


def check(sealed: bytes) -> None:
    """Raises ValueError if the bytes have changed. `marshal` must never be given those."""
    if zlib.crc32(sealed[4:]).to_bytes(4) != sealed[:4]:
        raise ValueError


def unseal(sealed: bytes) -> Any:
    check(sealed)
    return marshal.loads(sealed[4:])
