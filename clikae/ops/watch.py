"""Watching a session that clikae did not start, and carrying it at a limit."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.engine import Engine
from clikae.failover import notifications
from clikae.failover.at_limit import AtLimit
from clikae.failover.limit_watcher import LimitWatcher
from clikae.failover.questions import LimitQuestions
from clikae.fuel.limit_pattern import limit_pattern
from clikae.fuel.read import read_fuel
from clikae.launch.plan import LaunchPlan
from clikae.launch.start import SUPERVISOR, program_of
from clikae.model.consent import Consent
from clikae.model.fuel import Reading
from clikae.model.open_session import OpenSession
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.ops import which_tank
from clikae.relay import carry, route, tos_notice
from clikae.sessions import live
from clikae.sessions.filters import Filter
from clikae.sessions.index import Index
from clikae.store import boundaries
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import log, processes
from clikae.text.message import Message

_CONSENT_FILE = "auto-relay-consent"
_POLL_SECONDS = 0.5
_FUEL_POLL_SECONDS = 2


class Watch(NamedTuple):
    """What to watch, and where its work is to go."""

    tank: Tank
    target: Tank | None  # None for the reserve
    pattern: re.Pattern[str] | None
    consents: list[Consent]  # for a boundary before the target, as of when the user named it


def find_tank(fleet: Fleet, engine: Engine, name: str | None) -> Tank:
    engine.require_ai()
    return which_tank.require(fleet, engine.name, "watch", name)


def propose(fleet: Fleet, tank: Tank, to: str | None, pattern: str | None) -> Watch:
    target = route.find_target(fleet, read_fuel(fleet), tank, [to]) if to else None
    if target:
        carry.check_target(tank, target)
        program_of(fleet, target.engine)
    boundary = boundaries.between(fleet, tank, target, [fleet.context.cwd]) if target else None
    return Watch(
        tank, target, limit_pattern(fleet.context, pattern), [boundary.consent] if boundary else []
    )


def consent_path(store: Store) -> Path:
    """The file whose presence lets `watch --auto` carry without asking."""
    return store.root / _CONSENT_FILE


def allow_auto(store: Store, agrees: Callable[[], bool]) -> bool:
    """Whether `watch` may carry without asking. `agrees` asks the user, who has not said so yet."""
    tos_notice.show(store)
    if not consent_path(store).exists() and agrees():
        store.save(_CONSENT_FILE, "")
    return consent_path(store).exists()


def wait_until_dry(fleet: Fleet, tank: Tank) -> Reading:
    while True:
        [reading] = read_fuel(fleet, [tank])
        if reading.state == "dry":
            return reading
        time.sleep(_FUEL_POLL_SECONDS)


def run(
    fleet: Fleet, watch: Watch, questions: LimitQuestions, *, auto: bool
) -> LaunchPlan | Message | None:
    """Wait for a limit, and act on it. Returns the launch that goes on, or why none is needed."""
    fleet, session, watcher = _wait_for_limit(fleet, watch)
    reporter = fleet.context.reporter
    reporter.alert()
    if watcher.limit:
        notifications.limit_hit(fleet, session.tank, watcher.limit, session.id)
    reporter.warn(Message("session_hit_limit", title=session.title))
    excuse = _wait_until_free(fleet, session, watcher, questions)
    if excuse:
        log.info("did not move", tank=session.tank.key, session=session.id, why=excuse.code)
        return excuse
    auto = auto and consent_path(fleet.store).exists()  # it may have been taken back meanwhile
    at_limit = AtLimit(fleet, watcher.session(fleet) or session, questions)
    return at_limit.move(
        "full" if auto else "ask",
        unattended=auto,
        to=watch.target,
        may_leave_boundary=bool(watch.consents),
    )


def _wait_for_limit(fleet: Fleet, watch: Watch) -> tuple[Fleet, Session, LimitWatcher]:
    """The fleet as it is when the limit comes, and the session that met it."""
    tank = watch.tank

    def newest_here() -> str | None:
        found = Index(fleet).sessions(Filter(cwd=fleet.context.cwd, tanks=[tank.key]), 1)
        return found[0].location if found else None

    watcher = LimitWatcher(tank, newest_here, since=0, pattern=watch.pattern)
    dismissed = None
    while True:
        if not os.path.isdir(tank.path):  # follow it if it was renamed
            fleet = fleet.reloaded()
            tank = fleet.find_again(tank) or fleet.require_same(tank)
            watcher = LimitWatcher(tank, newest_here, since=0, pattern=watch.pattern)
        watcher.poll()
        limit = watcher.reason_to_move(chosen_by_clikae=False)
        # The record may hold a limit that has reset, that came with a carry, or that was carried.
        if limit not in (None, dismissed):
            fleet = fleet.reloaded()
            is_stuck = watch.pattern or read_fuel(fleet, [tank])[0].is_stuck
            session = watcher.session(fleet) if is_stuck else None
            if session and Index(fleet).by_id(session.id).tank.key == session.tank.key:
                return fleet, session, watcher
            log.info("passed over an old limit", tank=tank.key, is_stuck=bool(is_stuck))
            dismissed = limit
        time.sleep(_POLL_SECONDS)


def _wait_until_free(
    fleet: Fleet, session: Session, watcher: LimitWatcher, questions: LimitQuestions
) -> Message | None:
    """Wait until no other program would go on with the session. If one has, returns the news."""

    def other_program() -> OpenSession | None:
        return live.find_open([session.tank], session.id) if watcher.continues_by_itself() else None

    def is_stopped() -> bool:
        watcher.poll()
        return watcher.reason_to_move(chosen_by_clikae=False) is not None

    found = live.find_open([session.tank], session.id)
    if found and processes.variable_of(found.pid, SUPERVISOR):
        return Message("already_supervised")
    time.sleep(_POLL_SECONDS)  # the engine notes that it will go on just after it notes the limit
    other = other_program()
    if other:
        fleet.context.reporter.warn(Message("would_go_on_by_itself", place=live.whereabouts(other)))
    while other_program() and is_stopped():
        if questions.pressed_enter_within(_POLL_SECONDS):
            break
    if is_stopped():
        return None
    return Message("went_on_by_itself")
