"""Which tank is next for work in this directory, and why each stands where it does."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from clikae.adapters.registry import ENGINES, SPELLINGS
from clikae.fuel import forecast, next_tank
from clikae.fuel.next_tank import Chooser
from clikae.fuel.read import read_fuel
from clikae.model import formatting, json_output
from clikae.model.fuel import Reading
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.store import bindings, boundaries
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message
from clikae.text.phrase import joined


class Standing(NamedTuple):
    """A tank's reading, and its place in the choice of the next tank."""

    reading: Reading
    is_next: bool  # of its engine's tanks
    why: str

    def as_json(self) -> Record:
        ahead = forecast.of(self.reading, time.time())
        return json_output.reading_json(self.reading) | {
            "runs_dry_at": json_output.iso(ahead.runs_dry_at),
            "lapses_percent": ahead.lapses_percent,
            "next": self.is_next,
            "why": str(self.why),
        }


def standings(fleet: Fleet) -> list[Standing]:
    """One for each AI tank, in burn order."""
    readings = read_fuel(fleet)
    chooser = Chooser.of(fleet)
    excluded = {reading.tank: _why_not_offered(fleet, reading.tank) for reading in readings}
    next_of: dict[str, Reading] = {}
    for reading in chooser.best_first(one for one in readings if not excluded[one.tank]):
        next_of.setdefault(reading.tank.engine, reading)
    return [
        Standing(
            reading,
            next_of.get(reading.tank.engine) is reading,
            excluded[reading.tank] or _about_its_fuel(chooser, reading),
        )
        for reading in readings
    ]


def _why_not_offered(fleet: Fleet, tank: Tank) -> str | None:
    if tank.solo:
        return Message("why_solo")
    boundary = boundaries.against_choosing(fleet, tank, [fleet.context.cwd])
    if boundary:
        return boundary.reason
    if tank.standby:
        return Message("why_standby", engine=tank.engine, name=tank.name)
    if ENGINES[tank.engine].machine_wide:
        return Message("one_login_for_all")
    return None


def _about_its_fuel(chooser: Chooser, reading: Reading) -> str:
    match chooser.obstacle(reading):
        case "dry" | "signed_out":
            return formatting.STATE_WORDS[reading.state]
        case "unreadable":
            return Message("why_unreadable")
        case "kept_back":
            return Message("why_kept_back", percent=reading.keep_back)
    parts: list[str | None] = [next_tank.billing_of(reading)]
    if reading.state != "ready":
        parts.append(formatting.STATE_WORDS[reading.state])
    if chooser.by_order:
        parts.append(Message("why_by_order"))
    else:
        parts.append(Message("why_in_use") if chooser.is_in_use(reading.tank) else None)
        parts.append(describe_spare_quota(reading) if reading.state != "unknown" else None)
    return joined(" · ", parts)


def why_next(fleet: Fleet, reading: Reading) -> Message:
    """In a few words, what made a tank the next one."""
    spare = None if fleet.follows_burn_order else next_tank.spare_quota(reading, time.time())
    if spare is None:
        return Message("why_first_in_order")
    time_left = formatting.countdown(spare.seconds)
    return Message("why_spare", percent=int(spare.percent), time=time_left)


def describe_spare_quota(reading: Reading) -> Message:
    spare = next_tank.spare_quota(reading, time.time())
    if spare is None:
        return Message("why_no_week")
    return Message(
        "why_lapses",
        percent=int(spare.percent),
        time=formatting.countdown(spare.seconds),
        per_hour=round(spare.per_hour, 2),
    )


def named(fleet: Fleet, words: Sequence[str]) -> list[Tank]:
    """The AI tanks that `TANK`, `ENGINE TANK` or `ENGINE` names."""
    if len(words) == 1 and fleet.engine_meant_by(words[0]):
        SPELLINGS[words[0]].require_ai()
        return fleet.of(SPELLINGS[words[0]].name)
    tank = fleet.get(*words) if len(words) == 2 else fleet.named(words[0])
    ENGINES[tank.engine].require_ai()
    return [tank]


def require_fuel(fleet: Fleet, words: Sequence[str], readings: Sequence[Reading]) -> None:
    """Raise unless one of the tanks that the words name may have fuel. One with no reading may.

    Unless they name just one, a tank counts only if work here could start on it.
    """
    now = time.time()
    if words and not _is_an_engine(fleet, words):
        [reading] = readings
        if reading.is_stuck:
            raise CodedError(
                "tank_has_no_fuel", tank=reading.tank.key, verdict=formatting.verdict(reading, now)
            )
        return
    usable = [reading for reading in readings if _could_start_on(fleet, reading.tank)]
    if not usable:
        raise CodedError("no_tank_for_here")
    if all(reading.is_stuck for reading in usable):
        raise next_tank.no_fuel(usable, now)


def _is_an_engine(fleet: Fleet, words: Sequence[str]) -> bool:
    return len(words) == 1 and words[0] in SPELLINGS and not fleet.tanks_hiding(words[0])


def _could_start_on(fleet: Fleet, tank: Tank) -> bool:
    if tank in fleet.pinned_in_shell() or tank.key in bindings.keys_at(fleet, fleet.context.cwd):
        return True
    return not (tank.solo or boundaries.against_choosing(fleet, tank, [fleet.context.cwd]))
