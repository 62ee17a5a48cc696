"""Readings that an engine reported live. They cannot be rebuilt, so they are kept in the store."""

from __future__ import annotations

import json
import time
from pathlib import Path
from typing import NamedTuple

from clikae.model.fuel import DAY, Observation, condensed
from clikae.model.json_access import Record, instant_at, number_at, record_at, records_at, text_at
from clikae.model.tank import Tank
from clikae.store.store import Store, stored_key
from clikae.system import files
from clikae.text.errors import UnreadableError
from clikae.text.message import Message

FORMAT = 1
_KEEP_SECONDS = 8 * DAY
_KEEP_REPORTERS = 50
_ROOM = 400  # for observations: a busy week's


class Reported(NamedTuple):
    """What is stored of one tank's live readings."""

    account: str | None
    observations: list[Observation]
    reporters: Record  # for each session, what its status line last said


def to_record(seen: Observation) -> Record:
    return {
        key: value
        for key, value in seen._asdict().items()
        if value is not None and value is not False
    }


def from_records(records: list[Record]) -> list[Observation]:
    return [
        Observation(
            record["kind"],
            at,
            text_at(record, "source") or "unknown",
            text_at(record, "model"),
            int(number_at(record, "minutes") or 0) or None,
            number_at(record, "used_percent"),
            instant_at(record, "resets_at"),
            text_at(record, "words"),
            text_at(record, "plan"),
            text_at(record, "organisation"),
            whole_account=record.get("whole_account") is True,
        )
        for record in records
        if record.get("kind") in ("reply", "limit", "refused", "usage", "failed")
        and (at := instant_at(record, "at"))
    ]


def path_of(store: Store, tank: Tank) -> Path:
    return store.root / "readings" / f"{stored_key(tank)}.json"


def load(store: Store, tank: Tank) -> Reported:
    stored = _stored(store, tank)
    return stored._replace(observations=_parted(stored.observations)[0])


def _parted(observations: list[Observation]) -> tuple[list[Observation], list[Observation]]:
    """Split observations into those of the last eight days, and the rest."""
    ahead = time.time() + DAY
    oldest = max((seen.at for seen in observations if seen.at < ahead), default=0) - _KEEP_SECONDS
    week = [seen for seen in observations if oldest < seen.at < ahead]
    return week, [seen for seen in observations if not oldest < seen.at < ahead]


def _stored(store: Store, tank: Tank) -> Reported:
    path = path_of(store, tank)
    document = files.read_json(path)
    if document and document.get("format") != FORMAT:
        raise UnreadableError(path, Message("unknown_format"))
    observations = from_records(records_at(document, "observations"))
    return Reported(text_at(document, "account"), observations, record_at(document, "reporters"))


def add(
    store: Store,
    tank: Tank,
    account: str | None,
    new: list[Observation],
    reporters: Record | None = None,
) -> None:
    """Keep these with the tank's earlier ones, unless those were another account's."""
    with store.writing():
        before = _stored(store, tank)
        kept = before.observations if before.account == account else []
        week, rest = _parted(kept + new)
        week = condensed(week)
        # The rest stay while there is room, since it may be the clock that is wrong.
        observations = (rest + week)[-max(_ROOM, len(week)) :]
        others = {
            key: value for key, value in before.reporters.items() if key not in (reporters or {})
        }
        document = {
            "format": FORMAT,
            "account": account,
            "observations": [to_record(seen) for seen in observations],
            "reporters": dict(list((others | (reporters or {})).items())[-_KEEP_REPORTERS:]),
        }
        files.write_text(path_of(store, tank), json.dumps(document) + "\n")
