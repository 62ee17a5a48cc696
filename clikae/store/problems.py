"""What in the store cannot be read or understood, though commands can still run.

Each of these is read as its safest meaning. The user must hear of it, or a setting would seem to be
ignored.
"""

from __future__ import annotations

from collections.abc import Iterator

from clikae.store import bindings, burn_order, usual_tanks
from clikae.store.fleet import Fleet
from clikae.store.store import CHOICES, Store
from clikae.text.errors import ClikaeError, CodedError, UnreadableError, error_from
from clikae.text.message import Message


def problems_of(fleet: Fleet) -> list[ClikaeError]:
    return [
        *_solo_marks(fleet),
        *bindings.problems(fleet),
        *usual_tanks.problems(fleet),
        *_settings(fleet),
        *_burn_order(fleet.store),
        *_choices(fleet.store),
    ]


def _solo_marks(fleet: Fleet) -> Iterator[ClikaeError]:
    for key, error in fleet.unreadable_marks.items():
        yield CodedError("counts_as_solo", cause=error.cause, key=key, next_step=error.next_step)


def _settings(fleet: Fleet) -> Iterator[ClikaeError]:
    settings = fleet.settings
    if settings.notify_problem:
        yield CodedError("notify_unreadable", cause=settings.notify_problem.cause)
    keys = {tank.key for tank in fleet.tanks}
    for word in settings.tank_keys():
        has_effect = settings.keep_back(word) or settings.allow_billed(word)
        if word not in keys and (has_effect or settings.has_inner_tables(word)):
            yield CodedError("table_names_no_tank", path=settings.path, word=word)


def _burn_order(store: Store) -> Iterator[ClikaeError]:
    try:
        burn_order.read(store)
    except UnreadableError as error:
        yield CodedError("order_unreadable", cause=error.cause, next_step=error.next_step)


def _choices(store: Store) -> Iterator[ClikaeError]:
    for name, choices in CHOICES.items():
        try:
            word = store.text(name).strip().lower()
        except UnreadableError as error:
            yield CodedError(
                "choice_unreadable",
                cause=error.cause,
                default=choices[0],
                next_step=error.next_step,
            )
            continue
        if word and word not in choices:
            cause = Message("choice_not_understood", path=store.root / name, default=choices[0])
            yield error_from(cause, Message("should_hold_one_word", choices=" or ".join(choices)))
