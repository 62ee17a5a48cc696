"""Lists of variable or setting names, in which one entry can stand for a whole family."""

from collections.abc import Sequence


def is_listed(name: str, listed: Sequence[str]) -> bool:
    """`PREFIX*` stands for every name that starts so, and `!ENTRY` makes an exception."""
    found = False
    for entry in listed:
        pattern = entry.removeprefix("!")
        if name == pattern or (pattern.endswith("*") and name.startswith(pattern[:-1])):
            if entry.startswith("!"):
                return False
            found = True
    return found
