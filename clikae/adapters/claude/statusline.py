"""The JSON that claude sends to its status line."""

from __future__ import annotations

from clikae.model.fuel import Observation
from clikae.model.json_access import Record, instant_at, number_at, record_at, text_at

_WINDOW_MINUTES = {"five_hour": 300, "seven_day": 10080}


def observe(payload: Record, now: float) -> list[Observation]:
    windows = {minutes: record_at(payload, "rate_limits", key) for key, minutes in _WINDOW_MINUTES.items()}
    return [
        Observation("usage", now, "status line", None, minutes, used, instant_at(window, "resets_at"))
        for minutes, window in windows.items()
        if (used := number_at(window, "used_percentage")) is not None
    ]


def progress(payload: Record) -> tuple[str, float]:
    return text_at(payload, "session_id") or "", number_at(payload, "cost", "total_api_duration_ms") or 0
