"""A session whose engine has ended at a limit: carry it, ask, or wait."""

from __future__ import annotations

import time
from collections.abc import Sequence

from clikae.cli import output, prompts
from clikae.cli.request import this_context
from clikae.failover import policy
from clikae.fuel import next_tank
from clikae.launch.plan import LaunchPlan
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay import carry, tos_notice
from clikae.relay.brief_facts import GO_ON
from clikae.relay.resume_plan import plan_going_on
from clikae.relay.route import Source
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError

_REREAD_SECONDS = 20


class AtLimit:
    def __init__(self, fleet: Fleet, session: Session, flags: Sequence[str] = ()) -> None:
        self._fleet, self._session, self._flags = fleet, session, flags

    def go_on(self, *, unattended: bool) -> LaunchPlan | None:
        """If clikae ended the engine, it is `unattended`: an unanswered question lapses into waiting."""
        own, _ = policy.outlook(self._fleet, self._session.tank, self._session.cwd)
        if own.state not in policy.STUCK:
            return self.wake() if unattended else None
        return self.move(self._fleet.store.autonomy, unattended=unattended)

    def move(self, autonomy: str, *, unattended: bool, to: Tank | None = None) -> LaunchPlan | None:
        """Carry to the reserve, or to the tank that the user named, asking unless `autonomy` allows it."""
        own, readings = policy.outlook(self._fleet, self._session.tank, None if to else self._session.cwd)
        output.warn(f"{own.tank.key} is {formatting.verdict(own, time.time())}.")
        reserves = [] if own.tank.solo else next_tank.reserves(readings, own.tank)
        for target in [one for one in readings if one.tank == to] if to else reserves:
            try:
                plan = self._hop_or_ask(autonomy, own, target, unattended)
                break
            except (ClikaeError, OSError) as error:  # the engine has gone, so try all that is left
                output.warn(f"{target.tank.key} cannot take it: {error}")
        else:
            plan = self._offer_to_wait(own if own.tank.solo else next_tank.first_back(readings), unattended)
        if plan is None:
            output.err(f"To go back into it: clikae resume {self._session.id}")
        return plan

    def _hop_or_ask(self, autonomy: str, own: Reading, target: Reading, unattended: bool) -> LaunchPlan | None:
        if policy.goes_unasked(autonomy, own.tank, target.tank) and target.state not in policy.STUCK:
            return self.hop(target, asked=False)
        same_engine = target.tank.engine == own.tank.engine
        offered = {"y": "yes", "a": same_engine and "always", "w": own.resets_at and "wait for the reset", "N": "no"}
        choices = "  ".join(f"[{key}] {meaning}" for key, meaning in offered.items() if meaning)
        how = "" if same_engine else ", another vendor, with a brief"
        answer = _ask(f"Carry it to {target.tank.key}{how}? {choices}:", own, unattended)
        if same_engine and answer in ("a", "always"):
            self._fleet.store.save("autonomy", "safe\n")
            output.done("Autonomy is now safe. `clikae auto ask` undoes that.")
            return self.hop(target, asked=True)
        if answer in ("y", "yes"):
            return self.hop(target, asked=True)
        return self.wait(for_any=False) if own.resets_at and answer in ("w", "wait", prompts.LAPSED) else None

    def _offer_to_wait(self, first: Reading | None, unattended: bool) -> LaunchPlan | None:
        if first is None or first.resets_at is None:
            output.err("No tank can take over, and none has said when it comes back.")
            return None
        when = formatting.when(first.resets_at, time.time())
        output.err(f"No tank can take over. {first.tank.key} comes back first, at {when}.")
        if _ask("Wait, and go on then? [y/N]", first, unattended) not in ("y", "yes", prompts.LAPSED):
            return None
        return self.wait(for_any=first.tank != self._session.tank)

    def hop(self, target: Reading, *, asked: bool, mechanism: carry.Mechanism | None = None) -> LaunchPlan | None:
        source, store = self._session.tank, self._fleet.store
        proposal = carry.propose(Source(source, self._session), target, mechanism)
        if tos_notice.is_due(store, source, target.tank):
            if not prompts.accepts_terms(pause=asked):
                return None
            tos_notice.mark_shown(store)
        flags = self._flags if target.tank.engine == source.engine else []
        if self._flags and not flags:
            proposal.warnings.append(f"The launch's flags were {source.engine}'s, so they are not passed on.")
        prompt = GO_ON if this_context().has_terminal else None
        arrival = carry.perform(self._fleet, proposal, flags, by="auto", prompt=prompt)
        for warning in [*proposal.warnings, *arrival.plan.warnings]:
            output.warn(warning)
        for sentence in arrival.report:
            output.done(sentence, to_stderr=True)
        if not this_context().has_terminal:
            output.write("There is no terminal here. Start it with: ", arrival.command)
        output.bell()
        return arrival.plan._replace(warnings=[])

    def wake(self) -> LaunchPlan:
        session = self._session
        output.done(f'The limit has reset. Resuming "{session.title}" on {session.tank.key}.', to_stderr=True)
        output.bell()
        self._fleet.store.add_to_history(f"auto: {session.tank.key} woke (resume {session.id})")
        return plan_going_on(self._fleet, session, self._flags, GO_ON, carried=False)

    def wait(self, *, for_any: bool) -> LaunchPlan | None:
        """Wait by the wall clock for the session's own tank, or for whichever comes back first."""
        while True:
            own, readings = policy.outlook(Fleet(this_context()), self._session.tank, self._session.cwd)
            if own.state not in policy.STUCK:
                return self.wake()
            if for_any and (best := next_tank.reserves(readings, own.tank)):
                same_engine = best[0].tank.engine == own.tank.engine
                return self.hop(best[0], asked=False) if same_engine else self.go_on(unattended=True)
            awaited = (for_any and next_tank.first_back(readings)) or own
            count_down(f"Waiting for {awaited.tank.key}", awaited.resets_at)

    def offer_brief(self, *, can_ask: bool) -> LaunchPlan | None:
        tank = self._session.tank
        output.warn("The service rejected the old account's encrypted reasoning, so this cannot resume.")
        if can_ask and prompts.confirm(f"Start {tank.key} from a brief of it instead?"):
            return self.hop(Reading(tank), asked=True, mechanism="brief")
        output.err(f"For a brief: clikae handoff {tank.engine} --session {self._session.id} --to {tank.key}")
        return None


def _ask(question: str, awaited: Reading, unattended: bool) -> str | None:
    if not prompts.can_ask():
        return None
    lapses = unattended and awaited.resets_at
    return prompts.ask(question, until=lapses + policy.WAKE_GRACE_SECONDS if lapses else None)


def count_down(what: str, resets_at: float | None) -> None:
    """Return a little after the reset, or after a short while if that is further off."""
    now = time.time()
    is_near = resets_at is not None and resets_at < now + 2 * _REREAD_SECONDS
    end = resets_at + policy.WAKE_GRACE_SECONDS if resets_at and is_near else now + _REREAD_SECONDS
    while (now := time.time()) < end:
        back = f", back at {formatting.when(resets_at, now)}" if resets_at else ""
        output.status(f"{what}{back}. Ctrl-C stops.")
        time.sleep(min(1, end - now))
    output.status("")
