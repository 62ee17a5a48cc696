"""The user's own pattern for a limit that clikae does not recognise."""

from __future__ import annotations

import re

from clikae.store.context import Context
from clikae.text.errors import CodedError

# The bash clikae's patterns were for grep -E, which has these classes.
_POSIX_CLASSES = {
    "space": r"\s",
    "digit": "0-9",
    "alpha": "a-z",
    "lower": "a-z",
    "upper": "a-z",
    "alnum": "a-z0-9",
}


def limit_pattern(context: Context, given: str | None = None) -> re.Pattern[str] | None:
    """The pattern that was given, or else the one in the environment."""
    pattern = given or context.environment.get("CLIKAE_LIMIT_PATTERN")
    if not pattern:
        return None
    for name, members in _POSIX_CLASSES.items():
        pattern = pattern.replace(f"[:{name}:]", members)
    try:
        return re.compile(pattern, re.IGNORECASE)
    except re.error as error:
        raise CodedError("bad_limit_pattern", error=error) from None
