"""A burn: headless work that goes on, on the next tank, when one runs dry."""

from __future__ import annotations

import re
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple, Protocol

from clikae.adapters.registry import ENGINES
from clikae.jobs.artifact import Artifact
from clikae.jobs.run import Run, Verdict, new_run_id
from clikae.launch.start import activate, program_of
from clikae.model.job import Command, Task
from clikae.model.tank import Tank
from clikae.relay import tos_notice
from clikae.relay.brief_facts import GO_ON
from clikae.store.fleet import Fleet
from clikae.store.logins import is_signed_out
from clikae.system import files, locks
from clikae.text.errors import ClikaeError

if TYPE_CHECKING:
    from clikae.jobs.tank_rotation import TankRotation
    from clikae.model.session import Session

PRODUCED = "artifact produced"
CAPTURED = "clikae captured stdout into the artifact"
NO_ARTIFACT = "no fresh artifact and no limit"
NOTHING = "engine produced nothing and showed no limit"
DRY = "tank ran dry and --no-reroute is set"
ALL_DRY = "every reachable tank is dry"
FAILURES = {
    "signed_out": "tank is signed out",
    "timed_out": "timed out",
    "failed": "engine failed",
    "refused": "engine refused the session",
}


class BurnRequest(NamedTuple):
    tank: Tank
    task: Task  # with no prompt, its extra arguments are the whole command
    artifact: Artifact
    to: Tank | None = None
    fresh: bool = False
    reroutes: bool = True
    allow_active: bool = False
    waits: bool = False
    pattern: re.Pattern[str] | None = None


class Audience(Protocol):
    def tell(self, news: str) -> None: ...

    def warn(self, warning: str) -> None: ...

    def progress(self, run: Run) -> None: ...

    def wait_for(self, tank: Tank, until: float) -> None: ...

    def accepts_terms(self) -> bool: ...


def check_prompt(engine: str, prompt: str) -> None:
    if objection := ENGINES[engine].headless.why_too_long(prompt):
        raise ClikaeError(f"The prompt cannot be sent: {objection}", "Put the bulk in a file, and name that in it.")


