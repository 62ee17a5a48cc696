"""Reading a limit's reset time from the vendors' various wordings."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from clikae.model.json_access import instant_at

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_LEAD = r"\b(?:resets?|try\sagain)\s+"
_EPOCH = re.compile(r"\|(\d{10,13})\b")
_AMOUNT = r"(\d{1,6}(?:\.\d+)?)\s*(days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|[dhms])(?![a-z])"
_DURATION = re.compile(rf"{_LEAD}(?:in|after)\s+~?((?:{_AMOUNT}[\s,]*(?:and\s+)?)+)", re.I)
_UTC_DATE = re.compile(
    (
        r"\b(?:resets?|regain "
        r"access)\s+(?:(?:at|on)\s+)?(\d{4}-\d\d-\d\d)(?:(?:T|\s+(?:at\s+)?)(\d\d:\d\d))?"
    ),
    re.I,
)
# A monthly limit names only its day. That is read as the day's first minute.
_DAY_ALONE = re.compile(
    rf"({_LEAD}(?:on\s+)?(?:{'|'.join(_MONTHS)})[a-z]*\.?\s+\d\d?(?:st|nd|rd|th)?(?:,?\s+\d{{4}})?)\b",
    re.I,
)
_CLOCK = re.compile(
    rf"""{_LEAD} (?:(?:at|on)\s+)?
    (?: (?P<month>{"|".join(_MONTHS)})[a-z]*\.? \s+ (?P<day>\d\d?)(?:st|nd|rd|th)? ,? \s+
        (?:(?P<year>\d{{4}}) ,? \s+)? (?:at\s+)?
      | (?P<weekday>{"|".join(_WEEKDAYS)})[a-z]* ,? \s+ (?:at\s+)? )?
    (?P<hour>\d\d?) (?: (?::(?P<minute>\d\d))? \s* (?P<half>[ap])m\b | :(?P<minute24>\d\d) )
    (?: \s* \( (?P<zone>[^)]{{1,64}}) \) )?""",
    re.I | re.X,
)


def reset_time(
    words: str, seen_at: float, *, zone: str | None = None, same_day: bool = False
) -> float | None:
    """The instant that `words` fix, counting from when they were seen. None if they fix none.

    A time with no zone of its own is in `zone`, or else local, since engines print local time.
    A bare time is its next occurrence, unless the vendor only omits the date on the `same_day`.
    """
    found = _EPOCH.search(words)
    if found:
        return instant_at(int(found[1]))
    found = _DURATION.search(words)
    if found:
        amounts = re.findall(_AMOUNT, found[1], re.I)
        return instant_at(
            seen_at + sum(float(count) * _UNITS[unit[0].lower()] for count, unit in amounts)
        )
    found = _UTC_DATE.search(words)
    if found:
        return instant_at(f"{found[1]}T{found[2] or '00:00'}")
    found = _CLOCK.search(words) or _CLOCK.search(_DAY_ALONE.sub(r"\1 00:00", words))
    if found:
        try:
            name = found["zone"] or zone
            return instant_at(
                _clock_time(found, seen_at, ZoneInfo(name) if name else None, same_day)
            )
        except (ValueError, KeyError, OSError, OverflowError):  # no such date, or no such zone
            return None
    return None


def _clock_time(found: re.Match[str], seen_at: float, zone: tzinfo | None, same_day: bool) -> float:
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    minute = int(found["minute"] or found["minute24"] or 0)
    moment = datetime.fromtimestamp(seen_at, zone).replace(
        hour=hour, minute=minute, second=0, microsecond=0, fold=0
    )
    if found["weekday"]:
        moment += timedelta(days=(_WEEKDAYS.index(found["weekday"].lower()) - moment.weekday()) % 7)
        return (moment + timedelta(weeks=moment.timestamp() < seen_at)).timestamp()
    if not found["month"]:
        # The sentence drops the seconds, so within its own minute it has not passed.
        passed = not same_day and moment.timestamp() + 60 <= seen_at
        return (moment + timedelta(days=passed)).timestamp()
    month = _MONTHS.index(found["month"].lower()) + 1
    day = int(found["day"])
    moment = moment.replace(year=int(found["year"] or moment.year), month=month, day=day)
    if not found["year"] and moment.timestamp() < seen_at - _UNITS["d"]:
        moment = moment.replace(year=moment.year + 1)
    return moment.timestamp()
