"""Reading JSON that another program wrote, where any field may be missing or of another type."""

from __future__ import annotations

from typing import Any

from clikae.text.message import Message

Record = dict[str, Any]

MAX_DEPTH = 100
# These are floats, like the times that they are compared with, which makes comparing quicker.
_YEAR_2000 = 946_684_800.0
_YEAR_2200 = 7_258_118_400.0


def shallow(value: Any) -> Any:
    """Refuse a value that is nested too deep for later code to follow, by raising
    RecursionError.
    """
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        holders = [
            node.values() if type(node) is dict else node
            for node in level
            if type(node) in (dict, list)
        ]
        if not holders:
            return value
        level = [item for holder in holders for item in holder]
    raise RecursionError(Message("nested_too_deep", max_depth=MAX_DEPTH))


def value_at(value: Any, *path: str) -> Any:
    for key in path:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def text_at(value: Any, *path: str) -> str | None:
    """The string at `path`, unless it is empty."""
    for key in path:  # `value_at`, inlined: indexing sessions calls this millions of times
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value if value and isinstance(value, str) else None


def number_at(value: Any, *path: str) -> float | None:
    found = value_at(value, *path)
    # The range also turns away NaN and the infinities.
    return found if type(found) in (int, float) and 0 <= found < 1e15 else None


def record_at(value: Any, *path: str) -> Record:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def records_at(value: Any, *path: str) -> list[Record]:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def instant_at(value: Any, *path: str) -> float | None:
    """Epoch seconds, from ISO 8601 (UTC unless it says otherwise), epoch seconds or
    milliseconds.
    """
    import datetime

    text = text_at(value, *path) if path else value
    if text and isinstance(text, str):
        try:
            moment = datetime.datetime.fromisoformat(text)
        except ValueError:
            return None
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=datetime.UTC)).timestamp()
    else:
        seconds = number_at(value, *path) or 0
        if seconds > _YEAR_2200:
            seconds /= 1000
    return seconds if is_believable_time(seconds) else None


def is_believable_time(seconds: float) -> bool:
    return _YEAR_2000 < seconds < _YEAR_2200


def joined_text(content: Any) -> str:
    """The text of a message's content, which is a string or a list of parts."""
    if isinstance(content, str):
        return content
    parts = content if isinstance(content, list) else ()
    return "\n".join([text for part in parts if (text := text_at(part, "text"))])
