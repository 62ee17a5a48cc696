"""Running a burn: a headless job that moves to the next tank when one runs dry."""

from __future__ import annotations

import re
import time
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.fuel.read import read_fuel
from clikae.jobs.artifact import Artifact
from clikae.jobs.run import Run, Verdict, new_run_id
from clikae.launch.start import activate
from clikae.model import formatting
from clikae.model.consent import Consents
from clikae.model.job import Command, Task
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.store.logins import is_signed_out
from clikae.system import files, locks
from clikae.text.errors import CodedError
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.failover.job import JobFailover
    from clikae.relay.carry import CompletedCarry

Ending = Literal[
    "produced",
    "captured",
    "no_artifact",
    "no_answer",
    "dry",
    "all_dry",
    "busy",
    "signed_out",
    "timed_out",
    "failed",
    "refused",
    "interrupted",
]


class BurnRequest(NamedTuple):
    """What a burn is asked to do."""

    tank: Tank
    task: Task  # with no prompt, its extra arguments are the whole command
    artifact: Artifact
    to: Tank | None = None  # where to go first, if it runs dry
    fresh: bool = False
    reroutes: bool = True
    allow_active: bool = False
    waits: bool = False
    pattern: re.Pattern[str] | None = None

    @property
    def directories(self) -> list[str]:
        return [str(folder) for folder in (self.task.cwd, *self.task.folders)]


def check_prompt(engine: str, prompt: str) -> None:
    limit = ENGINES[engine].headless.why_too_long(prompt)
    if limit:
        raise CodedError("prompt_too_long", limit=limit)


