"""Tanks and sessions as lines of text."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterator, Sequence

from clikae.adapters.registry import ENGINES
from clikae.cli import output
from clikae.fuel import next_tank
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.open_session import OpenSession
from clikae.model.plain_text import shorten
from clikae.model.session import Session, believable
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
    rows = [
        (
            reading.tank.key,
            reading.account.email or "-",
            reading.account.plan or "-",
            formatting.usage(reading) or "-",
            (formatting.provenance(reading, now) or "-", output.DIM),
            (
                " · ".join([formatting.verdict(reading, now), *_remarks(reading, now, next_tanks)]),
                _COLOURS.get(reading.state, ""),
            ),
        )
        for reading in readings
    ]
    output.table(("TANK", "ACCOUNT", "PLAN", "USED", "SEEN", "STATE"), rows, indent=indent)
    for reading in readings:
        for problem in reading.problems:
            output.warn(f"{reading.tank.key}: {problem}")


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


def sessions(
    found: Sequence[Session], *, indent: str = "", places: bool = False, terms: Sequence[str] = ()
) -> None:
    from clikae.sessions import listing, retention

    now = time.time()
    open_now = listing.where_open(found)
    width = distinct_length(list({session.id for session in found}))

    def title(session: Session, open_session: OpenSession | None) -> str:
        notes = (
            "diverged" if session.diverged else None,
            open_session and open_session.state,
            retention.expiry_warning(session, now),
        )
        return shorten(session.title, 80) + "".join(f"  [{note}]" for note in notes if note)

    rows = [
        (
            (session.short_reference(width), output.DIM),
            session.tank.key,
            formatting.age(now - session.updated_at)
            if believable(session.updated_at, now)
            else "future",
            (formatting.place(session.cwd) if places else "", output.DIM),
            title(session, open_session),
        )
        for session, open_session in zip(found, open_now, strict=True)
    ]
    for session, cells in zip(found, output.aligned(rows), strict=True):
        output.write(indent, *cells)
        if session.snippet and session.snippet != session.title:
            output.write(indent, "    ", *_marked(session.snippet, terms))
    for expiring in {
        session.tank: session for session in found if retention.expiry_warning(session, now)
    }.values():
        output.err((retention.advice(expiring), output.YELLOW))


def distinct_length(ids: Sequence[str]) -> int:
    """Enough of each id to tell it from the rest.

    codex's and grok's start with the time, so share a lot.
    """
    return next(
        (
            length
            for length in (13, 18, 23)
            if len({session_id[:length] for session_id in ids}) == len(ids)
        ),
        100,
    )


def _marked(text: str, terms: Sequence[str]) -> Iterator[output.Cell]:
    from clikae.sessions.query import spans

    done = 0
    for start, end in spans(text, terms):
        yield from ((text[done:start], output.DIM), (text[start:end], output.YELLOW))
        done = end
    yield text[done:], output.DIM
