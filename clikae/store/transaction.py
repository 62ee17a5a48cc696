"""Running a planned change under the store's lock and journal."""

from __future__ import annotations

from collections.abc import Callable

from clikae.adapters.journal_step import RepairAfterMove
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import journal, keychain, steps
from clikae.system.changes import Changes

_KINDS = (*steps.KINDS, *keychain.KINDS, RepairAfterMove)


def perform(title: str, plan: Callable[[Fleet, Changes], object]) -> list[str]:
    """Returns what the user should be told. The plan is made under the lock, from the store as it is then."""
    store, changes = Store(), Changes()
    with store.writing():
        journal.resume(store.journal, _KINDS)
        plan(Fleet(), changes)
        return changes.notes + (journal.run(store.journal, title, planned) if (planned := changes.steps()) else [])


def recover(store: Store) -> list[str]:
    """Finish or undo an operation that was killed, and say which."""
    with store.writing():
        if (resumed := journal.resume(store.journal, _KINDS)) is None:
            return []
    verb = "Finished" if resumed.finished else "Undid"
    return [f"{verb} `{resumed.title}`, which was cut short.", *resumed.warnings]
