"""Handing a first prompt to an interface that cannot take it as an argument."""

from __future__ import annotations

import time

from clikae.adapters.abilities.interface import Interface
from clikae.adapters.registry import ENGINES
from clikae.launch.plan import LaunchPlan
from clikae.system import log, pane_screen
from clikae.text.errors import ClikaeError

_PATIENCE_SECONDS = 120  # later than that, the user may have other things in mind


class LatePrompt:
    """The prompt that a launch still has to be given, if there is one."""

    def __init__(self, plan: LaunchPlan, cwd: str | None, pid: int, started: float) -> None:
        self._plan = plan
        self._cwd = cwd or "/"
        self._pid = pid
        self._started = started
        self._rules = ENGINES[plan.tank.engine].launch
        self.unsent = self._rules.late_prompt(plan.request)

    def offer(self) -> None:
        if self.unsent is None or time.time() > self._started + _PATIENCE_SECONDS:
            return
        plan = self._plan
        with log.ignoring(ClikaeError, OSError):  # it is offered again
            screen = pane_screen.own_pane()
            interface = Interface(
                plan.tank, plan.argv, plan.environment, self._cwd, self._pid, self._started, screen
            )
            if self._rules.offer_prompt(interface, self.unsent):
                self.unsent = None
