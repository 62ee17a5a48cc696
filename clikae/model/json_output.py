"""The JSON that clikae offers. Keys may be added, and are never renamed or removed."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from clikae.model.fuel import Reading
from clikae.model.json_access import Record
from clikae.model.tank import Account, Tank

if TYPE_CHECKING:
    from collections.abc import Iterable

    from clikae.model.conversation import Conversation, Step
    from clikae.model.open_session import OpenSession
    from clikae.model.session import Session


def iso(moment: float | None) -> str | None:
    return None if moment is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def tank_json(tank: Tank, account: Account) -> Record:
    return {
        "cli": tank.engine,
        "profile": tank.name,
        "account": account.email,
        "path": str(tank.path),
    }


def reading_json(reading: Reading) -> Record:
    return {
        "engine": reading.tank.engine,
        "tank": reading.tank.name,
        "account": reading.account.email,
        "plan": reading.account.plan,
        "state": reading.state,
        "resets_at": iso(reading.resets_at),
        "vendor_words": reading.vendor_words,
        "observed_at": iso(reading.observed_at),
        "source": reading.source,
        "windows": [
            {
                "label": window.label,
                "minutes": window.minutes,
                "model": window.model,
                "used_percent": window.used_percent,
                "resets_at": iso(window.resets_at),
            }
            for window in reading.windows
        ],
        "models_out": list(reading.models_out),
        "solo": reading.tank.solo,
        "twins": list(reading.twins),
        "problems": list(reading.problems),
    }


def session_json(session: Session, open_session: OpenSession | None, cost: float | None) -> Record:
    return (
        _heading(session)
        | {
            "recap": session.recap,
            "branch": session.branch,
            "updated_at": iso(session.updated_at),
            "expires_at": iso(session.expires_at),
            "bytes": session.size,
            "path": session.location,
            "live": open_session and (open_session.activity or "open"),
            "copies": list(session.copies),
            "snippet": session.snippet,
            "step": session.step,
            "matched_in": session.matched_in,
        }
        | session_facts_json(session, cost)
    )


def session_facts_json(session: Session, cost: float | None) -> Record:
    return {
        "model": session.model,
        "context_tokens": session.context_tokens,
        "cost": cost,
        "pinned": session.pinned,
    }


def conversation_json(session: Session, steps: Iterable[Step]) -> Record:
    return _heading(session) | {
        "steps": [step_json(number, step) for number, step in enumerate(steps, 1)]
    }


def mail_json(conversation: Conversation) -> list[Record]:
    return [
        {"after_step": number, "from": mail.sender, "text": mail.text}
        for number, batch in conversation.mail_by_step().items()
        for mail in batch
    ]


def step_json(number: int, step: Step) -> Record:
    tool = step.tool
    return {
        "n": number,
        "kind": step.kind,
        "text": step.text or None,
        "tool": tool
        and {"name": tool.name, "input": tool.input, "output": tool.output, "failed": tool.failed},
    }


def _heading(session: Session) -> Record:
    tank = session.tank
    return {
        "id": session.id,
        "engine": tank.engine,
        "tank": tank.name,
        "cwd": session.cwd,
        "title": session.title,
        "ref": session.reference,
        "diverged": list(session.diverged),
    }