class Burn:
    """Runs a headless job, and moves it to the next tank when one runs dry.

    Its progress can still be read after `run` has raised an error.
    """

    def __init__(self, fleet: Fleet, request: BurnRequest, consents: Consents) -> None:
        self._fleet = fleet
        self._request = request
        self._consents = consents
        self._reporter = fleet.context.reporter
        self._started = time.monotonic()
        self._named = request.to  # until it has been tried
        self._carried: CompletedCarry | None = None  # how the work came to this tank
        self._work: Session | None = None  # the last session in which something was done
        self._locks = ExitStack()
        self._locked_engines: set[str] = set()
        self._artifact_before: object = None  # as the last run found it
        self.tank = request.tank
        self.last: Run | None = None
        self.verdict = Verdict("failed")
        self.ending: Ending | None = None
        self.ran_dry: list[str] = []
        self.denied_tools: list[str] = []  # on any of its tanks

    @cached_property
    def _failover(self) -> JobFailover:
        from clikae.failover.job import JobFailover  # most burns never need it

        request = self._request
        return JobFailover(
            self._fleet,
            self.tank,
            request.directories,
            reroutes=request.reroutes,
            allow_active=request.allow_active,
        )

    def run(self) -> Ending:
        try:
            with self._locks:
                self.ending = self._run_on_each_tank()
        except KeyboardInterrupt:
            self.ending = "interrupted"
            raise
        finally:
            self._reporter.progress("")
        return self.ending

    def _run_on_each_tank(self) -> Ending:
        verdict = self._known_limit() or self._attempt()
        while True:
            is_reserve = self.tank not in (self._request.tank, self._request.to)
            if verdict.outcome == "dry":
                self.verdict = verdict
                self.ran_dry.append(self.tank.key)
                self._reporter.warn(
                    Message("ran_dry", tank=self.tank.key, words=verdict.words or "")
                )
                self._failover.mark_dry(verdict.resets_at)
            elif verdict.outcome == "signed_out" and is_reserve:
                self._reporter.warn(Message("reserve_signed_out", tank=self.tank.key))
                self._failover.mark_signed_out()
            else:
                self.verdict = verdict
                return self._judge()
            # This is how it ends if the move raises an error.
            self.ending = "all_dry" if self._request.reroutes else "dry"
            if not self._move_on():
                return "busy" if self._failover.busy else self.ending
            self.ending = None
            verdict = self._attempt()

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
        from clikae.relay.carry import CarryOptions

        failover = self._failover
        self._note_work()
        failover.session = self._work
        while True:
            consents = self._consents if self._named else self._consents.without("leave_boundary")
            target = self._next_tank()
            if target is None:
                return False
            self._work = failover.session  # its tank may have been renamed during a wait
            if target.key == (self._work.tank if self._work else failover.tank).key:
                self._carried = None
                failover.tank = target
                break
            self._carried = failover.move_to(
                target, consents, CarryOptions("burn", brief_as_session=False)
            )
            if self._carried:
                break
        self._fleet = failover.fleet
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
            self._locks.close()  # others may use the engine meanwhile
            self._locked_engines.clear()
            tank = self._failover.wait_for_any()
        if tank is None and self._failover.busy:
            self._reporter.warn(
                Message("passed_over_in_use", tanks=", ".join(sorted(self._failover.busy)))
            )
        return tank

    def _note_work(self) -> None:
        from clikae.sessions.index import Index, conversation_of

        location = self.last.session_location() if self.last else None
        if self.last and location:
            session = Index(self._fleet).at_location(self.last.tank, location)
            if session and any(
                step.kind in ("reply", "tool") for step in conversation_of(session).steps
            ):
                self._work = session

    def _lock_engine(self) -> None:
        """An engine with one login for all shells can serve one burn at a time."""
        engine = ENGINES[self.tank.engine]
        if engine.machine_wide and engine.name not in self._locked_engines:
            from clikae.store.global_login import turn_lock

            lock = turn_lock(self._fleet.store, engine)
            if locks.is_locked(lock):
                self._reporter.warn(Message("waiting_for_other_burn", engine=engine.name))
            self._locks.enter_context(files.locked(lock))
            self._locked_engines.add(engine.name)

    def _attempt(self) -> Verdict:
        request = self._request
        if is_signed_out(self._fleet, self.tank):
            return Verdict("signed_out")
        self._lock_engine()
        activate(self._fleet, self.tank, holds_turn=True)
        run_id = new_run_id(self.tank, "burn")
        command = self._command(run_id)
        run = Run(
            self._fleet.reloaded(), self.tank, run_id, command, structured=bool(request.task.prompt)
        )
        if self.last is None and request.fresh:
            request.artifact.discard()
        self.last = run
        self._artifact_before = request.artifact.state()
        for warning in run.warnings:
            self._reporter.warn(warning)
        verdict = run.to_end(
            request.task.timeout, lambda: self._show_progress(run), request.pattern
        )
        self.denied_tools += [
            tool for tool in run.run_output.denied_tools if tool not in self.denied_tools
        ]
        resumed = self._work is not None and self._work.tank.engine == self.tank.engine
        return (
            verdict._replace(outcome="failed")
            if verdict.outcome == "refused" and not resumed
            else verdict
        )

    def _show_progress(self, run: Run) -> bool:
        elapsed = formatting.stopwatch(time.monotonic() - self._started)
        self._reporter.progress(
            " · ".join(filter(None, (run.tank.key, elapsed, run.run_output.last_tool)))
        )
        return True

    def _command(self, run_id: str) -> Command:
        task = self._request.task
        first_engine = self._request.tank.engine
        if self.tank.engine != first_engine and task.extra:
            self._reporter.warn(Message("arguments_left_out", engine=first_engine))
            task = task._replace(extra=())
        if self._work is None:
            if self.ran_dry:
                self._reporter.done(Message("job_starts_afresh", tank=self.tank.key))
            return self._command_for(task, run_id)
        if self._carried and self._carried.brief:
            task = task._replace(
                prompt=f"{self._carried.brief}\nThe task, in full:\n\n{task.prompt}"
            )
            check_prompt(self.tank.engine, task.prompt)
            self._reporter.done(Message("job_goes_on_from_brief", tank=self.tank.key))
            return self._command_for(task, run_id)
        self._reporter.done(Message("job_resumes", tank=self.tank.key))
        copy = self._carried.session if self._carried else None
        return self._resuming(copy or self._work, task, run_id, carried=copy is not None)

    def _resuming(self, session: Session, task: Task, run_id: str, *, carried: bool) -> Command:
        from clikae.relay.brief_facts import GO_ON

        rules = ENGINES[self.tank.engine].launch
        if task.prompt:
            command = self._command_for(task._replace(prompt=GO_ON), run_id)
        else:
            command = Command(rules.with_prompt(task.extra, GO_ON, None), task.cwd)
        return command._replace(args=rules.resume_args(session, command.args, carried))

    def _command_for(self, task: Task, run_id: str) -> Command:
        if not task.prompt:
            return Command(list(task.extra), task.cwd)
        return ENGINES[self.tank.engine].headless.command(self.tank, task, run_id)

    def _judge(self) -> Ending:
        """How the job ended, given that its last run did not end at a limit."""
        if self.verdict.outcome != "done":
            return self.verdict.outcome
        assert self.last
        artifact = self._request.artifact
        output = self.last.run_output
        # What an earlier tank began does not count if this one was stopped before it could add to
        # it.
        was_stopped_early = output.declined and artifact.state() == self._artifact_before
        if artifact.fresh_bytes() and not was_stopped_early:
            return "produced"
        self.verdict = self.verdict._replace(words=output.declined)
        if not ENGINES[self.tank.engine].answers_into_artifact:
            return "no_artifact"
        if output.declined or not output.answer.strip():
            return "no_answer"
        if artifact.fill(output.answer):
            self._reporter.warn(Message("old_artifact_trashed", name=artifact.path.name))
        return "captured"
