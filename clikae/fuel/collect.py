"""Gathering all that is on record about one tank's fuel."""

from __future__ import annotations

import json
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from clikae.adapters.abilities.fuel import FuelSource
from clikae.adapters.registry import ENGINES
from clikae.fuel import inherited_records, live_readings, login_history
from clikae.fuel.shared_logs import SharedLogs
from clikae.model.fuel import DAY, HOUR, WEEK, Observation, condensed
from clikae.model.json_access import instant_at
from clikae.model.plain_text import one_line
from clikae.model.session import CLOCK_SLACK, SessionRef
from clikae.model.tank import Login, Tank
from clikae.model.version import VERSION
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of, stored_login
from clikae.store.store import Store, stored_key
from clikae.system import files, log
from clikae.text.errors import UnreadableError, as_notice

LONGEST_LIMIT = 35 * DAY
_CACHE_FORMAT = 4  # raise it whenever the same records would now be read differently


class _Scan(NamedTuple):
    """How far one log has been read, and what it showed. This is what the cache holds."""

    size: int
    changed_ns: int
    cursor: str
    memo: dict[str, Any]
    observations: list[Observation]


def path_of(store: Store, tank: Tank) -> Path:
    return store.cache / "fuel" / f"{stored_key(tank)}.json"


def gather(
    store: Store, tank: Tank, login: Login, shared: SharedLogs, now: float, problems: list[str]
) -> list[Observation]:
    if not ENGINES[tank.engine].is_ai:
        return []
    adapter = ENGINES[tank.engine].fuel
    account = login.account
    points = inherited_records.load(store, tank, account.identity, problems)
    is_own = ownership(store, tank, login, points.inherited)
    found = points.own + _logged(store, tank, is_own, shared, now, problems)
    with log.ignoring(UnreadableError, OSError):  # reading the login has reported it
        found = adapter.reconcile(tank, found)
    try:
        live = live_readings.load(store, tank)
        found += live.observations if live.account == account.identity else []
    except UnreadableError as error:
        problems.append(as_notice(error))
    try:
        found += _dry_marker(store, tank, now)
    except UnreadableError as error:
        problems.append(as_notice(error))
    return [seen for seen in found if _is_believable(seen, now)]


def _is_believable(seen: Observation, now: float) -> bool:
    """Whether a record's time is not too far in the future.

    A record from a fast clock would hide later ones. A limit gets more leeway than a reply, as dry
    is safer.
    """
    return seen.at < now + (CLOCK_SLACK if seen.kind in ("reply", "usage") else DAY)


def observe_log(tank: Tank, location: str) -> list[Observation]:
    """All that one log shows, whoever's it is."""
    adapter = ENGINES[tank.engine].fuel
    return _scan(adapter, adapter.storage.describe(location), None).observations


def ownership(
    store: Store, tank: Tank, login: Login, inherited: set[float]
) -> Callable[[Observation], bool]:
    """Returns a predicate: is a record about the account that is signed in to the tank now?"""
    was_signed_in = login_history.was_signed_in(store, tank, login, time.time())

    def is_own(seen: Observation) -> bool:
        served_by_another = seen.organisation and login.account.organisation not in (
            None,
            seen.organisation,
        )
        return not served_by_another and seen.at not in inherited and was_signed_in(seen.at)

    return is_own


def own_in(fleet: Fleet, tank: Tank, locations: Iterable[str]) -> list[Observation]:
    """What these files say of the tank's own account."""
    store = fleet.store
    login = stored_login(tank, [])
    is_own = ownership(
        store,
        tank,
        login,
        inherited_records.load(store, tank, login.account.identity, []).inherited,
    )
    shared = shared_logs_of(fleet, tank)
    found = []
    for location in locations:
        with suppress(FileNotFoundError):
            found += shared.credited(
                tank, shared.tanks_sharing(tank, location), observe_log(tank, location)
            )
    return [seen for seen in found if is_own(seen)]


def shared_logs_of(fleet: Fleet, tank: Tank) -> SharedLogs:
    """The links between this tank and the others of its engine."""
    others = [other for other in fleet.of(tank.engine) if other.key != tank.key]
    return SharedLogs({holder: account_of(holder) for holder in (tank, *others)})


def note_witnessed(fleet: Fleet, tank: Tank, location: str, seen: Observation) -> None:
    """Keep a limit or refusal that clikae saw happen on this tank, if its file could not show later
    whose it was.
    """
    shared = shared_logs_of(fleet, tank)
    sharers = shared.tanks_sharing(tank, location)
    if seen not in shared.credited(tank, sharers, [seen]):
        live_readings.add(
            fleet.store, tank, account_of(tank).identity, [seen._replace(made_by=None)]
        )


