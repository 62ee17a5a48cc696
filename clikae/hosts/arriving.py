"""A carry between machines, on the one that takes the session."""

from __future__ import annotations

import os
import re
import time
from pathlib import Path
from typing import IO

from clikae.adapters.registry import ENGINES
from clikae.fuel import next_tank
from clikae.fuel.read import read_fuel
from clikae.hosts import bundle, places
from clikae.hosts.departing import account_key
from clikae.hosts.link import MAX_MESSAGE_BYTES
from clikae.lab.importing.reading import read_export
from clikae.launch.start import program_of
from clikae.model import formatting
from clikae.model.branch_point import PathRewrite
from clikae.model.consent import Consent, Consents
from clikae.model.host_messages import Arrival, ArrivalWish, Arrived, Departure
from clikae.model.index_entry import IndexEntry
from clikae.model.json_access import text_at
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.model.usage import Response
from clikae.relay import copy_session, importing
from clikae.relay.crossing import Crossing
from clikae.sessions.index import Filter, Index
from clikae.store import boundaries
from clikae.store.fleet import Fleet
from clikae.store.logins import is_keychain_locked
from clikae.system import files, jsonl
from clikae.text.errors import CodedError
from clikae.text.message import Message
from clikae.usage import history

_NOTE = (
    "This conversation was imported from {engine} on another machine. Its earlier tool calls used "
    "that program's tools and that machine's paths: use your own from here on."
)
_RECENT_SESSIONS = 2000


def known_directories(fleet: Fleet) -> list[str]:
    """Those that have been worked in lately, as far as the index knows already."""
    recent = Index(fleet).so_far(Filter(), _RECENT_SESSIONS)
    bound = map(os.path.expanduser, fleet.settings.bindings)
    return [*(session.cwd for session in recent if session.cwd), *bound]


def directory_named(word: str) -> Path:
    """A directory that the other machine's user typed. A relative one is from the home."""
    directory = files.real(Path.home() / os.path.expanduser(word))
    if not directory.is_dir():
        raise CodedError("not_a_directory", directory=formatting.place(directory))
    return directory


def propose(fleet: Fleet, wish: ArrivalWish) -> Arrival:
    """Where the session would go. It changes nothing."""
    departure = wish.departure
    target = _target(fleet, wish)
    is_whole = departure.can_travel_whole and departure.engine == target.engine
    _check(target, is_whole=is_whole)
    if wish.will_start:
        program_of(fleet, target.engine)
    root, directory = _directories(fleet, wish)
    [reading] = read_fuel(fleet, [target])
    warnings = next_tank.billing_warnings(reading)
    if is_keychain_locked(fleet, target):
        warnings.append(Message("keychain_locked_over_ssh"))
    elif reading.is_stuck:
        warnings.append(formatting.tank_state(reading, time.time()))
    if departure.place:
        warnings += places.differences(departure.place, directory)
    needed = _consents(fleet, target, str(directory))
    account = account_key(target)
    return Arrival(
        target.engine, target.name, account, str(directory), str(root), is_whole, needed, warnings
    )


def _target(fleet: Fleet, wish: ArrivalWish) -> Tank:
    departure = wish.departure
    if wish.tank and "/" in wish.tank:
        return fleet.named(wish.tank)
    if wish.tank and wish.tank not in ENGINES:
        return fleet.get(departure.engine, wish.tank)
    engine = wish.tank or departure.engine
    offered = [tank for tank in fleet.of(engine) if not tank.solo]
    same = [
        tank for tank in offered if departure.account and account_key(tank) == departure.account
    ]
    if same or len(offered) == 1:
        return (same or offered)[0]
    if not offered:
        raise CodedError("no_tank_to_arrive_in", engine=engine)
    tanks = ", ".join(tank.key for tank in offered)
    raise CodedError("name_the_tank_there", engine=engine, tanks=tanks)


def _check(target: Tank, *, is_whole: bool) -> None:
    Crossing(target, target).check()  # the checks that any carry's target must pass
    if target.solo:
        raise CodedError("solo_target", target=target.key, engine=target.engine, name=target.name)
    if not is_whole:
        importing.require_importer(target.engine)


def _directories(fleet: Fleet, wish: ArrivalWish) -> tuple[Path, Path]:
    """What takes the place of the project's root, and the session's directory."""
    place = wish.departure.place
    if wish.cwd is not None:
        directory = directory_named(wish.cwd)
    elif earlier := _directory_of_own_copy(fleet, wish.departure):
        directory = earlier
    elif place is not None:
        return places.find_directory(place, known_directories(fleet))
    else:
        raise CodedError("session_has_no_directory")
    depth = len(Path(place.inside).parts) if place else 0
    is_same_subfolder = place and depth and directory.parts[-depth:] == Path(place.inside).parts
    return (directory.parents[depth - 1] if is_same_subfolder else directory), directory


