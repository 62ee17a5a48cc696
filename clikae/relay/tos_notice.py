"""The notice about the vendors' terms, shown once, before the first carry across accounts."""

from __future__ import annotations

from clikae.model.consent import Consent
from clikae.model.tank import Tank
from clikae.store.logins import on_one_account
from clikae.store.store import Store
from clikae.text.message import Message

_MARKER = "carry-notice-shown"


def notice() -> Message:
    return Message("terms_notice")


def consent() -> Consent:
    return Consent("terms", notice().removesuffix("."))


def is_due(store: Store, source: Tank, target: Tank) -> bool:
    return not was_shown(store) and not on_one_account(source, target)


def was_shown(store: Store) -> bool:
    return (store.root / _MARKER).exists()


def mark_shown(store: Store) -> None:
    store.save(_MARKER, "")


def show(store: Store) -> None:
    """Show it now, for work that will later move with nobody there to see it."""
    store.context.reporter.warn(notice())
    mark_shown(store)
