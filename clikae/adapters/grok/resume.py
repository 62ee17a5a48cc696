"""Starting grok on a recorded session."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.model.session import Session


def resume_args(session: Session, args: Sequence[str], carried: bool) -> list[str]:
    return ["--resume", session.id, *args]
