"""Fuel, live sessions, sessions and jobs, from this machine and the user's other ones.

Each function that asks has one beside it that answers, which `host_server.py` calls.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec

from clikae.fuel import elsewhere
from clikae.fuel.read import read_evidence
from clikae.hosts import arriving, link, places, readings
from clikae.hosts.link import Answer
from clikae.model.host_messages import (
    FuelEvidence,
    SessionSearch,
)
from clikae.model.json_access import Record, instant_at, shallow
from clikae.ops import fuel as fuel_op
from clikae.ops.fuel import Standing
from clikae.store.fleet import Fleet
from clikae.store.logins import is_keychain_locked
from clikae.store.settings import Host
from clikae.text.errors import ClikaeError, CodedError

T = TypeVar("T")
U = TypeVar("U")

# A host that lacks the tank or engine that was asked about just has nothing to list.
_NOTHING_THERE = ("unknown_tank", "unknown_tank_name", "unknown_engine")
_MAX_ROWS = 20_000


class HostStanding(NamedTuple):
    """A tank of some machine. `host` is None for this one."""

    host: str | None
    standing: Standing


def answered(fleet: Fleet, answers: Iterable[Answer[T]]) -> Iterator[tuple[str, T]]:
    """Each host's answer. One that has none costs one warning."""
    for host, details, problem in answers:
        if details is not None:
            yield host.name, details
        elif problem and problem.code not in _NOTHING_THERE:
            fleet.context.reporter.warn(str(problem))


def own_and_theirs(
    fleet: Fleet, own: Callable[[], U], answers: Iterable[Answer[T]]
) -> tuple[U | None, list[tuple[str, T]]]:
    """A tank that was asked about may be on another machine. It is an error if it is on none."""
    try:
        return own(), list(answered(fleet, answers))
    except ClikaeError as error:
        theirs = list(answered(fleet, answers)) if error.code in _NOTHING_THERE else []
        if not theirs:
            raise
        return None, theirs


# Fuel.


def own_evidence(fleet: Fleet) -> FuelEvidence:
    return FuelEvidence(time.time(), list(map(readings.to_send, read_evidence(fleet))))


def ask_for_fuel(remote: link.Link, own: FuelEvidence) -> list[Standing]:
    """A host's tanks. It learns what this machine has seen, and this one what it has."""
    theirs = remote.ask("fuel", own, FuelEvidence)
    elsewhere.save(remote.fleet.store, remote.host.name, readings.by_account(theirs))
    judged = readings.readings_of(remote.fleet, remote.host.name, theirs, own)
    return [Standing(reading, sent.is_next, sent.why) for sent, reading in judged]


def fuel(fleet: Fleet) -> list[HostStanding]:
    hosts = link.listed(fleet)
    own = own_evidence(fleet)
    asked = link.ask_each(fleet, hosts, lambda remote: remote.ask("fuel", own, FuelEvidence))
    evidence = dict(answered(fleet, asked))
    # All are saved before any is judged, so that every row of one account says the same.
    for host, theirs in evidence.items():
        elsewhere.save(fleet.store, host, readings.by_account(theirs))
    found = [HostStanding(None, standing) for standing in fuel_op.standings(fleet)]
    for host, theirs in evidence.items():
        for sent, reading in readings.readings_of(fleet, host, theirs, own):
            is_next = sent.is_next and not reading.is_stuck
            found.append(HostStanding(host, Standing(reading, is_next, sent.why)))
    return found


def answer_fuel(fleet: Fleet, sender: str, theirs: FuelEvidence) -> FuelEvidence:
    elsewhere.save(fleet.store, elsewhere.CALLER + sender, readings.by_account(theirs))
    own = own_evidence(fleet)
    for tank, standing in zip(own.tanks, fuel_op.standings(fleet), strict=False):
        tank.is_next = standing.is_next
        tank.why = standing.why
        tank.is_keychain_locked = is_keychain_locked(fleet, standing.reading.tank)
        tank.problems = [] if tank.is_keychain_locked else tank.problems
    return own


# Lists whose rows are their JSON. Each shape has the keys that this machine goes by.


class LiveRow(msgspec.Struct):
    """A row of `clikae ps`."""

    session: str | None
    title: str | None
    engine: str
    tank: str
    cwd: str | None
    state: str
    since: str | None


