"""Reading a time that the user typed: `3d`, `today`, a month, a date, or a date and a time."""

from __future__ import annotations

import re
import time
from datetime import date, datetime, timedelta

from clikae.model.fuel import DAY, HOUR, MINUTE, WEEK
from clikae.text.errors import CodedError

_UNITS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": WEEK}
_DAYS_BACK = {"today": 0, "yesterday": 1}


def start_of(text: str) -> float:
    return _span(text)[0]


def end_of(text: str) -> float:
    """A day or a month ends when the next one starts."""
    return _span(text)[1]


def midnight(day: date) -> float:
    """When a local day starts."""
    return datetime(day.year, day.month, day.day).timestamp()


def _span(text: str) -> tuple[float, float]:
    word = text.strip().lower()
    ago = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(m|min|h|hour|d|day|w|week)s?", word)
    if ago:
        moment = time.time() - float(ago[1]) * _UNITS[ago[2][0]]
        return moment, moment
    try:
        if re.fullmatch(r"\d{4}-\d\d", word):
            first = date.fromisoformat(f"{word}-01")
            return midnight(first), midnight((first + timedelta(31)).replace(day=1))
        if word in _DAYS_BACK:
            day = date.today() - timedelta(_DAYS_BACK[word])
        elif re.fullmatch(r"\d{4}-?\d\d-?\d\d", word):
            day = date.fromisoformat(word)
        else:
            moment = datetime.fromisoformat(word.upper()).timestamp()
            return moment, moment
        return midnight(day), midnight(day + timedelta(1))
    except (ValueError, OverflowError):
        raise CodedError("bad_time", text=text) from None
