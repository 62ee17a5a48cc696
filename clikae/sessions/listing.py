"""From a user's options to a filter, and from the sessions found to their JSON."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from clikae.adapters.registry import ENGINES, engine_named
from clikae.model import json_output
from clikae.model.fuel import DAY, HOUR, MINUTE, WEEK
from clikae.model.json_access import Record
from clikae.model.open_session import OpenSession
from clikae.model.session import Session
from clikae.sessions import live
from clikae.sessions.index import Filter
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError

_UNITS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": WEEK}
_DAYS_BACK = {"today": 0, "yesterday": 1}


def wanted(
    fleet: Fleet,
    terms: Sequence[str],
    cwd: str | None,
    engine: str | None,
    tank: str | None,
    since: str | None,
) -> Filter:
    if engine is not None:
        engine = engine_named(engine).name
        ENGINES[engine].require_ai()
    keys = []
    if tank is not None:  # a name that several engines have means them all
        named = [
            other
            for other in fleet.ai_tanks
            if other.name == tank and engine in (None, other.engine)
        ]
        keys = [
            other.key
            for other in named
            or [fleet.get(engine, tank) if engine and "/" not in tank else fleet.named(tank)]
        ]
        if engine and not keys[0].startswith(f"{engine}/"):
            raise CodedError("tank_not_of_engine", keys=keys[0], engine=engine)
    return Filter(terms, cwd, engine, keys, None if since is None else _moment(since))


def _moment(text: str) -> float:
    word = text.strip().lower()
    span = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(m|min|h|hour|d|day|w|week)s?", word)
    if span:
        return time.time() - float(span[1]) * _UNITS[span[2][0]]
    try:
        day = (
            str(date.today() - timedelta(_DAYS_BACK[word])) if word in _DAYS_BACK else word.upper()
        )
        return datetime.fromisoformat(day).timestamp()
    except (ValueError, OverflowError):
        raise CodedError("bad_time", text=text) from None


def where_open(found: Sequence[Session]) -> list[OpenSession | None]:
    """For each session, where it is open."""
    by_id: dict[str | None, list[OpenSession]] = {}
    for open_session in live.visible_sessions(list({session.tank for session in found})):
        by_id.setdefault(open_session.session_id, []).append(open_session)
    return [
        next(
            (
                open_session
                for open_session in by_id.get(session.id, ())
                if session.is_open_as(open_session)
            ),
            None,
        )
        for session in found
    ]


def as_json(found: Sequence[Session]) -> list[Record]:
    return [json_output.session_json(*pair) for pair in zip(found, where_open(found), strict=True)]
