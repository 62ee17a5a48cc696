"""Going on with a session once, when the limit that stopped it resets."""

from __future__ import annotations

import time

from clikae.adapters.registry import ENGINES
from clikae.failover import policy
from clikae.failover.at_limit import AtLimit
from clikae.failover.failover import Failover
from clikae.failover.limit_watcher import LimitWatcher
from clikae.failover.questions import LimitQuestions
from clikae.fuel.read import read_fuel
from clikae.launch.plan import LaunchPlan
from clikae.launch.start import SUPERVISOR
from clikae.model import formatting
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.sessions import live
from clikae.sessions.filters import Filter
from clikae.sessions.progress import open_index
from clikae.store.fleet import Fleet
from clikae.system import processes
from clikae.text.errors import CodedError
from clikae.text.message import Message

_SESSIONS_CHECKED = 10


def wake_once(fleet: Fleet, tank: Tank, questions: LimitQuestions) -> LaunchPlan | Message | None:
    """Returns the launch that resumes the session, or why none is needed here."""
    ENGINES[tank.engine].require_ai()
    [reading] = read_fuel(fleet, [tank])
    if reading.state != "dry":
        return Message("not_dry", tank=tank.key)
    if reading.resets_at is None:
        raise CodedError("reset_unknown", tank=tank.key)
    session, watcher = _stopped_session(fleet, tank)
    found = live.find_open([tank], session.id)
    when = formatting.when(reading.resets_at, time.time())
    if found and watcher.continues_by_itself():
        return Message("engine_will_wake", engine=tank.engine, title=session.title, time=when)
    if found and processes.variable_of(found.pid, SUPERVISOR):
        policy.request_wake(fleet.store, tank, time.time())
        return Message("supervisor_will_wake", title=session.title, time=when)
    if not fleet.context.has_terminal:
        raise CodedError("wake_needs_terminal")
    return _wait_and_resume(fleet, session, reading.resets_at, questions)


def _wait_and_resume(
    fleet: Fleet, session: Session, resets_at: float, questions: LimitQuestions
) -> LaunchPlan | Message | None:
    failover = Failover(fleet, session.tank, [session.cwd], session)
    while time.time() < resets_at:
        failover.count_down(failover.tank, resets_at)
        failover.reload()  # which follows a rename
    session = failover.session or session
    found = live.find_open([session.tank], session.id)
    if found:
        fleet.context.reporter.alert()
        fleet.context.reporter.warn(Message("close_it_to_go_on", place=live.whereabouts(found)))
    while live.find_open([session.tank], session.id):
        time.sleep(1)
    if LimitWatcher.of(session).poll() is None:
        return Message("went_on_meanwhile")
    return AtLimit(failover.fleet, session, questions).wait(for_any=False)


def _stopped_session(fleet: Fleet, tank: Tank) -> tuple[Session, LimitWatcher]:
    for session in open_index(fleet).sessions(Filter(tanks=[tank.key]), _SESSIONS_CHECKED):
        watcher = LimitWatcher.of(session)
        if watcher.poll():
            return session, watcher
    raise CodedError("no_stopped_session", tank=tank.key)
