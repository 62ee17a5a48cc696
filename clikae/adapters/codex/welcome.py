"""codex shows titles from its database, where a new arrival has no row until codex makes one."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from clikae.adapters.codex import rollouts
from clikae.adapters.codex.refresh import greet
from clikae.model.session import Session
from clikae.system.dialogue import Dialogue


def welcome(session: Session, start: Callable[[Sequence[str]], Dialogue]) -> None:
    if title := rollouts.titles(session.tank.path).get(session.id):
        with start(["app-server"]) as codex:
            greet(codex)
            codex.request("thread/name/set", {"threadId": session.id, "name": title})
