"""claude's name for a project's folder."""

from __future__ import annotations

import re
import struct

from clikae.system import paths, platforms

_MAX_SLUG = 200


def slug(cwd: str) -> str:
    """claude's folder name for a directory, which it works out on UTF-16 code units."""
    if platforms.is_macos():  # claude composes accents there. On Linux it takes the name as it is
        cwd = paths.composed(cwd)
    units = [unit for (unit,) in struct.iter_unpack("<H", cwd.encode("utf-16-le", "surrogatepass"))]
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _MAX_SLUG:
        return name
    hashed = 0
    digits = ""
    for unit in units:
        hashed = (31 * hashed + unit + 2**31) % 2**32 - 2**31
    hashed = abs(hashed)
    while hashed:
        hashed, digit = divmod(hashed, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_MAX_SLUG]}-{digits or 0}"
