"""Calling codex's app-server before a resume, to register the thread and queue its prompt."""

from __future__ import annotations

import uuid

from clikae.adapters.codex import rollouts
from clikae.adapters.codex.refresh import greet
from clikae.model.session import Session
from clikae.system.stdio_rpc import StartEngine


def announce(session: Session, prompt: str | None, start: StartEngine) -> None:
    title = rollouts.titles(session.tank.path).get(session.id)
    if not (title or prompt):
        return
    with start(["app-server"]) as codex:
        greet(codex)
        if title:  # it shows titles from its database, where a new arrival has no row yet
            codex.request("thread/name/set", {"threadId": session.id, "name": title})
        if prompt:  # as an argument, a prompt is often lost when the thread's last turn hit a limit
            message = {
                "clientUserMessageId": str(uuid.uuid4()),
                "input": [{"type": "text", "text": prompt}],
            }
            codex.request("thread/queue/add", {"threadId": session.id, **message})
