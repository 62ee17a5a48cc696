"""`claude -p /usage` calls no model, and leaves what it fetched in the usage cache."""

from __future__ import annotations

import time

from clikae.adapters.claude.fuel import cached_usage
from clikae.model.fuel import Observation
from clikae.model.tank import Tank
from clikae.system.stdio_rpc import StartEngine

_FRESH_SECONDS = 300  # an older cache means that the fetch failed


def ask(tank: Tank, start: StartEngine) -> list[Observation]:
    # Safe mode keeps the user's hooks and MCP servers from starting.
    with start(["-p", "/usage", "--safe-mode", "--no-session-persistence"]) as claude:
        claude.finish()
    return [seen for seen in cached_usage(tank) if seen.at > time.time() - _FRESH_SECONDS]
