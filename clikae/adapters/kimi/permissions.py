"""Keeping the rights of a headless run from passing to a person who opens its session.

`kimi -p` puts a session in "Never Ask" mode, and the interface opens in a session's last mode.
"""

from __future__ import annotations

import json
import time
from pathlib import Path

from clikae.adapters.kimi import open_sessions
from clikae.adapters.kimi.layout import MAIN_WIRE, STATE, group_of
from clikae.model.tank import Tank
from clikae.system import files, jsonl, log

_SET_MODE = "permission.set_mode"


def make_headless_sessions_ask(tank: Tank, cwd: str) -> None:
    """Turn permission prompts on in a directory's closed sessions that nobody has typed in.

    kimi's own picker may be about to open any of them.
    """
    group = group_of(tank, str(files.real(cwd)))
    folders = [Path(entry.path) for entry in files.entries_or_empty(group)]
    never_asking = [
        folder
        for folder in folders
        if not open_sessions.was_typed_in(files.read_json_or_empty(folder / STATE))
        and _never_asks(folder / MAIN_WIRE)
    ]
    if never_asking:  # looking for open sessions takes time
        in_use = {session.session_id for session in open_sessions.open_sessions(tank)}
        for folder in never_asking:
            if folder.name not in in_use:
                make_it_ask(folder / MAIN_WIRE)


def make_it_ask(wire: Path) -> None:
    if _never_asks(wire):
        now = int(time.time() * 1000)
        record = {"type": _SET_MODE, "agentId": "main", "mode": "manual", "time": now}
        files.append_line(wire, json.dumps(record, separators=(",", ":")))


def _never_asks(wire: Path) -> bool:
    with log.ignoring(OSError):  # kimi could not open it either
        found = jsonl.records(jsonl.lines_with(wire, f'"{_SET_MODE}"'.encode(), 0))
        modes = [record.get("mode") for record in found if record.get("type") == _SET_MODE]
        return modes[-1:] == ["auto"]
    return False
