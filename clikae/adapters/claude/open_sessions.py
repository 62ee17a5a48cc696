"""Finding the sessions that claude has open.

claude keeps a status file for each running process.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from clikae.model.json_access import instant_at, text_at
from clikae.model.open_session import Activity, OpenSession
from clikae.model.tank import Tank
from clikae.system import files, processes

_ACTIVITIES: dict[str | None, Activity] = {"busy": "busy", "waiting": "waiting"}
_REASONS = {
    "permission prompt": "permission",
    "input needed": "an answer",
    "dialog open": "a dialog",
}


def open_sessions(tank: Tank) -> Iterator[OpenSession]:
    for path, file in files.find(tank.path / "sessions", ".json", depth=0):
        # One that cannot be read, as after `sudo`, is still named after its process.
        status = files.read_json_or_empty(Path(path)) or {"pid": _number(Path(path).stem)}
        started = instant_at(status, "startedAt") or file.st_mtime
        # The file outlives a killed process.
        if processes.is_still_running(
            status.get("pid"), "claude", started, text_at(status, "procStart")
        ):
            headless = (text_at(status, "entrypoint") or "").startswith("sdk")
            activity = _ACTIVITIES.get(
                text_at(status, "status") or ("busy" if headless else None), "idle"
            )
            reason = (
                _REASONS.get(text_at(status, "waitingFor") or "") if activity == "waiting" else None
            )
            yield OpenSession(
                tank,
                text_at(status, "sessionId"),
                activity,
                status["pid"],
                text_at(status, "cwd"),
                reason,
                since=instant_at(status, "statusUpdatedAt")
                or instant_at(status, "updatedAt")
                or started,
            )


def _number(name: str) -> int | None:
    return int(name) if name.isdecimal() else None
