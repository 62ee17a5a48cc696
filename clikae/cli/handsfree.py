"""What a supervisor does while its engine runs, and after it ends."""

from __future__ import annotations

import time
from contextlib import suppress

from clikae.adapters.registry import ENGINES
from clikae.cli import output, prompts
from clikae.cli.limit import AtLimit
from clikae.cli.request import this_context
from clikae.failover import policy
from clikae.failover.limit_watcher import LimitWatcher
from clikae.failover.policy import LimitAction
from clikae.launch.plan import LaunchPlan
from clikae.model.fuel import Observation
from clikae.model.open_session import OpenSession
from clikae.sessions import live
from clikae.sessions.finder import SessionFinder
from clikae.store.fleet import Fleet
from clikae.system import processes
from clikae.system.foreground_process import ForegroundProcess
from clikae.text.errors import ClikaeError

_POLL_SECONDS = 0.5
_RECONSIDER_SECONDS = 15
_DIALOG_SECONDS = 6


class Supervision:
    def __init__(self, plan: LaunchPlan, child: ForegroundProcess, started: float, *, hopped: bool) -> None:
        self._plan, self._child, self._started = plan, child, started
        self._finder = SessionFinder(plan.tank, child.pid, started, plan.resumes)
        self._watcher = LimitWatcher(plan.tank, self._finder, since=started - 0.01)
        self._hopped = hopped
        self._dialog_check_at = started + _DIALOG_SECONDS if hopped else None
        self._limit: Observation | None = None
        self._wake_at: float | None = None
        self._reconsider_at = 0.0

    def follow(self) -> LaunchPlan | int:
        """The launch that comes next, or else the exit code."""
        interactive = self._plan.interactive
        while not self._child.wait(_POLL_SECONDS if interactive else 3600):
            move = LimitAction.LEAVE
            with suppress(ClikaeError, OSError):  # whatever is wrong with the store, the engine runs on
                move = self._consider() if interactive and not self._child.told_to_stop else LimitAction.LEAVE
            if move is not LimitAction.LEAVE:
                self._child.end()
                return self._after_ending(move) or 0
        code = self._child.code or 0
        if self._child.told_to_stop:
            return code
        try:
            return self._after_exit(code) or code
        except (ClikaeError, OSError) as error:
            output.warn(str(error))
            return code

    def _consider(self) -> LimitAction:
        self._watcher.poll()
        limit, now = self._watcher.reason_to_move(chosen_by_clikae=self._hopped), time.time()
        if self._dialog_check_at and now > self._dialog_check_at:
            self._dialog_check_at = None
            self._ring_if_at_a_dialog()
        due = self._wake_at is not None and now >= self._wake_at
        if limit is None or (limit == self._limit and now < self._reconsider_at):
            return LimitAction.LEAVE
        fleet, is_new = Fleet(this_context()), limit != self._limit
        if is_new:  # before the gauge is read
            self._watcher.record_failure(fleet)
        own, readings = policy.outlook(fleet, self._plan.tank, self._plan.cwd or this_context().cwd)
        if is_new:
            self._limit, self._wake_at, due = limit, policy.wake_time(limit, own), False
            output.bell()
        # By the wall clock, which goes on while a laptop sleeps.
        self._reconsider_at = min(now + _RECONSIDER_SECONDS, (not due and self._wake_at) or float("inf"))
        # Somebody who came back right at the reset may have a turn under way.
        due = due and all(one.activity != "busy" for one in self._own_sessions())
        wake, by_itself = policy.wakes(fleet.store, own.tank, limit), self._watcher.continues_by_itself()
        autonomy = fleet.store.autonomy
        return policy.next_move(autonomy, own, readings, wake=wake, wake_due=due, continues_by_itself=by_itself)

    def _own_sessions(self) -> list[OpenSession]:
        found = live.visible_sessions([self._plan.tank])
        return [one for one in found if self._child.pid in processes.lineage(one.pid)]

    def _ring_if_at_a_dialog(self) -> None:
        """An engine that was given a prompt, and has not taken it up, is waiting for the user."""
        ours = self._own_sessions()
        if not ours or any(one.activity == "waiting" for one in ours) or not self._took_up_the_session():
            output.bell()

    def _took_up_the_session(self) -> bool:
        return self._watcher.has_changed_since(self._started)

    def _at_limit(self) -> AtLimit | None:
        fleet, plan = Fleet(this_context()), self._plan
        session = self._watcher.session(fleet)
        flags = ENGINES[plan.tank.engine].launch.lasting_flags(plan.request)
        return session and AtLimit(fleet, session, flags)

    def _after_ending(self, move: LimitAction) -> LaunchPlan | None:
        if (at_limit := self._at_limit()) is None:
            raise ClikaeError("The session's record has gone, so it cannot go on", "See `clikae sessions`.")
        return at_limit.wake() if move is LimitAction.WAKE else at_limit.go_on(unattended=True)

    def _after_exit(self, code: int) -> LaunchPlan | None:
        self._finder.after_exit()
        self._watcher.poll(search=True)
        limit, plan = self._watcher.reason_to_move(chosen_by_clikae=False), self._plan
        if plan.carried and plan.resumes and self._watcher.location == plan.resumes:
            if self._took_up_the_session() and ENGINES[plan.tank.engine].sessions.rejected_reasoning(plan.resumes):
                at_limit = self._at_limit()
                return at_limit.offer_brief(can_ask=plan.interactive) if at_limit else None
            if code > 0 and not self._watcher.saw_anything:
                output.warn(
                    f"{plan.tank.engine} ended with no reply on {plan.tank.key}. If it refused the "
                    "session as another account's, the carry ends here: clikae does not work around "
                    "that check. The source is as it was."
                )
        if limit and plan.interactive and prompts.can_ask() and (at_limit := self._at_limit()):
            self._watcher.record_failure(Fleet(this_context()))
            return at_limit.go_on(unattended=False)
        return None
