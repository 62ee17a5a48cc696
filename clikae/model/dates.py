"""Days and months by name, in a form that can be translated."""

from __future__ import annotations

from time import struct_time

from clikae.text.phrase import Phrase, joined

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def weekday(moment: struct_time) -> Phrase:
    return Phrase(WEEKDAYS[moment.tm_wday])


def month_and_day(moment: struct_time) -> Phrase:
    return Phrase("{month} {day}", month=Phrase(MONTHS[moment.tm_mon - 1]), day=moment.tm_mday)


def whole_day(moment: struct_time) -> Phrase:
    """Such as "Thu Dec 24"."""
    return joined(" ", (weekday(moment), month_and_day(moment)))
