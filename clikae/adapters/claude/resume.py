"""Starting claude on a recorded session."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.adapters.claude import arguments
from clikae.adapters.reading import HEAD_BYTES
from clikae.model.session import Session
from clikae.system.jsonl import Lines


def resume_args(session: Session, args: Sequence[str], carried: bool) -> list[str]:
    added = []
    if carried:
        # Older versions refuse these flags. The matching records show that this one has them.
        recorded = _recorded(session, {b'"prompt_snapshot"', b'"session-owner"'})
        chosen, _ = arguments.last_value(args, "--system-prompt-snapshot")
        if b'"prompt_snapshot"' in recorded and not chosen:  # the recorded prompt names the old tank's memory
            added += ["--system-prompt-snapshot", "off"]
        if b'"session-owner"' in recorded and arguments.is_headless(args):  # on a terminal, claude asks
            added += ["--allow-account-switch"]
    return ["--resume", session.id, *added, *args]


def _recorded(session: Session, marks: set[bytes]) -> set[bytes]:
    found: set[bytes] = set()
    for line in Lines(session.path):
        found.update(mark for mark in marks if mark in line[:HEAD_BYTES])
        if found == marks:
            break
    return found
