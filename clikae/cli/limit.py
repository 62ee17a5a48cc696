"""A session whose engine has ended at a limit: carry it, ask, or wait."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence

from clikae.cli import asking, output
from clikae.fleet import reserve
from clikae.fleet.gauge import read_fuel
from clikae.fleet.tanks import Fleet
from clikae.launch.plan import Plan
from clikae.model import phrases
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.relay import carry, policy, terms
from clikae.relay.arrive import plan_going_on
from clikae.relay.route import Source
from clikae.system.handover import find_program, on_terminal

_REREAD_SECONDS = 20


class AtLimit:
    def __init__(self, fleet: Fleet, session: Session, flags: Sequence[str], by: str) -> None:
        self._fleet, self._session, self._flags, self._by = fleet, session, flags, by

    def _look(self) -> tuple[Reading, list[Reading]]:
        """The session's own tank, and all that could run here."""
        readings = [one for one in read_fuel(Fleet()) if find_program(one.tank.engine)]
        return next(
            (one for one in readings if one.tank.key == self._session.tank.key), Reading(self._session.tank)
        ), readings

    def go_on(self, *, unattended: bool) -> Plan | None:
        """If clikae ended the engine, it is `unattended`: an unanswered question lapses into waiting."""
        own, readings = self._look()
        if own.state != "dry":
            return self.wake() if unattended else None
        output.warn(f"{own.tank.key} is {phrases.verdict(own, time.time())}.")
        best = None if own.tank.solo else next(iter(reserve.reserves(readings, own.tank)), None)
        if best and policy.goes_unasked(self._fleet.store.autonomy, own.tank, best.tank):
            return self.hop(best, asked=False)
        back = own if best or own.tank.solo else reserve.first_back(readings)
        until = back.resets_at if back else None
        if best:
            how = "" if best.tank.engine == own.tank.engine else ", another vendor, with a brief"
            choices = (
                "[y] yes" + "  [a] always" * (not how) + "  [w] wait for the reset" * bool(until) + "  [N] no"
            )
            question = f"Carry it to {best.tank.key}{how}? {choices}:"
        elif back and until:
            output.aside(
                f"No tank can take over. {back.tank.key} comes back first, "
                f"at {phrases.when(until, time.time())}."
            )
            question = "Wait, and go on then? [y/N]"
        else:
            output.aside("No tank can take over, and none has said when it comes back.")
            return None
        answer = asking.ask(question, until=until if unattended else None)
        if best and answer in ("a", "always") and best.tank.engine == own.tank.engine:
            self._fleet.store.save("autonomy", "safe\n")
            output.done("Autonomy is now safe. `clikae auto ask` undoes that.")
            return self.hop(best, asked=True)
        if best and answer in ("y", "yes"):
            return self.hop(best, asked=True)
        if until and answer in ("y", "yes", "w", "wait", asking.LAPSED):
            return self.wait(others=best is None)
        output.aside(f"To go back into it: clikae resume {self._session.id}")
        return None

    def hop(self, target: Reading, *, asked: bool, mechanism: carry.Mechanism | None = None) -> Plan | None:
        source, store = self._session.tank, self._fleet.store
        proposal = carry.propose(Source(source, self._session), target, mechanism)
        if terms.is_due(store, source, target.tank):
            if not asking.accepts_terms(pause=asked):
                return None
            terms.mark_shown(store)
        flags = self._flags if target.tank.engine == source.engine else []
        if self._flags and not flags:
            proposal.warnings.append(f"The launch's flags were {source.engine}'s, so they are not passed on.")
        arrival = carry.perform(
            self._fleet, proposal, flags, by=self._by, prompt=policy.GO_ON if on_terminal() else None
        )
        for warning in [*proposal.warnings, *arrival.plan.warnings]:
            output.warn(warning)
        for sentence in arrival.report:
            output.done(sentence, to_stderr=True)
        output.bell()
        return arrival.plan._replace(warnings=[])

    def wake(self) -> Plan:
        session = self._session
        output.done(f'The limit has reset. Resuming "{session.title}" on {session.tank.key}.', to_stderr=True)
        output.bell()
        with self._fleet.store.writing():
            self._fleet.store.log(f"{self._by}: {session.tank.key} woke (resume {session.id})")
        return plan_going_on(self._fleet, session, self._flags, policy.GO_ON, carried=False)

    def wait(self, *, others: bool) -> Plan | None:
        """Wait by the wall clock for the session's own tank, or for any if `others`."""
        while True:
            own, readings = self._look()
            if own.state != "dry":
                return self.wake()
            others = others and not own.tank.solo
            if others and reserve.reserves(readings, own.tank):
                best = reserve.reserves(readings, own.tank)[0]
                return (
                    self.hop(best, asked=False)
                    if best.tank.engine == own.tank.engine
                    else self.go_on(unattended=True)
                )
            back = (others and reserve.first_back(readings)) or own
            count_down(f"Waiting for {back.tank.key}", back.resets_at)

    def offer_brief(self, *, can_ask: bool) -> Plan | None:
        tank = self._session.tank
        output.warn("The service rejected the old account's encrypted reasoning, so this cannot resume.")
        if can_ask and asking.confirm(f"Start {tank.key} from a brief of it instead?"):
            return self.hop(self._look()[0], asked=True, mechanism="brief")
        output.aside(
            f"For a brief: clikae handoff {tank.engine} --session {self._session.id} --to {tank.key}"
        )
        return None


def count_down(what: str, resets_at: float | None) -> None:
    """Return a little after the reset, or after a short while if that is further off."""
    now = time.time()
    end = (resets_at or float("inf")) + policy.WAKE_GRACE_SECONDS
    # Near the reset, stay until the grace has passed too: the gauge would already say that the tank is back.
    end = end if end - policy.WAKE_GRACE_SECONDS < now + _REREAD_SECONDS + 5 else now + _REREAD_SECONDS
    while (now := time.time()) < end:
        if sys.stderr.isatty():
            output.status(
                f"{what}{f', back at {phrases.when(resets_at, now)}' if resets_at else ''}. Ctrl-C stops."
            )
        time.sleep(min(1, end - now))
    output.status("")
