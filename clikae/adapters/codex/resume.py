"""Starting codex on a recorded thread."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.model.session import Session


def resume_args(session: Session, args: Sequence[str], carried: bool) -> list[str]:
    if args and args[0] in ("exec", "e"):
        return [args[0], "resume", session.id, *args[1:]]
    return ["resume", session.id, *args]
