"""A supervised launch. This much runs at every launch, so it loads the rest only if the engine stays."""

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
    hopped = False
    while True:
        started, child = time.time(), start_supervised(fleet, plan)
        if (
            child.wait(_SETTLING_SECONDS)
            and not plan.resumes
            and not (ENGINES[plan.tank.engine].launch.may_have_recorded_since(plan.tank, started - 0.1))
        ):
            return child.code or 0
        try:
            from clikae.cli.handsfree import Supervision

            outcome = Supervision(plan, child, started, hopped=hopped).follow()
        finally:  # whatever befalls the supervisor, the engine keeps its terminal until it is done
            while not child.wait(3600):
                pass
        if isinstance(outcome, int):
            return outcome
        plan, hopped = outcome, True
        output.warn(*prepare_tank(fleet, plan))
