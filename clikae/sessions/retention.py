"""Sessions that their engine is about to delete."""

from __future__ import annotations

from clikae.adapters.registry import ENGINES
from clikae.model import formatting
from clikae.model.fuel import WEEK
from clikae.model.session import Session
from clikae.text.message import Message


def expiry_warning(session: Session, now: float) -> str | None:
    """When the session goes, in a few words, if that is within a week."""
    if session.expires_at is None or session.expires_at > now + WEEK:
        return None
    return (
        Message("deleted_any_time")
        if session.expires_at <= now + 3600
        else Message("deleted_in", age=formatting.age(session.expires_at - now))
    )


def advice(session: Session) -> str:
    engine = session.tank.engine
    remedy = ENGINES[engine].sessions.how_to_keep(session.tank)
    return Message("engine_deletes_sessions", engine=engine, remedy=remedy)
