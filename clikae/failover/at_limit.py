"""A terminal's session whose engine has ended at a limit: carry it, ask, or wait."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence

from clikae.failover import policy
from clikae.failover.failover import Failover
from clikae.failover.questions import Answer, LimitQuestions
from clikae.fuel.read import read_fuel
from clikae.launch.plan import LaunchPlan
from clikae.model import formatting
from clikae.model.consent import Consent, ConsentError, ConsentKind, Consents
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay import size
from clikae.relay.brief_facts import GO_ON
from clikae.relay.carry import CarryOptions, Mechanism
from clikae.relay.resume_plan import plan_after_carry, plan_going_on
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.message import Message


class AtLimit:
    """Gets a terminal's session past a limit, once its engine has ended.

    Each method returns the launch that goes on with the session, or None if there is to be none. If
    clikae itself ended the engine, the user may be away. That is `unattended`: a question that
    nobody answers then lapses into waiting for the reset. `flags` are the last launch's own.
    """

    def __init__(
        self,
        fleet: Fleet,
        session: Session,
        questions: LimitQuestions,
        flags: Sequence[str] = (),
        *,
        may_bill: bool = True,
    ) -> None:
        self._failover = Failover(fleet, session.tank, [session.cwd], session, may_bill=may_bill)
        self._reporter = fleet.context.reporter
        self._questions = questions
        self._flags = flags

    @property
    def _session(self) -> Session:
        assert self._failover.session
        return self._failover.session

    def go_on(self, *, unattended: bool) -> LaunchPlan | None:
        if not self._failover.look().own.is_stuck:
            return self.wake() if unattended else None
        return self.move(self._failover.fleet.store.autonomy, unattended=unattended)

    def move(
        self,
        autonomy: str,
        *,
        unattended: bool,
        to: Tank | None = None,
        may_leave_boundary: bool = False,
    ) -> LaunchPlan | None:
        """Carry it to the reserve, or to the tank that the user named.

        `autonomy` says when to ask.
        """
        own = self._failover.look().own
        self._reporter.warn(formatting.tank_state(own, time.time()))
        consents = policy.standing_consents(autonomy)
        if may_leave_boundary:
            consents.append("leave_boundary")
        try:
            plan = self._try_each_tank(autonomy, unattended, to, consents)
        except ConsentError as error:
            if error.missing[0].kind != "terms":  # a user who stops at the terms notice knows why
                self._reporter.warn(Message("not_carried", reason=error.cause))
            plan = None
        if plan is None:
            self._reporter.note(Message("go_back_into_it", session_id=self._session.id))
        return plan

    def _try_each_tank(
        self, autonomy: str, unattended: bool, named: Tank | None, consents: list[ConsentKind]
    ) -> LaunchPlan | None:
        for own, target in self._targets(named):
            given = list(consents)
            asks = target.is_stuck or not policy.goes_unasked(autonomy, own.tank, target.tank)
            if asks:
                self._say_what_it_sends(target.tank)
                answer = self._questions.offer_move(own, target, _lapses_at(own, unattended))
                log.info(
                    "asked at a limit",
                    tank=own.tank.key,
                    target=target.tank.key,
                    answer=answer.name.lower(),
                )
                if answer in (Answer.WAIT, Answer.LAPSED):
                    return self.wait(for_any=False)
                if answer is Answer.NO:
                    return None
                if answer is Answer.ALWAYS:
                    self._failover.fleet.store.set_choice("autonomy", "safe")
                    self._reporter.done(Message("autonomy_now_safe"))
                given.append("other_vendor")
            plan = self._carry_to(target.tank, given, asked=asks)
            if plan:
                return plan
        return self._offer_to_wait(unattended)

    def _say_what_it_sends(self, target: Tank) -> None:
        mechanism = "resume" if target.engine == self._session.tank.engine else "brief"
        sends = size.of(self._failover.fleet, self._session).in_words(mechanism)
        if sends:
            self._reporter.note(sends)

    def _targets(self, named: Tank | None) -> Iterator[tuple[Reading, Reading]]:
        """The session's own reading, with each tank to try in turn. Each comes from a new look."""
        failover = self._failover
        outlook = failover.look()
        if named:
            failover.record("move", outlook, target=named.key)
            target = failover.fleet.find_again(named)
            # If it has gone, the carry itself says so.
            yield outlook.own, read_fuel(failover.fleet, [target])[0] if target else Reading(named)
            return
        while outlook.reserves:
            failover.record("move", outlook)
            yield outlook.own, outlook.reserves[0]
            outlook = failover.look()

    def _offer_to_wait(self, unattended: bool) -> LaunchPlan | None:
        outlook = self._failover.look()
        self._failover.record("no tank can take over", outlook)
        first = outlook.first_back
        if first is None or first.resets_at is None:
            self._reporter.note(Message("none_can_take_over"))
            return None
        self._reporter.note(
            Message(
                "first_to_come_back",
                tank=first.tank.key,
                time=formatting.when(first.resets_at, time.time()),
            )
        )
        if self._questions.offer_wait(_lapses_at(first, unattended)) is Answer.NO:
            return None
        return self.wait(for_any=first.tank.key != outlook.own.tank.key)

    def _carry_to(
        self,
        target: Tank,
        given: Iterable[ConsentKind],
        *,
        asked: bool,
        mechanism: Mechanism | None = None,
    ) -> LaunchPlan | None:
        """None if the target could not take it."""

        def ask(consent: Consent) -> bool:
            return consent.kind == "terms" and self._questions.accept_terms(pause=asked)

        return self.carry(target, Consents(given, ask), "auto", mechanism, GO_ON)

    def carry(
        self,
        target: Tank,
        consents: Consents,
        by: str,
        mechanism: Mechanism | None,
        prompt: str | None,
    ) -> LaunchPlan | None:
        """Carry it with the launch's flags, and plan to go on there with that prompt."""
        source = self._failover.tank
        flags = self._flags if target.engine == source.engine else []
        result = self._failover.move_to(target, consents, CarryOptions(by, flags), mechanism)
        if result is None:
            return None
        if self._flags and not flags:
            self._reporter.warn(Message("flags_not_passed_on", engine=source.engine))
        fleet = self._failover.fleet
        plan = plan_after_carry(
            fleet, result, flags, prompt if fleet.context.has_terminal else None
        )
        for sentence in result.report:
            self._reporter.done(sentence)
        self._reporter.alert()
        return plan

    def wake(self) -> LaunchPlan:
        """Resume the session where it is, now that its limit has reset."""
        self._failover.reload()
        fleet = self._failover.fleet
        session = self._session
        self._reporter.done(Message("waking", title=session.title, tank=session.tank.key))
        self._reporter.alert()
        fleet.store.add_to_history(f"auto: {session.tank.key} woke (resume {session.id})")
        log.info("woke", tank=session.tank.key, session=session.id)
        return plan_going_on(fleet, session, self._flags, GO_ON, carried=False)

    def wait(self, *, for_any: bool) -> LaunchPlan | None:
        """Wait for the session's own tank, or for whichever comes back first."""
        while True:
            outlook = self._failover.look()
            if not outlook.own.is_stuck:
                return self.wake()
            if for_any and outlook.reserves:
                target = outlook.reserves[0].tank
                if target.engine != outlook.own.tank.engine:
                    return self.go_on(unattended=True)
                plan = self._carry_to(target, [], asked=False)
                if plan:
                    return plan
                continue
            awaited = (for_any and outlook.first_back) or outlook.own
            self._failover.record("wait", outlook, waiting_for=awaited.tank.key)
            self._count_down(awaited)

    def _count_down(self, awaited: Reading) -> None:
        """Return a little after that tank's reset, or after a short while if it is further off."""
        resets_at = awaited.resets_at
        self._failover.count_down(
            awaited.tank, resets_at, while_waiting=self._questions.while_waiting
        )
        if resets_at and time.time() >= resets_at:
            time.sleep(max(0, resets_at + policy.WAKE_GRACE_SECONDS - time.time()))

    def offer_brief(self, *, can_ask: bool) -> LaunchPlan | None:
        """For a carried session that the service will not resume."""
        session = self._session
        self._reporter.warn(Message("reasoning_rejected"))
        if can_ask and self._questions.offer_brief(session.tank):
            return self._carry_to(session.tank, [], asked=True, mechanism="brief")
        self._reporter.note(
            Message(
                "for_a_brief",
                engine=session.tank.engine,
                session_id=session.id,
                tank=session.tank.key,
            )
        )
        return None


def _lapses_at(awaited: Reading, unattended: bool) -> float | None:
    return (
        awaited.resets_at + policy.WAKE_GRACE_SECONDS if unattended and awaited.resets_at else None
    )
