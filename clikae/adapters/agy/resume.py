"""Starting agy on a recorded conversation."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.model.session import Session


def resume_args(session: Session, args: Sequence[str], carried: bool) -> list[str]:
    return ["--conversation", session.id, *args]
