"""Tanks and sessions as lines of text."""

from __future__ import annotations

import time
from collections.abc import Sequence

from clikae.adapters.registry import ENGINES
from clikae.cli import output
from clikae.model import phrases
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.model.text import shorten

NO_TANKS = "No tanks yet. Make one with `clikae init claude work`, or look around with `clikae demo`."

_COLOURS = {"ready": output.GREEN, "low": output.YELLOW, "dry": output.RED}


def fuel(readings: Sequence[Reading], *, indent: str = "") -> None:
    if not readings:
        output.write(indent, NO_TANKS)
        return
    now = time.time()
    rows = [
        (
            reading.tank.key,
            reading.account.email or "-",
            reading.account.plan or "-",
            phrases.usage(reading) or "-",
            (phrases.provenance(reading, now) or "-", output.DIM),
            (
                " · ".join([phrases.verdict(reading, now), *_remarks(reading, now)]),
                _COLOURS.get(reading.state, ""),
            ),
        )
        for reading in readings
    ]
    output.table(("TANK", "ACCOUNT", "PLAN", "USED", "SEEN", "STATE"), rows, indent=indent)
    for reading in readings:
        for problem in reading.problems:
            output.warn(f"{reading.tank.key}: {problem}")


def _remarks(reading: Reading, now: float) -> list[str]:
    remarks = []
    if not reading.resets_at and (fullest := phrases.next_reset(reading, now)):
        remarks.append(fullest)
    if reading.tank.solo:
        remarks.append("solo")
    if ENGINES[reading.tank.engine].machine_wide:
        remarks.append(phrases.MACHINE_WIDE)
    return remarks


def sessions(found: Sequence[Session], *, indent: str = "") -> None:
    now = time.time()
    rows = [
        ((one.id, output.DIM), one.tank.key, phrases.age(now - one.updated_at), shorten(one.title, 80))
        for one in found
    ]
    output.table((), rows, indent=indent)
