"""Running a planned change under the store's lock and journal."""

from __future__ import annotations

from collections.abc import Callable

from clikae.adapters.journal_step import RepairAfterMove
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import journal, keychain, steps
from clikae.system.changes import Changes
from clikae.text.message import Message

STEP_KINDS = (*steps.KINDS, *keychain.KINDS, RepairAfterMove)


def perform(fleet: Fleet, title: str, plan: Callable[[Fleet, Changes], object]) -> list[str]:
    """Plan a change under the lock, from the fleet as it is then, and carry it out.

    Returns what the user should be told.
    """
    store = fleet.store
    changes = Changes()
    with store.writing():
        journal.resume(store.journal, STEP_KINDS)
        plan(fleet.reloaded(), changes)
        steps = changes.steps()
        leftovers = journal.run(store.journal, title, steps) if steps else []
    return changes.notes + leftovers


def recover(store: Store) -> list[str]:
    """Finish or undo an operation that was killed, and say which."""
    with store.writing():
        resumed = journal.resume(store.journal, STEP_KINDS)
    if resumed is None:
        return []
    if resumed.finished:
        return [Message("operation_finished", title=resumed.title), *resumed.warnings]
    return [Message("operation_undone", title=resumed.title), *resumed.warnings]
