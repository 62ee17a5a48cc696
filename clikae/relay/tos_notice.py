"""The note about the vendors' terms, shown once, before the first carry across accounts."""

from __future__ import annotations

from clikae.model.tank import Tank
from clikae.store.logins import account_of
from clikae.store.store import Store

NOTICE = (
    "Going on with a task on another account, to get past a usage limit, may be against your vendor's terms. "
    "Check them: the choice is yours."
)
_MARKER = "carry-notice-shown"


def is_due(store: Store, source: Tank, target: Tank) -> bool:
    identity = account_of(source).identity
    same_account = identity and source.engine == target.engine and identity == account_of(target).identity
    return not same_account and not was_shown(store)


def was_shown(store: Store) -> bool:
    return (store.root / _MARKER).exists()


def mark_shown(store: Store) -> None:
    store.save(_MARKER, "")
