"""claude has one switch for a run that does not know the user."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clikae.model.setup import EphemeralLaunch
from clikae.model.tank import Tank


def ephemeral_launch(tank: Tank, args: Sequence[str], scratch: Path) -> EphemeralLaunch:
    dropped = "memory, CLAUDE.md (the project's too), skills, commands, agents, plugins, hooks and MCP servers"
    # The transcript is the only place where claude records a limit.
    unrecorded = "--no-session-persistence" in args
    remains = "No transcript remains, so a limit goes unseen." if unrecorded else f"A transcript remains in {tank.key}."
    return EphemeralLaunch(
        ["--safe-mode", *args], {}, f"Dropped: {dropped}. The login and other settings stay. {remains}"
    )
