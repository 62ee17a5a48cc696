"""Signing in to a tank, with the vendor's own sign-in."""

from __future__ import annotations

import signal
from collections.abc import Sequence
from typing import NamedTuple

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.launch.plan import plan_launch
from clikae.launch.start import program_of, start_supervised
from clikae.model.tank import Account, Tank
from clikae.store.fleet import Fleet
from clikae.store.logins import on_one_account, stored_login
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message


class SignedIn(NamedTuple):
    """Who is now signed in to a tank, and what the user should be told."""

    news: str
    warnings: list[str]


def check(fleet: Fleet, engine: Engine) -> None:
    """Refuse a sign-in that could not run, before a tank is made for it."""
    program_of(fleet, engine.name)
    if not (engine.sign_in or engine.machine_wide):
        raise CodedError("no_sign_in_command", engine=engine.name)


def sign_in(fleet: Fleet, tank: Tank, args: Sequence[str] = ()) -> SignedIn:
    """Run the sign-in on this terminal. `args` are for it."""
    engine = ENGINES[tank.engine]
    plan = plan_launch(fleet, tank, [*engine.sign_in.split(), *args], bare=True)
    for warning in plan.warnings:
        fleet.context.reporter.warn(warning)
    code = start_supervised(fleet, plan).wait_to_the_end()
    if code == -signal.SIGINT:
        raise KeyboardInterrupt
    login = stored_login(tank, [])
    if code or login.missing:
        raise not_finished(tank)
    engine.login.finish_sign_in(tank)
    return SignedIn(_who(tank, login.account), _about_twins(fleet.reloaded(), tank))


def not_finished(tank: Tank) -> ClikaeError:
    return CodedError("sign_in_failed", tank=tank.key, engine=tank.engine, name=tank.name)


def _who(tank: Tank, account: Account) -> Message:
    if account.email is None:
        return Message("signed_in", tank=tank.key)
    who = f"{account.email} ({account.plan})" if account.plan else account.email
    return Message("signed_in_as", tank=tank.key, who=who)


def _about_twins(fleet: Fleet, tank: Tank) -> list[str]:
    twins = [
        other.key
        for other in fleet.of(tank.engine)
        if other.key != tank.key and on_one_account(tank, other)
    ]
    if not twins:
        return []
    return [Message("signed_in_twice", tanks=", ".join(twins), engine=tank.engine, name=tank.name)]
