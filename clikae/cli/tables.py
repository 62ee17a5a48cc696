"""Tanks as lines of text."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence

from clikae.adapters.registry import ENGINES
from clikae.cli import output
from clikae.fuel import forecast, next_tank
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.tank import Tank
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.text.message import Message

NO_TANKS = Message("no_tanks_hint")

_COLOURS = {"ready": output.GREEN, "low": output.YELLOW, "dry": output.RED}


def fuel(
    readings: Sequence[Reading], *, indent: str = "", next_tanks: Collection[Tank] = ()
) -> None:
    if not readings:
        output.write(indent, NO_TANKS)
        return
    now = time.time()
    rows: list[dict[str, output.Cell]] = [
        {
            "TANK": reading.tank.key,
            "ACCOUNT": reading.account.email or "-",
            "PLAN": reading.account.plan or "-",
            "USED": formatting.usage(reading) or "-",
            "SEEN": (formatting.provenance(reading, now) or "-", output.DIM),
            "STATE": (
                " · ".join([formatting.verdict(reading, now), *_remarks(reading, now, next_tanks)]),
                _COLOURS.get(reading.state, ""),
            ),
        }
        for reading in readings
    ]
    output.table(*_fitted(rows, output.room() - len(indent)), indent=indent)
    ahead = [
        (reading.tank.key, " · ".join(words))
        for reading in readings
        if (words := forecast.of(reading, now).in_words(now))
    ]
    if ahead:
        output.write(f"\n{indent}", (Message("at_this_pace"), output.DIM))
        output.table((), ahead, indent=f"{indent}  ")
    for reading in readings:
        for problem in reading.problems:
            output.warn(f"{reading.tank.key}: {problem}")


def _fitted(
    rows: Sequence[dict[str, output.Cell]], room: int
) -> tuple[list[str], list[list[output.Cell]]]:
    """The heading and the cells. Where the lines would wrap, they go without plan and account."""
    for left_out in ((), ("PLAN",), ("PLAN", "ACCOUNT")):
        heading = [name for name in rows[0] if name not in left_out]
        cells = [[row[name] for name in heading] for row in rows]
        lines = ("".join(text for text, _ in line) for line in output.aligned([heading, *cells]))
        if all(output.width_of(line) <= room for line in lines):
            break
    return heading, cells


def _remarks(reading: Reading, now: float, next_tanks: Collection[Tank]) -> list[str]:
    remarks = ["next"] if reading.tank in next_tanks else []
    billing = next_tank.billing_of(reading)
    if billing:
        remarks.append(billing)
    if not reading.resets_at and (fullest := formatting.next_reset(reading, now)):
        remarks.append(fullest)
    if reading.tank.solo:
        remarks.append("solo")
    if ENGINES[reading.tank.engine].machine_wide:
        remarks.append(formatting.MACHINE_WIDE)
    return remarks


def binding_rows(fleet: Fleet) -> list[tuple[str, str]]:
    """Each bound directory, and its tanks."""
    return [
        (formatting.place(folder), bindings.labels(fleet, folder))
        for folder in sorted(fleet.settings.bindings)
    ]
