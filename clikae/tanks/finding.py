"""One line of `doctor`'s report."""

from __future__ import annotations

from typing import NamedTuple


class Finding(NamedTuple):
    """What was looked at, what was found, and what to do about it."""

    subject: str
    detail: str
    remedy: str | None = None  # None if all is well