def preserve(fleet: Fleet, tank: Tank, session: SessionRef) -> None:
    """Keep what a session says of the tank's fuel, before the session is deleted."""
    if session.changed_ns / 1e9 <= time.time() - LONGEST_LIMIT:
        return
    store = fleet.store
    own = own_in(fleet, tank, [session.location])
    if own:
        point = inherited_records.CarryPoints(set(), [seen for seen in own if seen.kind != "usage"])
        session_id = ENGINES[tank.engine].sessions.id_of(session.location)
        with store.writing():
            inherited_records.record(
                store, tank, tank, account_of(tank).identity, session_id, point
            )


def logs_of(tank: Tank, problems: list[str]) -> list[SessionRef]:
    """The tank's logs, newest first.

    A folder that cannot be read is named, and the others are still read.
    """
    found, error = files.readable(ENGINES[tank.engine].fuel.logs(tank))
    if error:
        problems.append(as_notice(error))
    return sorted(found, key=lambda ref: -ref.changed_ns)


def _logged(
    store: Store,
    tank: Tank,
    is_own: Callable[[Observation], bool],
    shared: SharedLogs,
    now: float,
    problems: list[str],
) -> list[Observation]:
    adapter = ENGINES[tank.engine].fuel
    cache = path_of(store, tank)
    known = _load(cache)
    scans = {}
    found: list[Observation] = []
    # Past the last week, a log matters only if it could hold a limit that no reply has ended.
    horizon = now - LONGEST_LIMIT
    for ref in logs_of(tank, problems):
        if ref.changed_ns / 1e9 < horizon:
            break
        try:
            scans[ref.location] = scan = _scan(adapter, ref, known.get(ref.location))
        except FileNotFoundError:
            continue
        except OSError as error:
            problems.append(as_notice(files.unreadable(ref.location, error)))
            continue
        credited = shared.credited(
            tank, shared.tanks_sharing(tank, ref.location), scan.observations
        )
        own = [seen for seen in credited if is_own(seen)]
        horizon = max(
            [horizon, *(min(seen.at, now - WEEK) for seen in own if seen.kind == "reply")]
        )
        found += own
    if scans != known:
        _save(cache, scans)
    return found


def _scan(adapter: FuelSource, ref: SessionRef, before: _Scan | None) -> _Scan:
    if before and before[:2] == (ref.size, ref.changed_ns):
        return before
    lines = adapter.storage.read_since(ref.location, before.cursor if before else None)
    memo, earlier = (
        (dict(before.memo), before.observations) if before and lines.is_continued else ({}, [])
    )
    observations = condensed([*earlier, *adapter.observe(ref, lines, memo)])
    return _Scan(ref.size, ref.changed_ns, lines.cursor(), memo, observations)


def _seal(body: str) -> str:
    """A checksum that ties a cache to its exact bytes, and to the code that wrote it."""
    return f"{VERSION} {_CACHE_FORMAT} {zlib.crc32(body.encode())}"


def _load(cache: Path) -> dict[str, _Scan]:
    with log.ignoring(UnreadableError):  # the logs are read afresh
        seal, _, body = (files.read_text(cache) or "").partition("\n")
        if seal == _seal(body):
            return {
                path: _Scan(
                    size, changed_ns, cursor, memo, [Observation(*seen) for seen in observations]
                )
                for path, (size, changed_ns, cursor, memo, observations) in json.loads(body).items()
            }
    return {}


def _save(cache: Path, scans: dict[str, _Scan]) -> None:
    body = json.dumps(scans, separators=(",", ":"))
    with log.ignoring(OSError), files.locked(cache.with_name(".lock")):
        # Without a cache it is only slower.
        files.write_text(cache, f"{_seal(body)}\n{body}", durable=False)


def _dry_marker(store: Store, tank: Tank, now: float) -> list[Observation]:
    """The note that the bash clikae's `burn` leaves on a dry tank."""
    epoch, _, words = store.text(f"dry/{stored_key(tank)}").strip().partition("\t")
    lifetime = store.context.environment.get("CLIKAE_DRY_TTL", "")
    at = instant_at(float(epoch)) if epoch.isdecimal() else None
    if not at or not ENGINES[tank.engine].trusts_dry_marker:
        return []
    if now - at > (float(lifetime) if lifetime.isdecimal() else 6 * HOUR):
        return []
    from clikae.adapters.resets import reset_time

    resets_at = reset_time(words, at, same_day=True)
    return [
        Observation("limit", at, "dry marker", resets_at=resets_at, words=one_line(words) or None)
    ]
