"""Starting codex on a recorded thread."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.adapters.codex import arguments
from clikae.model.session import Session


def resume_args(session: Session, args: Sequence[str], carried: bool) -> list[str]:
    verbs, words = arguments.split(args)
    prompt = ["--", *words.positionals] if words.positionals else []
    if verbs and verbs[0] in arguments.HEADLESS:  # `exec resume` refuses some of exec's own flags
        return [verbs[0], *words.without(), "resume", session.id, *prompt]
    return ["resume", session.id, *words.without(), *prompt]
