"""Asking the system about other processes."""

from __future__ import annotations

_CLOCK_SLACK_SECONDS = 5


def is_running(pid: object, seen_at: float | None) -> bool:
    """Whether the process that wrote down its id at `seen_at` is still there. Ids get reused."""
    import psutil

    if type(pid) is not int or not 0 < pid < 2**31:
        return False
    try:
        process = psutil.Process(pid)
        reused = seen_at is not None and process.create_time() > seen_at + _CLOCK_SLACK_SECONDS
        return not reused and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
