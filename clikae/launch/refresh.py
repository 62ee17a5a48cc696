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
from clikae.store.logins import account_of, is_signed_out
from clikae.store.tank_folder import require_folder
from clikae.system.stdio_rpc import NoAnswerError
from clikae.text.errors import ClikaeError
from clikae.text.message import Message

TIMEOUT_SECONDS = 20
_MAX_AT_ONCE = 12


def refresh(fleet: Fleet, tanks: Sequence[Tank], timeout: float = TIMEOUT_SECONDS) -> list[str]:
    """Ask about all these tanks at once. Returns a line for each that brought no figures."""
    with ThreadPoolExecutor(_MAX_AT_ONCE) as pool:
        outcomes = pool.map(lambda tank: _refresh(fleet, tank, timeout), tanks)
        return [
            Message("not_refreshed", tank=tank.key, why=why)
            for tank, why in zip(tanks, outcomes, strict=True)
            if why
        ]


def _refresh(fleet: Fleet, tank: Tank, timeout: float) -> str | None:
    """Ask about one tank. Returns why that brought no figures, if it did not."""
    try:
        require_folder(tank, may_be_empty=True)
        obstacle = _why_not_ask(fleet, tank)
        if obstacle:
            return obstacle
        with starter(fleet, tank, timeout) as start:
            figures = ENGINES[tank.engine].fuel.ask(tank, start)
        if not figures:
            return Message("gave_no_figures")
        live_readings.add(fleet.store, tank, account_of(tank).identity, figures)
    except ClikaeError as error:
        return error.cause
    except (NoAnswerError, OSError) as error:
        return str(error)
    return None


def _why_not_ask(fleet: Fleet, tank: Tank) -> str | None:
    if not ENGINES[tank.engine].fuel.can_be_asked:
        return Message("cannot_be_asked", engine=tank.engine)
    # An engine with no command for signing in starts its sign-in whenever its login is refused.
    would_sign_in = (
        not ENGINES[tank.engine].sign_in and read_fuel(fleet, [tank])[0].state == "signed_out"
    )
    if would_sign_in or is_signed_out(fleet, tank):
        return Message("it_is_signed_out")
    if not is_in_use(fleet, tank):
        return Message("only_active_can_be_asked", engine=tank.engine)
    return None