class Burn:
    """Its attributes tell how far it got, even if `run` raises."""

    def __init__(self, fleet: Fleet, order: BurnRequest, audience: Audience) -> None:
        self._fleet, self._order, self._audience = fleet, order, audience
        self._work: Session | None = None  # the last session in which something was done
        self._turns = ExitStack()
        self._held: set[str] = set()
        self.tank = order.tank
        self.last: Run | None = None
        self.verdict = Verdict("failed")
        self.ran_dry: list[str] = []
        self.denied_tools: list[str] = []  # on any of its tanks
        self.is_waiting = False
        self._before_last: object = None  # the artifact as the last run found it

    def run(self) -> str:
        """Returns the reason."""
        order, rotation = self._order, None
        self._check()
        with self._turns:
            while True:
                dry_before, self.verdict = self.verdict, self._attempt()
                is_reserve = self.tank not in (order.tank, order.to)
                if self.verdict.outcome == "dry":
                    self.ran_dry.append(self.tank.key)
                    self._audience.warn(f"{self.tank.key} ran dry. {self.verdict.words or ''}")
                elif self.verdict.outcome == "signed_out" and is_reserve:
                    self._audience.warn(f"{self.tank.key} is signed out.")
                else:
                    return self._reason()
                from clikae.jobs.tank_rotation import (
                    TankRotation,  # like the carry, it is loaded only by a burn that needs it
                )

                rotation = rotation or TankRotation(
                    order.tank, order.to, order.allow_active, [order.task.cwd, *order.task.folders]
                )
                rotation.mark_unusable(self.tank, self.verdict)
                self.verdict = self.verdict if self.verdict.outcome == "dry" else dry_before
                if (following := self._following(rotation)) is None or not self._may_move_to(following):
                    return ALL_DRY if order.reroutes else DRY
                self._note_work()
                self.tank = following

    def _following(self, rotation: TankRotation) -> Tank | None:
        if self._order.reroutes and (tank := rotation.next(self._fleet)):
            return tank
        if self._order.waits and (back := rotation.first_back(self._fleet, self._order.reroutes)):
            self._turns.close()  # others may use the engine meanwhile
            self._held.clear()
            self.is_waiting = True
            self._audience.wait_for(*back)
            self.is_waiting = False
            rotation.restore(back[0])
            return back[0]
        if rotation.in_use:
            self._audience.warn(f"Passed over, because they are in use: {', '.join(sorted(rotation.in_use))}.")
        return None

    def _check(self) -> None:
        order = self._order
        self._fleet.store.check_writable()
        if order.to:
            from clikae.relay.carry import check_target

            check_target(order.tank, order.to)
        for engine in dict.fromkeys(tank.engine for tank in (order.tank, order.to) if tank):
            check_prompt(engine, order.task.prompt)
            if not order.task.prompt and (ENGINES[engine].machine_wide or engine != order.tank.engine):
                raise ClikaeError(f"For {engine}, clikae has to build the command", "Give --prompt or --prompt-file.")
            if ENGINES[engine].answers_into_artifact and order.artifact.path.is_dir():
                raise ClikaeError(f"For {engine}, the artifact cannot be a folder", "Name a file.")
            program_of(self._fleet, engine)

    def _may_move_to(self, target: Tank) -> bool:
        if target != self.tank and tos_notice.is_due(self._fleet.store, self.tank, target):
            if not self._audience.accepts_terms():
                return False
            tos_notice.mark_shown(self._fleet.store)
        return True

    def _take_turn(self) -> None:
        engine = ENGINES[self.tank.engine]
        if engine.machine_wide and engine.name not in self._held:
            from clikae.store.global_login import turn_lock

            if locks.is_locked(lock := turn_lock(self._fleet.store, engine)):
                self._audience.warn(f"Waiting for another burn to finish with {engine.name}.")
            self._turns.enter_context(files.locked(lock))
            self._held.add(engine.name)

    def _attempt(self) -> Verdict:
        order, tank, is_first = self._order, self.tank, self.last is None
        if is_signed_out(self._fleet, tank):
            return Verdict("signed_out")
        self._take_turn()
        activate(self._fleet, tank, holds_turn=True)
        run_id = new_run_id(tank, "burn")
        self.last = run = Run(
            self._fleet.reloaded(), tank, run_id, self._command(run_id), structured=bool(order.task.prompt)
        )
        if is_first and order.fresh:
            order.artifact.discard()
        self._before_last = order.artifact.state()
        for warning in run.warnings:
            self._audience.warn(warning)

        def goes_on() -> bool:
            self._audience.progress(run)
            return True

        verdict = run.to_end(order.task.timeout, goes_on, order.pattern)
        self.denied_tools += [tool for tool in run.run_output.denied_tools if tool not in self.denied_tools]
        resumed = self._work is not None and self._work.tank.engine == tank.engine
        return verdict._replace(outcome="failed") if verdict.outcome == "refused" and not resumed else verdict

    def _note_work(self) -> None:
        from clikae.sessions.index import Index, conversation_of

        if self.last and (path := self.last.session_location()):
            session = Index(self._fleet).at_location(self.last.tank, path)
            if session and any(step.kind in ("reply", "tool") for step in conversation_of(session).steps):
                self._work = session

    def _command(self, run_id: str) -> Command:
        tank, work, task = self.tank, self._work, self._order.task
        if tank.engine != self._order.tank.engine and task.extra:
            self._audience.warn(f"The words after -- were for {self._order.tank.engine}, and are left out.")
            task = task._replace(extra=())
        if work is None:
            if self.last:
                self._moved(self.last.tank, "fresh", "Nothing had been done, so it starts afresh")
            return self._built(task, run_id)
        from clikae.relay import brief_delivery, copy_session

        if work.tank.engine != tank.engine:
            brief, warning = brief_delivery.write_brief(self._fleet, work)
            brief_delivery.keep(self._fleet, brief)
            if warning:
                self._audience.warn(warning)
            task = task._replace(prompt=f"{brief}\nThe task, in full:\n\n{task.prompt}")
            check_prompt(tank.engine, task.prompt)
            self._moved(work.tank, f"brief {work.id}", "It goes on from a brief of the work so far")
            return self._built(task, run_id)
        if task.prompt:
            command = self._built(task._replace(prompt=GO_ON), run_id)
        else:
            command = Command(ENGINES[tank.engine].launch.with_prompt(task.extra, GO_ON, None), task.cwd)
        there = work if work.tank.key == tank.key else copy_session.transfer(self._fleet, work, tank)[0]
        self._moved(work.tank, f"resume {work.id}", "The session resumes with the work so far")
        return command._replace(args=ENGINES[tank.engine].launch.resume_args(there, command.args, there is not work))

    def _built(self, task: Task, run_id: str) -> Command:
        if not task.prompt:
            return Command(list(task.extra), task.cwd)
        return ENGINES[self.tank.engine].headless.command(self.tank, task, run_id)

    def _moved(self, source: Tank, how: str, sentence: str) -> None:
        self._audience.tell(f"{sentence} on {self.tank.key}.")
        self._fleet.store.add_to_history(f"burn: {source.key} → {self.tank.key} ({how})")

    def _reason(self) -> str:
        if self.verdict.outcome != "done" or self.last is None:
            return FAILURES[self.verdict.outcome]
        artifact, run_output = self._order.artifact, self.last.run_output
        # What an earlier tank began does not count if this one was stopped before it could add to it.
        if artifact.fresh_bytes() and not (run_output.declined and artifact.state() == self._before_last):
            return PRODUCED
        self.verdict = self.verdict._replace(words=run_output.declined)
        if not ENGINES[self.tank.engine].answers_into_artifact:
            return NO_ARTIFACT
        if run_output.declined or not run_output.answer.strip():
            return NOTHING
        if artifact.fill(run_output.answer):
            self._audience.warn(f"What {artifact.path.name} held before is in the trash.")
        return CAPTURED
