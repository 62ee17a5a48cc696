"""Running a burn: a headless job that moves to the next tank when one runs dry."""

from __future__ import annotations

import time
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from clikae.fuel.read import read_fuel
from clikae.jobs.run import Run, Verdict
from clikae.jobs.work import Assignment, Observer, Work
from clikae.model import formatting
from clikae.model.consent import Consents
from clikae.model.job import Ending, Progress
from clikae.model.reporter import Reporter
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.failover.job import JobFailover


class BurnRequest(NamedTuple):
    """What a burn is asked to do, and where it may go."""

    tank: Tank
    assignment: Assignment
    to: Tank | None = None  # where to go first, if it runs dry
    reroutes: bool = True
    allow_active: bool = False
    waits: bool = False


class _StatusLine(Observer):
    """Shows the tank, the time so far and the latest tool."""

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._started = time.monotonic()

    def goes_on(self, run: Run | None) -> bool:
        elapsed = formatting.stopwatch(time.monotonic() - self._started)
        if run:
            parts = [run.tank.key, elapsed, run.run_output.last_tool]
        else:
            parts = [elapsed, Message("running_the_check")]
        self._reporter.progress(" · ".join(filter(None, parts)))
        return True


class Burn:
    """Runs a headless job, and moves it to the next tank when one runs dry.

    Its progress can still be read after `run` has raised an error.
    """

    def __init__(self, fleet: Fleet, request: BurnRequest, consents: Consents) -> None:
        self._fleet = fleet
        self._request = request
        self._consents = consents
        self._reporter = fleet.context.reporter
        self._named = request.to  # until it has been tried
        self.work = Work(fleet, request.assignment, _StatusLine(self._reporter), Progress())
        self.tank = request.tank
        self.verdict = Verdict("failed")
        self.ending: Ending | None = None
        self.ran_dry: list[str] = []

    @cached_property
    def _failover(self) -> JobFailover:
        from clikae.failover.job import JobFailover  # most burns never need it

        request = self._request
        return JobFailover(
            self._fleet,
            self.tank,
            request.assignment.directories,
            reroutes=request.reroutes,
            allow_active=request.allow_active,
        )

    def run(self) -> Ending:
        try:
            self.ending = self._run_on_each_tank()
        except KeyboardInterrupt:
            self.ending = "interrupted"
            raise
        finally:
            self._reporter.progress("")
        return self.ending

    def _run_on_each_tank(self) -> Ending:
        limit = self._known_limit()
        while True:
            ending = "dry" if limit else self.work.run_on(self.tank)
            verdict = limit or self.work.verdict
            limit = None
            is_reserve = self.tank not in (self._request.tank, self._request.to)
            if ending == "dry":
                self.verdict = verdict
                self.ran_dry.append(self.tank.key)
                self.work.progress.was_limited = True
                self._reporter.warn(
                    Message("ran_dry", tank=self.tank.key, words=verdict.words or "")
                )
                self._failover.mark_dry(verdict.resets_at)
            elif ending == "signed_out" and is_reserve:
                self._reporter.warn(Message("reserve_signed_out", tank=self.tank.key))
                self._failover.mark_signed_out()
            else:
                self.verdict = verdict
                return ending
            # This is how it ends if the move raises an error.
            self.ending = "all_dry" if self._request.reroutes else "dry"
            if not self._move_on():
                return "busy" if self._failover.busy else self.ending
            self.ending = None

    def _known_limit(self) -> Verdict | None:
        """The first tank's limit, if it is known to be dry and the job has another way to go on."""
        request = self._request
        if not (request.reroutes or request.waits):
            return None
        [reading] = read_fuel(self._fleet, [self.tank])
        if reading.state != "dry":
            return None
        failover = self._failover
        can_wait = request.waits and (reading.resets_at or failover.first_back())
        if request.to or can_wait or failover.next_free() or (request.waits and failover.busy):
            return Verdict("dry", reading.vendor_words, reading.resets_at)
        return None  # the reading may be out of date, and trying costs little

    def _move_on(self) -> bool:
        """Take the work to the next tank that can have it. False if there is none."""
        self._failover.session = self.work.find_session()
        while True:
            consents = self._consents if self._named else self._consents.without("leave_boundary")
            target = self._next_tank()
            if target is None:
                return False
            if self.work.move(self._failover, target, consents, by="burn"):
                self.tank = target
                return True

    def _next_tank(self) -> Tank | None:
        if self._named:
            named = self._named
            self._named = None
            self._failover.record("move", self._failover.look(), target=named.key)
            return named
        tank = self._failover.next_free()
        if tank is None and self._request.waits:
            tank = self._failover.wait_for_any()
        if tank is None and self._failover.busy:
            self._reporter.warn(
                Message("passed_over_in_use", tanks=", ".join(sorted(self._failover.busy)))
            )
        return tank
