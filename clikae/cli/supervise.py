"""Running an engine under a supervisor.

It runs at every launch, so it loads `failover` only if the engine stays up.
"""

from __future__ import annotations

import time

from clikae.adapters.registry import ENGINES
from clikae.cli import output
from clikae.launch.plan import LaunchPlan
from clikae.launch.start import prepare_tank, start_supervised
from clikae.store.fleet import Fleet

_SETTLING_SECONDS = 0.5  # the engine has the machine to itself while it starts


def supervise(fleet: Fleet, plan: LaunchPlan) -> int:
    """Run the engine, and then any that the work moves to. Returns the last one's exit code."""
    has_moved = False
    while True:
        started = time.time()
        engine = start_supervised(fleet, plan)
        if engine.wait(_SETTLING_SECONDS) and not _may_have_a_session(plan, started):
            return engine.code or 0
        try:
            from clikae.cli.limit_questions import TerminalQuestions
            from clikae.failover.supervisor import Supervisor

            supervisor = Supervisor(
                fleet, plan, engine, started, TerminalQuestions(), has_moved=has_moved
            )
            next_launch = supervisor.follow()
        finally:  # whatever befalls the supervisor, the engine keeps its terminal until it is done
            while not engine.wait(3600):
                pass
        if isinstance(next_launch, int):
            return next_launch
        plan = next_launch
        has_moved = True
        fleet = fleet.reloaded()
        output.warn(*prepare_tank(fleet, plan))


def _may_have_a_session(plan: LaunchPlan, started: float) -> bool:
    rules = ENGINES[plan.tank.engine].launch
    return bool(plan.resumes) or rules.may_have_recorded_since(plan.tank, started - 0.1)
