"""Moving an agent to another tank, or waking it: at a limit, or because the user asked."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from clikae.adapters.registry import can_be_agent
from clikae.agents import after_carry, calls
from clikae.failover import notifications, policy
from clikae.failover.failover import Failover
from clikae.failover.limit_watcher import LimitWatcher
from clikae.failover.policy import LimitAction
from clikae.fuel import next_tank
from clikae.mail import dry_notices
from clikae.model.consent import Consent, ConsentError, Consents
from clikae.model.fuel import Observation
from clikae.model.tank import Tank
from clikae.relay.brief_facts import GO_ON, TAKE_OVER
from clikae.relay.carry import CarryOptions, CompletedCarry
from clikae.store import agent_records
from clikae.text.errors import ClikaeError

if TYPE_CHECKING:
    from clikae.agents.runner import AgentRunner

# An engine may report a failed turn before it has written down why.
_WAIT_FOR_LIMIT_RECORD_SECONDS = 2.5  # a log may be written only once a second
_DECIDE_AGAIN_SECONDS = 10


class AgentFailover:
    """One agent's limit, and what is done about it. It runs on the daemon's thread."""

    def __init__(self, runner: AgentRunner) -> None:
        self._runner = runner
        self.limit: Observation | None = None
        self.requested: calls.Move | None = None  # it waits for the turn to end
        self._failover: Failover | None = None
        self._decide_at = 0.0
        self._is_on_a_reserve = False  # and not on a tank that the user chose

    def recorded_limit(self) -> Observation | None:
        """The limit that ended the turn, or a refusal that another tank could get past."""
        watcher = self._watcher()
        deadline = time.monotonic() + _WAIT_FOR_LIMIT_RECORD_SECONDS
        while not watcher.poll(search=True) and not watcher.refusal and time.monotonic() < deadline:
            time.sleep(0.05)
        watcher.record_failure(self._runner.fleet)
        return watcher.reason_to_move(chosen_by_clikae=self._is_on_a_reserve)

    def begin(self, limit: Observation) -> None:
        self.limit = limit
        self._decide_at = 0
        self._failover = self._new_failover()
        event = "dry" if limit.kind == "limit" else "refused"
        self._runner.log_event(event, tank=self._runner.record.tank, words=limit.words)

    @property
    def may_move_now(self) -> bool:
        return self._runner.state in ("idle", "dry")

    def act_if_due(self) -> None:
        if self.requested and self.may_move_now:
            self._move_as_requested(self.requested)
        elif self.limit and (self._runner.turns.queue or time.time() > self._decide_at):
            self._decide(self.limit)
        if self.limit is None:
            self._save_dry_state(is_dry=False)

    def _save_dry_state(self, *, is_dry: bool, resets_at: float | None = None) -> None:
        record = self._runner.record
        if (record.is_dry, record.resets_at) != (is_dry, resets_at):
            record.is_dry = is_dry
            record.resets_at = resets_at
            agent_records.save(self._runner.fleet.store, record)

    def _new_failover(self) -> Failover:
        runner = self._runner
        return Failover(
            runner.fleet,
            runner.session.tank,
            [runner.record.cwd],
            can_take=self._can_run_it,
            autonomy=runner.record.auto,
        )

    def _can_run_it(self, tank: Tank) -> bool:
        permissions = self._runner.record.permissions
        return next_tank.in_rotation(tank) and can_be_agent(tank.engine, permissions)

    def _watcher(self) -> LimitWatcher:
        session = self._runner.session
        return LimitWatcher(session.tank, session.location, since=self._runner.turn_began_at - 1)

    def _decide(self, limit: Observation) -> None:
        runner = self._runner
        turns = runner.turns
        failover = self._failover
        assert failover
        watcher = self._watcher()
        watcher.poll()
        notifications.limit_hit(runner.fleet, failover.tank, limit, runner.record.session)
        action, outlook = failover.decide(limit, continues_by_itself=watcher.continues_by_itself())
        runner.fleet = failover.fleet
        self._decide_at = failover.next_look_at(limit, _DECIDE_AGAIN_SECONDS)
        if action is LimitAction.MOVE:
            self._move_to_a_reserve(failover)
        elif action is LimitAction.WAKE:
            self._wake()
        elif limit.kind == "refused":  # no reset will end it
            self.limit = None
            runner.forget_cut_off_turn()
            turns.finish(turns.current, "failed", limit.words or "")
        elif not outlook.own.is_stuck and not turns.current and self._may_go_on_here(limit):
            self.limit = None
            runner.forget_cut_off_turn()
            runner.mail.send_cut_off_mail()
        else:
            resets_at = outlook.own.resets_at or limit.resets_at
            self._save_dry_state(is_dry=True, resets_at=resets_at)
            dry_notices.tell_senders(runner.fleet.store, runner.record.name, resets_at)
            turns.abandon("dry", limit.words)
            if turns.last.outcome != "dry":  # no caller's prompt was waiting on this turn
                turns.finish(None, "dry", limit.words)

    def _may_go_on_here(self, limit: Observation) -> bool:
        """Whether the agent may leave its dry state, now that its tank no longer reads as dry."""
        runner = self._runner
        if runner.turns.queue:
            return True
        if policy.wakes(runner.fleet.store, runner.session.tank, limit):
            return False  # the scheduled wake will resume the work
        return not runner.mail.has_cut_off_mail or policy.may_try_again(limit, time.time())

    def _wake(self) -> None:
        runner = self._runner
        record = runner.record
        runner.close()
        runner.fleet.store.add_to_history(f"auto: {record.tank} woke (agent {record.name})")
        # A wake is logged as a move from the tank to itself.
        runner.log_event("moved", **{"from": record.tank, "to": record.tank})
        self.limit = None
        runner.go_on(GO_ON if runner.session.recorded() else None)

    def _move_to_a_reserve(self, failover: Failover) -> None:
        """End the engine, and start it on the first reserve that takes the session."""
        self._runner.close()
        failover.session = self._runner.session.recorded()
        result = self._carry_to_a_reserve(failover)
        if result is not None:
            self._is_on_a_reserve = True
        self._start_after(failover, result)

    def _carry_to_a_reserve(self, failover: Failover) -> CompletedCarry | None:
        def accept_only_terms(consent: Consent) -> bool:
            self._runner.log_event("warning", text=consent.reason)
            return consent.kind == "terms"

        options = CarryOptions("auto", history_note=f"agent {self._runner.record.name}")
        while reserves := failover.look().reserves:
            autonomy = failover.autonomy
            target = reserves[0].tank
            if not policy.goes_unasked(autonomy, failover.tank, target):
                break
            consents = Consents(policy.standing_consents(autonomy), accept_only_terms)
            try:
                result = failover.move_to(target, consents, options)
            except ConsentError:  # `move_to` has logged which one it lacks
                return None
            if result:
                return result
        return None

    def _move_as_requested(self, request: calls.Move) -> None:
        runner = self._runner
        self.requested = None
        if request.source != runner.record.tank:  # the consents were for a move from elsewhere
            return
        runner.close()
        failover = self._new_failover()
        failover.session = runner.session.recorded()
        options = CarryOptions("move", history_note=f"agent {runner.record.name}")
        result = None
        try:
            failover.reload()
            target = failover.fleet.named(request.target)
            consents = Consents(request.consents)
            result = failover.move_to(target, consents, options, "import" if request.full else None)
        except ClikaeError as error:
            runner.log_event("warning", text=str(error))
        if result is not None:
            self._is_on_a_reserve = False
        self._start_after(failover, result)

    def _start_after(self, failover: Failover, result: CompletedCarry | None) -> None:
        """Start the engine where the carry went, or where it was if there was none."""
        runner = self._runner
        record = runner.record
        if result is None:
            self._decide_at = 0
            runner.start()
            return
        source = record.tank
        runner.fleet = failover.fleet
        after_carry.put_on_target(runner.fleet, record, result)
        runner.log_event("moved", **{"from": source, "to": record.tank})
        was_cut_off = self.limit is not None
        self.limit = None
        brief = after_carry.unsent_brief(result)
        if brief:
            runner.forget_cut_off_turn()
            runner.go_on(brief)
        elif result.carry.mechanism == "brief":
            runner.go_on(TAKE_OVER)
        else:
            # After a turn that ended well, the next word is the user's.
            prompt = GO_ON if result.session and was_cut_off else None
            runner.go_on(prompt)
