"""Staying with an engine in the user's terminal, to act at a limit or when `clikae to` asks."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial

from clikae.adapters.registry import ENGINES
from clikae.failover import notifications
from clikae.failover.at_limit import AtLimit
from clikae.failover.failover import Failover
from clikae.failover.late_prompt import LatePrompt
from clikae.failover.limit_watcher import LimitWatcher
from clikae.failover.policy import LimitAction
from clikae.failover.questions import LimitQuestions
from clikae.failover.requested_move import MoveRequestedError, move_as_requested
from clikae.launch.plan import LaunchPlan, work_directory
from clikae.model.fuel import Observation
from clikae.model.open_session import OpenSession
from clikae.model.session import Session
from clikae.relay.resume_plan import plan_going_on
from clikae.sessions import live
from clikae.sessions.finder import SessionFinder
from clikae.sessions.supervisors import MoveRequest, Registration
from clikae.store.fleet import Fleet
from clikae.system import log, processes
from clikae.system.foreground_process import ForegroundProcess
from clikae.text.errors import ClikaeError, CodedError, explained
from clikae.text.message import Message

_POLL_SECONDS = 0.5
_DECIDE_AGAIN_SECONDS = 15
_DIALOG_SECONDS = 6


class Supervisor:
    """Follows one run of an engine. `has_moved` says that clikae, not the user, chose its tank."""

    def __init__(
        self,
        fleet: Fleet,
        plan: LaunchPlan,
        engine: ForegroundProcess,
        started: float,
        questions: LimitQuestions,
        registration: Registration,
        *,
        has_moved: bool,
    ) -> None:
        self._context = fleet.context
        self._plan = plan
        self._engine = engine
        self._started = started
        self._questions = questions
        self._registration = registration
        self._has_moved = has_moved
        self._was_between_turns = False
        self._finder = SessionFinder(plan.tank, engine.pid, started, plan.resumes)
        self._watcher = LimitWatcher(plan.tank, self._finder, since=started - 0.01)
        self._dialog_check_at = started + _DIALOG_SECONDS if has_moved else None
        self._directory = work_directory(self._context, plan.tank, plan.request, plan.cwd)
        self._late_prompt = LatePrompt(plan, self._directory, engine.pid, started)
        self._limit: Observation | None = None
        self._failover: Failover | None = None
        self._decide_at = 0.0

    def follow(self) -> LaunchPlan | int:
        """Returns the launch that comes next, or else the engine's exit code."""
        interactive = self._plan.interactive
        self._describe()
        while not self._engine.wait(_POLL_SECONDS if interactive else 3600):
            action = LimitAction.LEAVE
            if interactive and not self._engine.told_to_stop:
                with log.ignoring(ClikaeError, OSError):  # whatever is wrong, the engine runs on
                    action = self._decide()
            if action is not LimitAction.LEAVE:
                self._engine.end()
                return self._unless_a_move_is_requested(partial(self._after_ending_it, action)) or 0
        code = self._engine.code or 0
        if self._engine.told_to_stop:
            return code
        if self._late_prompt.unsent:
            self._context.reporter.warn(Message("prompt_not_sent", prompt=self._late_prompt.unsent))
        try:
            self._registration.refuse_all(Message("engine_was_quit"))
            return self._unless_a_move_is_requested(partial(self._after_its_exit, code)) or code
        except (ClikaeError, OSError) as error:
            self._context.reporter.warn(str(explained(error)))
            return code

    def _describe(self) -> None:
        """Tell other processes which session this is."""
        engine_pid = self._engine.pid if self._engine.code is None else None
        self._registration.describe(self._plan.tank, self._session_id(), engine_pid)

    def _session_id(self) -> str | None:
        location = self._watcher.location
        return ENGINES[self._plan.tank.engine].sessions.id_of(location) if location else None

    def _is_ready_for(self, name: str, request: MoveRequest) -> bool:
        """Whether the engine can be ended for a request now. If not, its sender is told."""
        engine = request.target.partition("/")[0]
        if not self._context.find_program(engine):  # the sender's PATH may be another
            self._registration.answer(name, "failed", Message("not_installed", engine=engine))
            return False
        at_a_limit = self._watcher.limit is not None  # which may have opened a dialog
        is_in_a_turn = any(
            session.activity == "busy" or (session.activity == "waiting" and not at_a_limit)
            for session in live.open_sessions([self._plan.tank])
            if session.session_id == request.session
        )
        # Ending the engine would also end a sender that runs inside it.
        is_still_sending = self._engine.pid in processes.lineage(request.sender)
        is_between_turns = not (is_in_a_turn or is_still_sending)
        if not is_between_turns:
            self._registration.answer(name, "waiting")
        # It takes two looks, since an engine is idle for a moment before a queued prompt.
        is_ready = is_between_turns and self._was_between_turns
        self._was_between_turns = is_between_turns
        return is_ready

    def _unless_a_move_is_requested(
        self, step: Callable[[], LaunchPlan | None]
    ) -> LaunchPlan | None:
        """Take the step after the engine's end, unless a request comes while it asks or waits."""
        self._describe()
        while True:
            try:
                return step()
            except MoveRequestedError:
                self._context.reporter.note("")
                plan = self._move_as_requested()
                if plan:
                    return plan

    def _move_as_requested(self) -> LaunchPlan | None:
        """The launch on the requested tank. None if the move is not made."""
        found = self._registration.request()
        if found is None:  # it was withdrawn
            return None
        name, request = found
        self._registration.answer(name, "moving")
        fleet = Fleet(self._context)
        try:
            session = self._session(fleet)
            at_limit = self._at_limit_for(fleet, session)
            plan = move_as_requested(fleet, session, request, at_limit, self._questions)
        except (ClikaeError, OSError) as error:
            self._registration.answer(name, "failed", explained(error).cause)
            self._context.reporter.warn(Message("not_carried", reason=explained(error).cause))
            return None
        self._registration.answer(name, "moved")
        return plan

    def _resume_here(self) -> LaunchPlan:
        fleet = Fleet(self._context)
        return plan_going_on(
            fleet, self._session(fleet), self._lasting_flags(), None, carried=False
        )

    def _session(self, fleet: Fleet) -> Session:
        session = self._watcher.session(fleet)
        if session is None:
            raise CodedError("session_record_gone")
        return session

    def _lasting_flags(self) -> list[str]:
        return ENGINES[self._plan.tank.engine].launch.lasting_flags(self._plan.request)

    def _at_limit_for(self, fleet: Fleet, session: Session) -> AtLimit:
        flags = self._lasting_flags()
        return AtLimit(fleet, session, self._questions, flags, may_bill=self._plan.may_bill)

    def _decide(self) -> LimitAction:
        self._late_prompt.offer()
        self._watcher.poll(search=self._registration.has_request())
        self._describe()
        found = self._registration.request()
        if found:  # the user's wish comes before any move of clikae's own
            return LimitAction.AS_REQUESTED if self._is_ready_for(*found) else LimitAction.LEAVE
        self._was_between_turns = False
        if self._dialog_check_at and time.time() > self._dialog_check_at:
            self._dialog_check_at = None
            self._alert_if_at_a_dialog()
        limit = self._watcher.reason_to_move(chosen_by_clikae=self._has_moved)
        if limit is None or (limit == self._limit and time.time() < self._decide_at):
            return LimitAction.LEAVE
        if self._failover is None or limit != self._limit:
            fleet = Fleet(self._context.quiet())  # the engine has the screen
            self._watcher.record_failure(fleet)
            notifications.limit_hit(fleet, self._plan.tank, limit, self._session_id())
            plan = self._plan
            self._failover = Failover(fleet, plan.tank, [self._directory], may_bill=plan.may_bill)
            self._limit = limit
            self._context.reporter.alert()
        # Somebody who came back right at the reset may have a turn under way.
        is_working = any(session.activity == "busy" for session in self._own_sessions())
        self._decide_at = time.time() + _DECIDE_AGAIN_SECONDS  # also if the decision fails
        action, _ = self._failover.decide(
            limit, continues_by_itself=self._watcher.continues_by_itself(), is_working=is_working
        )
        self._decide_at = self._failover.next_look_at(limit, _DECIDE_AGAIN_SECONDS)
        return action

    def _own_sessions(self) -> list[OpenSession]:
        found = live.visible_sessions([self._plan.tank])
        return [session for session in found if self._engine.pid in processes.lineage(session.pid)]

    def _alert_if_at_a_dialog(self) -> None:
        """An engine that was given a prompt, and has not taken it up, is waiting for the user."""
        sessions = self._own_sessions()
        is_waiting = not sessions or any(session.activity == "waiting" for session in sessions)
        if is_waiting or not self._watcher.has_changed_since(self._started):
            self._context.reporter.alert()

    def _at_limit(self) -> AtLimit | None:
        """None if the session's record has gone."""
        fleet = Fleet(self._context)
        session = self._watcher.session(fleet)
        self._describe()
        return self._at_limit_for(fleet, session) if session else None

    def _after_ending_it(self, action: LimitAction) -> LaunchPlan | None:
        if action is LimitAction.AS_REQUESTED:
            return self._move_as_requested() or self._resume_here()
        fleet = Fleet(self._context)
        at_limit = self._at_limit_for(fleet, self._session(fleet))
        return at_limit.wake() if action is LimitAction.WAKE else at_limit.go_on(unattended=True)

    def _after_its_exit(self, code: int) -> LaunchPlan | None:
        plan = self._plan
        self._finder.after_exit()
        self._watcher.poll(search=True)
        if plan.carried and plan.resumes and self._watcher.location == plan.resumes:
            sessions = ENGINES[plan.tank.engine].sessions
            if self._watcher.has_changed_since(self._started) and sessions.rejected_reasoning(
                plan.resumes
            ):
                at_limit = self._at_limit()
                return at_limit.offer_brief(can_ask=plan.interactive) if at_limit else None
            if code > 0 and not self._watcher.saw_anything:
                self._context.reporter.warn(
                    Message("ended_with_no_reply", engine=plan.tank.engine, tank=plan.tank.key)
                )
        limit = self._watcher.reason_to_move(chosen_by_clikae=False)
        if not (limit and plan.interactive and self._questions.can_ask):
            return None
        self._watcher.record_failure(Fleet(self._context))
        at_limit = self._at_limit()
        return at_limit.go_on(unattended=False) if at_limit else None
