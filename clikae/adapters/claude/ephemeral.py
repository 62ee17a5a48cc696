"""Starting claude without the user's memory, instructions and servers."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clikae.model.setup import EphemeralLaunch
from clikae.model.tank import Tank
from clikae.text.message import Message


def ephemeral_launch(tank: Tank, args: Sequence[str], scratch: Path) -> EphemeralLaunch:
    dropped = Message("claude_ephemeral_drops")
    # The transcript is the only place where claude records a limit.
    unrecorded = "--no-session-persistence" in args
    remains = (
        Message("no_transcript_remains")
        if unrecorded
        else Message("transcript_remains", tank=tank.key)
    )
    return EphemeralLaunch(
        ["--safe-mode", *args], {}, Message("claude_ephemeral", dropped=dropped, remains=remains)
    )
