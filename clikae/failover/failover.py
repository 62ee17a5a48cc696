"""Getting one piece of work past a limit.

Launches, `watch`, agents and burns all do it through this.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence

from clikae.failover import notifications, policy
from clikae.failover.policy import LimitAction, Outlook
from clikae.fuel import next_tank
from clikae.fuel.next_tank import Chooser
from clikae.fuel.read import read_fuel
from clikae.model import formatting
from clikae.model.consent import ConsentError, Consents
from clikae.model.fuel import Observation
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay import carry
from clikae.relay.carry import CarryOptions, CompletedCarry
from clikae.relay.crossing import Crossing
from clikae.sessions.index import Index
from clikae.store import boundaries
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError, explained
from clikae.text.message import Message

_LOOK_AGAIN_SECONDS = 20


class Failover:
    """Looks at the tanks, decides, and moves the work. Each look reads the store afresh.

    `tank` is where the work is, and `session` holds it, if anything was said. `can_take` narrows
    the tanks that it may go to, and `may_bill` says whether those may cost money. `autonomy` is
    the work's own level, if it has one.
    """

    def __init__(
        self,
        fleet: Fleet,
        tank: Tank,
        directories: Sequence[str | None],
        session: Session | None = None,
        can_take: Callable[[Tank], bool] = next_tank.in_rotation,
        *,
        may_bill: bool = True,
        autonomy: str | None = None,
    ) -> None:
        self.fleet = fleet
        self.tank = tank
        self.session = session
        self._directories = directories
        self._can_take = can_take
        self._may_bill = may_bill
        self._own_autonomy = autonomy
        self._refused: set[str] = set()  # the tanks that were tried, and could not take it
        self._wake_times: dict[Observation, float | None] = {}
        self._last_logged: object = None

    @property
    def autonomy(self) -> str:
        return policy.autonomy_in_force(self.fleet.store, self._own_autonomy)

    def reload(self) -> None:
        """Read the store again, and follow the tank if it was renamed."""
        self.fleet = self.fleet.reloaded()
        self.tank = self.fleet.find_again(self.tank) or self.fleet.require_same(self.tank)
        if self.session:
            holder = self.fleet.find_again(self.session.tank) or self.fleet.require_same(
                self.session.tank
            )
            if holder.key != self.session.tank.key:
                self.session = Index(self.fleet).by_id(self.session.id, [holder.key])
            self.session = self.session._replace(tank=holder)

    def look(self) -> Outlook:
        self.reload()
        passed_over = {}
        for tank in self.fleet.ai_tanks:
            obstacle = self._obstacle(tank)
            if obstacle:
                passed_over[tank.key] = obstacle
        readings = read_fuel(
            self.fleet, [tank for tank in self.fleet.ai_tanks if tank.key not in passed_over]
        )
        own = next(reading for reading in readings if reading.tank.key == self.tank.key)
        chooser = self.chooser()
        for reading in readings:
            problem = chooser.obstacle(reading)
            if problem and reading is not own:
                passed_over[reading.tank.key] = problem
        return Outlook(own, readings, chooser.reserves(readings, self.tank), passed_over)

    def chooser(self) -> Chooser:
        return Chooser.of(self.fleet, may_bill=self._may_bill)

    def _obstacle(self, tank: Tank) -> str | None:
        if tank.key == self.tank.key:
            return None
        boundary = boundaries.between(self.fleet, self.tank, tank, self._directories)
        if boundary:
            return boundary.kind
        if tank.standby:
            return "default_login_not_offered"
        if not self._can_take(tank):
            return "not_for_this_work"
        if tank.key in self._refused:
            return "could_not_take_it"
        return None if self.fleet.context.find_program(tank.engine) else "not_installed"

    def decide(
        self, limit: Observation, *, continues_by_itself: bool, is_working: bool = False
    ) -> tuple[LimitAction, Outlook]:
        """What to do with an engine that is still running at this limit.

        `is_working` says that a turn is under way, which a wake must not cut off.
        """
        outlook = self.look()
        if limit not in self._wake_times:  # the reading forgets a reset once it has passed
            resets_at = outlook.own.resets_at or limit.resets_at
            self._wake_times[limit] = resets_at and policy.wake_time(resets_at, limit.at)
        wake_at = self._wake_times[limit]
        store = self.fleet.store
        wake = policy.wakes(store, self.tank, limit)
        action = policy.next_action(
            self.autonomy,
            outlook,
            wake=wake,
            wake_due=wake_at is not None and time.time() >= wake_at and not is_working,
            continues_by_itself=continues_by_itself,
        )
        self.record(
            action.name.lower(), outlook, wake=wake, continues_by_itself=continues_by_itself
        )
        return action, outlook

    def next_look_at(self, limit: Observation, within: float) -> float:
        """When to decide again: at the wake, if that comes sooner. It is by the wall clock."""
        now = time.time()
        wake_at = self._wake_times.get(limit)
        return min(now + within, wake_at) if wake_at and wake_at > now else now + within

    def record(self, decision: str, outlook: Outlook, **facts: object) -> None:
        """Put a decision in the log with all that it went by, unless it is the same as the last."""
        facts = {
            "decision": decision,
            "tank": self.tank.key,
            "state": outlook.own.state,
            "autonomy": self.autonomy,
            "reserves": [reading.tank.key for reading in outlook.reserves],
            "passed_over": outlook.passed_over,
            **facts,
        }
        if facts != self._last_logged:
            self._last_logged = facts
            log.info("at a limit", session=self.session and self.session.id, **facts)

    def move_to(
        self,
        target: Tank,
        consents: Consents,
        options: CarryOptions,
        mechanism: carry.Mechanism | None = None,
    ) -> CompletedCarry | None:
        """Carry the work there.

        If the target cannot take it, say so, and pass it over from now on.
        """
        crossing = Crossing(self.tank, target, self._directories)
        facts = {"source": self.tank.key, "target": target.key, "by": options.by}
        reporter = self.fleet.context.reporter
        try:
            proposal = carry.propose(self.fleet, crossing, self.session, mechanism)
            result = carry.apply(self.fleet, proposal, consents, options)
        except ConsentError as error:
            log.info("did not move", **facts, missing=[consent.kind for consent in error.missing])
            raise
        except (ClikaeError, OSError) as error:
            log.info("did not move", **facts, **log.describe(error))
            reporter.warn(Message("cannot_take_it", target=target.key, error=explained(error)))
            self._refused.add(target.key)
            return None
        log.info(
            "moved", **facts, mechanism=proposal.mechanism, session=self.session and self.session.id
        )
        for warning in (*proposal.warnings, *result.warnings):
            reporter.warn(warning)
        self.session = result.session or self.session
        if target.key != self.tank.key:
            notifications.moved(self.fleet, self.tank, target, self.session and self.session.id)
        self.tank = target
        return result

    def count_down(
        self,
        awaited: Tank,
        until: float | None,
        at_most: float = _LOOK_AGAIN_SECONDS,
        while_waiting: Callable[[], None] | None = None,
    ) -> None:
        """Show a countdown for a short while, or up to `until` if that comes first."""
        reporter = self.fleet.context.reporter
        now = time.time()
        end = min(now + at_most, until) if until and until > now else now + at_most
        while now < end:  # by the wall clock, which goes on while a laptop sleeps
            if until:
                reporter.progress(
                    Message("waiting_until", tank=awaited.key, time=formatting.when(until, now))
                )
            else:
                reporter.progress(Message("waiting_for_tank", tank=awaited.key))
            time.sleep(min(1, end - now))
            if while_waiting:
                while_waiting()
            now = time.time()
        reporter.progress("")
