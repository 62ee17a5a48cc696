"""Running an engine under a supervisor.

It runs at every launch, so it loads `failover` only if the engine stays up.
"""

from __future__ import annotations

import time
from contextlib import closing

from clikae.adapters.registry import ENGINES
from clikae.cli import output
from clikae.launch.plan import LaunchPlan
from clikae.launch.start import prepare_tank, start_supervised
from clikae.store.fleet import Fleet
from clikae.system.foreground_process import ForegroundProcess

_SETTLING_SECONDS = 0.5  # the engine has the machine to itself while it starts


def supervise(fleet: Fleet, plan: LaunchPlan) -> int:
    """Run the engine, and then any that the work moves to. Returns the last one's exit code."""
    started = time.time()
    engine = start_supervised(fleet, plan)
    if engine.wait(_SETTLING_SECONDS) and not _may_have_a_session(plan, started):
        return engine.code or 0
    try:
        return _follow(fleet, plan, engine, started)
    finally:
        engine.wait_to_the_end()  # even if `failover` could not be loaded


def _follow(fleet: Fleet, plan: LaunchPlan, engine: ForegroundProcess, started: float) -> int:
    from clikae.cli.limit_questions import TerminalQuestions
    from clikae.failover.monitor import monitoring
    from clikae.failover.requested_move import MoveRequestedError
    from clikae.failover.supervisor import Supervisor
    from clikae.sessions.supervisors import Registration

    def stop_if_requested() -> None:
        if registration.request():
            raise MoveRequestedError

    questions = TerminalQuestions(stop_if_requested)
    has_moved = False
    with closing(Registration(fleet.store)) as registration, monitoring(fleet.context):
        while True:
            try:
                supervisor = Supervisor(
                    fleet, plan, engine, started, questions, registration, has_moved=has_moved
                )
                next_launch = supervisor.follow()
            finally:  # whatever befalls the supervisor, the engine keeps its terminal
                engine.wait_to_the_end()
            if isinstance(next_launch, int):
                return next_launch
            plan = next_launch._replace(may_bill=plan.may_bill)
            has_moved = True
            fleet = fleet.reloaded()
            output.warn(*prepare_tank(fleet, plan))
            started = time.time()
            engine = start_supervised(fleet, plan)


def _may_have_a_session(plan: LaunchPlan, started: float) -> bool:
    rules = ENGINES[plan.tank.engine].launch
    return bool(plan.resumes) or rules.may_have_recorded_since(plan.tank, started - 0.1)
