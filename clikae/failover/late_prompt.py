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

    def __init__(self, plan: LaunchPlan, cwd: str | None) -> None:
        self._plan = plan
        self._cwd = cwd or "/"
        self._rules = ENGINES[plan.tank.engine].launch
        self._text = self._rules.late_prompt(plan.request)
        self._deadline = time.monotonic() + _PATIENCE_SECONDS

    def offer(self) -> None:
        if self._text is None or time.monotonic() > self._deadline:
            return
        plan = self._plan
        with log.ignoring(ClikaeError, OSError):  # it is offered again
            screen = pane_screen.own_pane()
            interface = Interface(
                plan.tank, plan.argv, plan.environment, self._cwd, plan.resumes, screen
            )
            if self._rules.offer_prompt(interface, self._text):
                self._text = None
