"""Asking the engines themselves for their figures, where that costs no model call."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from clikae.adapters.registry import ENGINES
from clikae.fuel import live_readings
from clikae.fuel.read import read_fuel
from clikae.launch.probe import starter
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.store.global_login import is_in_use
from clikae.store.logins import read_login
from clikae.system.stdio_rpc import NoAnswerError
from clikae.text.errors import ClikaeError

TIMEOUT_SECONDS = 20
_MAX_AT_ONCE = 12


def refresh(fleet: Fleet, tanks: Sequence[Tank], timeout: float = TIMEOUT_SECONDS) -> list[str]:
    """Ask about all these tanks at once. Returns a line for each that brought no figures."""
    with ThreadPoolExecutor(_MAX_AT_ONCE) as pool:
        outcomes = pool.map(lambda tank: _refresh(fleet, tank, timeout), tanks)
        return [f"{tank.key} was not refreshed: {why}." for tank, why in zip(tanks, outcomes, strict=True) if why]


def _refresh(fleet: Fleet, tank: Tank, timeout: float) -> str | None:
    if not tank.path.is_dir():  # the gauge says more
        return "its folder cannot be reached"
    login = read_login(tank, [])
    # An engine with no command for signing in starts its sign-in whenever it finds its login refused.
    would_sign_in = not ENGINES[tank.engine].sign_in and read_fuel(fleet, [tank])[0].state == "signed_out"
    if login.missing or would_sign_in:
        return "it is signed out"
    if not is_in_use(fleet, tank):
        return f"{tank.engine} can be asked only about the active tank"
    try:
        adapter = ENGINES[tank.engine].fuel
        with starter(fleet, tank, timeout) as start:
            figures = adapter.ask(tank, start)
        if not figures:
            return "it gave no figures"
        live_readings.add(fleet.store, tank, login.account.identity, figures)
    except ClikaeError as error:
        return error.cause
    except (NoAnswerError, OSError) as error:
        return str(error)
    return None
