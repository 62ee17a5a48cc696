"""Reading a time that the user typed, such as `3d`, `today`, `22:00`, a month or a date."""

from __future__ import annotations

import re
import time
from datetime import date, datetime, timedelta

from clikae.model.fuel import DAY, HOUR, MINUTE, WEEK
from clikae.text.errors import CodedError

_UNITS = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": WEEK}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(m|min|minute|h|hour|d|day|w|week)s?"
_PART = r"(\d{1,9}(?:\.\d+)?) ?([smhdw]|(?:sec|second|min|minute|hour|day|week)s?)(?![a-z])"
_CLOCK = r"(?:(today|tomorrow) (?:at )?)?(\d\d?)(?::(\d\d)(?::(\d\d))?)? ?(am|pm)?"
_DAYS_BACK = {"today": 0, "yesterday": 1}


def start_of(text: str) -> float:
    return _span(text)[0]


def end_of(text: str) -> float:
    """A day or a month ends when the next one starts."""
    return _span(text)[1]


def seconds_in(text: str) -> float | None:
    """The length of a time such as `90s`, `2 hours` or `1h30m`. None if it is not one."""
    word = " ".join(text.lower().split())
    if not re.fullmatch(f"(?:{_PART} ?)+", word):
        return None
    return sum(float(amount) * _UNITS[unit[0]] for amount, unit in re.findall(_PART, word))


def coming(text: str) -> float:
    """A time ahead: `2h` from now, the next `22:00` or `3am`, `tomorrow 9:00`, or a date."""
    word = " ".join(text.lower().split())
    now = time.time()
    seconds = seconds_in(re.sub(r"^(\+|in )", "", word))
    if seconds is not None:
        return now + seconds
    clock = re.fullmatch(_CLOCK, "tomorrow 0:00" if word == "tomorrow" else word)
    try:
        if clock and (clock[3] or clock[5]):
            return _next_time_of_day(clock, now)
        return datetime.fromisoformat(word.upper()).timestamp()
    except (ValueError, OverflowError):
        raise CodedError("bad_coming_time", text=text[:80]) from None


def _next_time_of_day(clock: re.Match[str], now: float) -> float:
    day, hours, minutes, seconds, half = clock.groups()
    hour = int(hours)
    if half and not 1 <= hour <= 12:
        raise ValueError(hours)
    if half:
        hour = hour % 12 + (12 if half == "pm" else 0)
    moment = datetime.fromtimestamp(now).replace(
        hour=hour, minute=int(minutes or 0), second=int(seconds or 0), microsecond=0
    )
    if day == "tomorrow" or (day is None and moment.timestamp() <= now):
        moment += timedelta(days=1)
    return moment.timestamp()


def midnight(day: date) -> float:
    """When a local day starts."""
    return datetime(day.year, day.month, day.day).timestamp()


def _span(text: str) -> tuple[float, float]:
    word = text.strip().lower()
    ago = re.fullmatch(_AMOUNT, word)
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