class SessionRow(msgspec.Struct):
    """A row of `clikae sessions`."""

    id: str
    ref: str
    title: str
    engine: str
    tank: str
    cwd: str | None
    updated_at: str | None
    snippet: str | None
    live: str | None


class JobRow(msgspec.Struct):
    """A row of `clikae jobs`."""

    id: int
    name: str
    state: str
    reason: str | None
    engine: str | None
    tank: str | None


def ask_for_rows(remote: link.Link, asks: str, details: object, shape: type) -> list[Record]:
    rows = remote.ask(asks, details, list[dict[str, Any]])[:_MAX_ROWS]
    try:
        for row in rows:
            msgspec.convert(shallow(row), shape)
    except (msgspec.ValidationError, RecursionError) as error:
        raise link.nonsense_from(remote.host, str(error)) from None
    return [row | {"host": remote.host.name} for row in rows]


def _rows(
    fleet: Fleet, asks: str, details: object, shape: type, own: Callable[[], Sequence[Any]]
) -> list[Record]:
    """This machine's rows, which it reads while the hosts read theirs, and then the hosts'."""
    hosts = link.listed(fleet)
    asked = link.ask_each(fleet, hosts, lambda remote: ask_for_rows(remote, asks, details, shape))
    here, others = own_and_theirs(fleet, own, asked)
    rows = [row | {"host": None} for row in here or ()]
    return rows + [row for _, theirs in others for row in theirs]


def live_sessions(fleet: Fleet) -> list[Record]:
    return _rows(fleet, "ps", None, LiveRow, lambda: answer_ps(fleet))


def answer_ps(fleet: Fleet) -> list[Any]:
    from clikae.ops import ps

    return [row.as_json() for row in ps.live_sessions(fleet)]


def jobs(fleet: Fleet, ended: int | None) -> list[Record]:
    """`ended` is how many of each machine's ended jobs are wanted, or None for all."""
    return _rows(fleet, "jobs", ended, JobRow, lambda: answer_jobs(fleet, ended))


def answer_jobs(fleet: Fleet, ended: int | None) -> list[Any]:
    from clikae.ops import jobs as jobs_op

    return [jobs_op.as_json(job) for job in jobs_op.listed(fleet, ended)[0]]


def sessions(fleet: Fleet, search: SessionSearch, cwd: str | None) -> list[Record]:
    """The newest first. With `cwd`, those of the same directory on each machine."""
    search.place = places.describe(cwd) if cwd else None
    rows = _rows(fleet, "sessions", search, SessionRow, lambda: _search(fleet, search, cwd))
    return sorted(rows, key=lambda row: -(instant_at(row, "updated_at") or 0))[: search.limit]


def answer_sessions(fleet: Fleet, search: SessionSearch) -> list[Record]:
    if search.place is None:
        return _search(fleet, search, None)
    try:
        _, directory = places.find_directory(search.place, arriving.known_directories(fleet))
    except CodedError:  # the project is not on this machine
        return []
    return _search(fleet, search, str(directory))


def _search(fleet: Fleet, search: SessionSearch, cwd: str | None) -> list[Record]:
    from clikae.sessions import listing, query
    from clikae.sessions.progress import open_index

    index = open_index(fleet)
    words = query.parse(search.query)
    wanted = listing.wanted(
        fleet,
        words,
        cwd,
        search.engine,
        search.tank,
        search.since,
        is_project=search.is_project,
        is_lab=search.is_lab,
    )
    if cwd and not search.is_here_only:
        wanted = index.or_project(wanted)
    return listing.as_json(fleet, index.sessions(wanted, search.limit))


def sessions_matching(fleet: Fleet, hosts: Sequence[Host], words: Sequence[str]) -> list[Record]:
    """The hosts' sessions that the words name, as `clikae resume` takes them."""

    def ask(remote: link.Link) -> list[Record]:
        return ask_for_rows(remote, "matching", list(words), SessionRow)

    return [row for _, rows in answered(fleet, link.ask_each(fleet, hosts, ask)) for row in rows]


def answer_matching(fleet: Fleet, words: list[str]) -> list[Record]:
    from clikae.ops import sessions as sessions_op
    from clikae.sessions import listing

    return listing.as_json(fleet, sessions_op.matching(fleet, words))