def _directory_of_own_copy(fleet: Fleet, departure: Departure) -> Path | None:
    """A session that comes back goes on where it was, which may be a worktree."""
    copies = (one for one in Index(fleet).named(departure.session) if one.id == departure.session)
    return next((Path(one.cwd) for one in copies if one.cwd and os.path.isdir(one.cwd)), None)


def _consents(fleet: Fleet, target: Tank, directory: str) -> list[Consent]:
    boundary = boundaries.against_choosing(fleet, target, [directory])
    return [boundary.consent] if boundary else []


def take(fleet: Fleet, wish: ArrivalWish, sender: str, file: IO[bytes]) -> Arrived:
    """Put a session into its tank. Until the whole of it has come, the tank is not touched."""
    arrival = propose(fleet, wish)
    target = fleet.get(arrival.engine, arrival.tank)
    departure = wish.departure
    origin = re.sub(r"[^\w.@-]", "-", f"{departure.tank}@{sender}")[:150]
    if arrival.is_whole:
        with bundle.scratch_tank(fleet.store, target.engine, origin) as scratch:
            bundle.unpack(file, scratch)
            session = _moved(scratch, target, departure, arrival)
            arrived = _copy_in(fleet, session, target, Consents(wish.consents))
    else:
        arrived = _import(fleet, wish, arrival, file)
    how = "resume" if arrival.is_whole else "import"
    route = f"{departure.engine}/{origin} → {target.key}"
    fleet.store.add_to_history(f"to: {route} ({how} {departure.session})")
    return arrived


def _path_rewrite(departure: Departure, arrival: Arrival) -> PathRewrite | None:
    place = departure.place
    if place is None or not os.path.isabs(place.root) or place.root == "/":
        return None
    if Path(arrival.root, place.inside) == Path(arrival.cwd):
        return PathRewrite(place.root, arrival.root)
    return PathRewrite(str(Path(place.root, place.inside)), arrival.cwd)


def _moved(scratch: Tank, target: Tank, departure: Departure, arrival: Arrival) -> Session:
    """The session in a scratch tank, with its paths changed to those of this machine."""

    def locate() -> str:
        found = ENGINES[scratch.engine].sessions.find(scratch, [departure.session])
        if found is None:
            raise CodedError("bad_bundle", why=Message("bundle_lacks_session"))
        return found.location

    if move := _path_rewrite(departure, arrival):
        own = ENGINES[target.engine].sessions.find(target, [departure.session])
        bundle.move_project(scratch, locate(), arrival.cwd, move, own.location if own else None)
    now = time.time()
    title = departure.title
    return Session(
        departure.session, scratch, locate(), arrival.cwd, title, None, None, now, 0, now
    )


def _still_allowed(
    fleet: Fleet, target: Tank, cwd: str, given: Consents, *, is_whole: bool
) -> Tank:
    """Check the tank and its boundaries again. Call it under the store's lock."""
    target = fleet.require_same(target)
    _check(target, is_whole=is_whole)
    given.require_still(_consents(fleet, target, cwd))
    return target


def _copy_in(fleet: Fleet, session: Session, target: Tank, given: Consents) -> Arrived:
    store = ENGINES[target.engine].sessions
    responses: list[Response] = []
    for log in store.list_logs(session.tank):
        entry = IndexEntry()
        store.extend(entry, log.location, store.storage.read_since(log.location))
        responses += entry.responses.values()
    # What this machine's own copy has spent must be counted first, or it would be set aside too.
    Index(fleet).update()
    with fleet.locked() as current:
        target = _still_allowed(current, target, str(session.cwd), given, is_whole=True)
        notes = copy_session.about_the_copy(session, target)
        history.note_paid_elsewhere(current, responses)
        _, kept_as = copy_session.copy_session(current, session, target, is_from_a_host=True)
    if kept_as:
        notes.append(Message("old_copy_kept", session_id=kept_as))
    return Arrived(session.id, notes)


def _import(fleet: Fleet, wish: ArrivalWish, arrival: Arrival, file: IO[bytes]) -> Arrived:
    departure = wish.departure
    export = jsonl.parse(file.read(MAX_MESSAGE_BYTES))
    if not (export and isinstance(export.get("steps"), list)):
        raise CodedError("bad_bundle", why=Message("bundle_cut_short"))
    move = _path_rewrite(departure, arrival)
    run = read_export(Path(departure.session), move.applied(export) if move else export)
    note = _NOTE.format(engine=departure.engine)
    imported, _ = importing.fitted(
        fleet, reversed(run.steps), run.left_out, departure.title, arrival.cwd, note
    )
    engine = ENGINES[arrival.engine]
    target = fleet.get(arrival.engine, arrival.tank)
    with fleet.locked() as current:
        given = Consents(wish.consents)
        target = _still_allowed(current, target, arrival.cwd, given, is_whole=False)
        location = engine.writer.write_import(target, imported)
    losses = text_at(export, "losses") or ""
    return Arrived(engine.sessions.id_of(location), [Message("came_as_import", losses=losses)])
