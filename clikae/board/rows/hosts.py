"""The user's other machines, as lines of the Home screen."""

from __future__ import annotations

import time
from collections.abc import Sequence

from clikae.board.rows.sessions import URGENT_STATES
from clikae.board.state import HostFacts
from clikae.board.themes import BAD, CAUTION
from clikae.board.widgets.cursor import Label
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.text.message import Message
from clikae.text.phrase import joined


def labels(hosts: Sequence[HostFacts]) -> list[Label]:
    """A line for each host, and one for each of its sessions that needs the user."""
    found = []
    for host in hosts:
        if host.problem:
            found.append(Label("", host.problem, BAD))
            continue
        tanks = [_in_brief(reading) for reading in host.readings]
        live = [Message("live_count", count=len(host.live))] if host.live else []
        found.append(
            Label(host.name, joined(" · ", [*live, *tanks]) or Message("host_has_no_tanks"))
        )
        for row in host.live:
            if state := URGENT_STATES.get(row["state"]):
                words = f"{row['title'] or row['session']}  {row['engine']}/{row['tank']}"
                found.append(Label(" ", joined("  ", (f"◆ {words}", state)), CAUTION))
    return found


def _in_brief(reading: Reading) -> str:
    if reading.state in ("ready", "low") and reading.windows:
        return f"{reading.tank.key} {reading.fullest:.0f}%"
    return joined(" ", (reading.tank.key, formatting.verdict(reading, time.time())))
