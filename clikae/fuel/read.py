"""Reading each tank's fuel. This is the package's entry point."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.fuel import collect, elsewhere
from clikae.fuel.rules import judge
from clikae.fuel.shared_logs import SharedLogs, top_folder
from clikae.model.fuel import Observation, Reading
from clikae.model.tank import Account, Login, Tank
from clikae.store.fleet import Fleet
from clikae.store.logins import is_keychain_locked, read_login
from clikae.store.tank_folder import require_folder
from clikae.system import files
from clikae.text.errors import ClikaeError
from clikae.text.message import Message


class Evidence(NamedTuple):
    """What this machine has seen of one tank, and the reading that all machines' evidence gives."""

    login: Login
    observations: list[Observation]
    reading: Reading


def read_fuel(fleet: Fleet, tanks: Sequence[Tank] | None = None) -> list[Reading]:
    """A reading for each of these tanks; by default, for every AI tank in burn order."""
    return [evidence.reading for evidence in read_evidence(fleet, tanks)]


def behind_locked_keychain(reading: Reading) -> Reading:
    """A login that cannot be reached over ssh is not one that is signed out."""
    if reading.state == "signed_out":
        reading = reading._replace(state="unknown", vendor_words=None)
    return reading._replace(problems=(*reading.problems, Message("keychain_locked_over_ssh")))


def read_evidence(fleet: Fleet, tanks: Sequence[Tank] | None = None) -> list[Evidence]:
    now = time.time()
    if tanks is None:
        tanks = fleet.ai_tanks
    else:  # they may come from an earlier fleet, and have been made solo since
        tanks = [tank if tank in fleet.tanks else fleet.require_same(tank) for tank in tanks]
    engines = {tank.engine for tank in tanks}
    problems: dict[Tank, list[str]] = {tank: [] for tank in fleet.tanks if tank.engine in engines}
    logins = {tank: read_login(fleet, tank, found) for tank, found in problems.items()}

    # An unknown account matches no other.
    accounts = {
        tank: (tank.engine, login.account.identity or tank) for tank, login in logins.items()
    }
    twins = {
        tank: [t for t in accounts if t != tank and accounts[t] == accounts[tank]] for tank in tanks
    }
    links = {
        engine: SharedLogs(
            {tank: login.account for tank, login in logins.items() if tank.engine == engine}
        )
        for engine in engines
    }
    seen = {
        tank: collect.gather(
            fleet.store, tank, logins[tank], links[tank.engine], now, problems[tank]
        )
        for tank in {*tanks, *(twin for group in twins.values() for twin in group)}
    }
    on_other_machines = elsewhere.load(fleet)

    def reading(tank: Tank) -> Reading:
        problem = _folder_problem(tank)
        if problem:  # its twins and its stored readings must not make it a reserve
            return Reading(tank, problems=(problem,))
        shared = [
            observation._replace(source=f"{observation.source} of {twin.key}")
            for twin in twins[tank]
            for observation in seen[twin]
        ]
        shared += on_other_machines.get(logins[tank].account.key_on(tank.engine) or "", [])
        verdict = judge(tank, logins[tank], seen[tank], shared, now)
        verdict = verdict._replace(problems=tuple(dict.fromkeys(problems[tank])))
        if verdict.state == "signed_out" and is_keychain_locked(fleet, tank):
            verdict = behind_locked_keychain(verdict)
        return verdict._replace(
            twins=tuple(twin.key for twin in twins[tank]),
            # Twins spend one quota, so what is kept back on one is kept back on all.
            keep_back=max(fleet.settings.keep_back(one.key) for one in (tank, *twins[tank])),
            allow_billed=fleet.settings.allow_billed(tank.key),
        )

    return [Evidence(logins[tank], seen[tank], reading(tank)) for tank in tanks]


def _folder_problem(tank: Tank) -> str | None:
    """Why a tank's folder cannot be used at all, as when its disk is not mounted."""
    try:
        require_folder(tank, may_be_empty=True)
        files.entries(tank.path)
    except ClikaeError as error:
        return str(error)
    return None


def shared_folders(fleet: Fleet) -> list[tuple[str, str, list[Tank]]]:
    """Each link by which AI tanks share a folder of sessions or logs: the link, its target, and
    those tanks.
    """
    found = []
    for engine in dict.fromkeys(tank.engine for tank in fleet.ai_tanks):
        tanks = fleet.of(engine)
        links = SharedLogs(dict.fromkeys(tanks, Account()))
        tops = {ENGINES[engine].sessions_folder}
        for tank in tanks:
            tops |= {top_folder(tank, log.location) for log in collect.logs_of(tank, [])}
        for top in sorted(tops):
            for tank, link, target in links.links_under(top):
                others = links.other_tanks_through(tank, link, top)
                if others:
                    found.append((link, target, [tank, *others]))
    return found


def last_to_use(fleet: Fleet, tanks: Sequence[Tank], location: str) -> Tank | None:
    """Which of the tanks that share a session's file ran its last turn.

    None if the file does not show it.
    """
    turns = [seen for seen in collect.observe_log(tanks[0], location) if seen.kind != "usage"]
    if not turns:
        return None
    authors, is_certain = collect.shared_logs_of(fleet, tanks[0]).authors(turns[-1], list(tanks))
    return authors[0] if is_certain else None
