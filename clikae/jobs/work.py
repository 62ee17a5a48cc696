"""Doing a headless task on one tank: the engine's run, the check, and any further tries.

`burn` and the queue both use this. They differ in how they find the next tank.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.jobs.artifact import Artifact
from clikae.jobs.run import Run, Verdict, new_run_id
from clikae.launch.start import activate
from clikae.model.consent import Consents
from clikae.model.job import SUCCESSES, Command, Ending, Progress, Task
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.store.logins import is_signed_out
from clikae.system import files, locks
from clikae.text.errors import CodedError
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.failover.failover import Failover


class Assignment(NamedTuple):
    """A task, and how its result is judged."""

    task: Task  # with no prompt, its extra arguments are the whole command
    engine: str  # the one that those arguments are for
    artifact: Artifact | None = None
    fresh: bool = False  # whether the artifact first goes to the trash
    check: str | None = None
    retries: int = 0
    pattern: re.Pattern[str] | None = None  # the user's own sign of a limit

    @property
    def directories(self) -> list[str]:
        return [str(folder) for folder in (self.task.cwd, *self.task.folders)]


class Observer:
    """Follows the work as it goes, and may stop it. This one does neither."""

    def goes_on(self, run: Run | None) -> bool:
        """Asked ten times a second. There is no `run` while the check runs."""
        return True

    def on_progress(self) -> None:
        """The work's `Progress` has changed."""

    def on_output(self, text: str) -> None:
        """Something that the engine said or did, or that the check printed."""


def check_prompt(engine: str, prompt: str) -> None:
    limit = ENGINES[engine].headless.why_too_long(prompt)
    if limit:
        raise CodedError("prompt_too_long", limit=limit)


def check_may_write(engine: str, args: Sequence[str]) -> None:
    """Refuse to give an engine more rights than the user's arguments do."""
    headless = ENGINES[engine].headless
    if not headless.may_write_with(args):
        raise CodedError("needs_flag_to_write", engine=engine, flag=headless.flag_to_write)


def session_with_work(fleet: Fleet, tank: Tank, session_id: str) -> Session | None:
    """That session, unless the engine stopped before it had replied or called a tool."""
    from clikae.sessions.finder import locate
    from clikae.sessions.index import Index, conversation_of

    location = locate(tank, [session_id])
    session = Index(fleet).at_location(tank, location) if location else None
    if session and any(step.kind in ("reply", "tool") for step in conversation_of(session).steps):
        return session
    return None


class Work:
    """One assignment, and how far it has come. It can go on from where another process left it."""

    def __init__(
        self,
        fleet: Fleet,
        assignment: Assignment,
        observer: Observer,
        progress: Progress,
        session: Session | None = None,
    ) -> None:
        self.fleet = fleet
        self.progress = progress
        self.session = session  # the last one in which something was done
        self.last: Run | None = None
        self.verdict = Verdict("failed")
        self._assignment = assignment
        self._observer = observer
        self._reporter = fleet.context.reporter
        self._brief: str | None = None  # of `session`, for another engine to go on from
        self._has_new_session = False
        self._was_stopped = False
        self._artifact_before: object = None  # as the last run found it

    def run_on(self, tank: Tank) -> Ending:
        """Work on that tank until the assignment is over, or the tank cannot go on."""
        while True:
            ending = self._run_engine(tank)
            if ending not in SUCCESSES or not self._assignment.check:
                self.progress.has_succeeded = ending in SUCCESSES
                return ending
            self._run_check(self._assignment.check, tank)
            if self._was_stopped:
                return "interrupted"
            if self.progress.check_passed:
                return ending
            retries = self._assignment.retries
            if self.progress.failed_checks > retries:
                return "check_failed"
            retry = self.progress.failed_checks
            self._reporter.note(Message("check_failed_retrying", retry=retry, retries=retries))

    def find_session(self) -> Session | None:
        """Bring `session` up to date with the last run. Most jobs never need it."""
        if self.last and self._has_new_session:
            self._has_new_session = False
            _, session_id = self.progress.sessions[-1]
            found = session_with_work(self.fleet, self.last.tank, session_id)
            if found:
                self.session = found
                self._brief = None
        return self.session

    def move(self, failover: Failover, target: Tank, consents: Consents, by: str) -> bool:
        """Carry the session so far to another tank. False if that tank cannot take it."""
        from clikae.relay.carry import CarryOptions

        self.session = failover.session  # its tank may have been renamed during a wait
        if target.key == (self.session.tank if self.session else failover.tank).key:
            self._brief = None
            failover.tank = target
        else:
            carried = failover.move_to(target, consents, CarryOptions(by, brief_as_session=False))
            if carried is None:
                return False
            self._brief = carried.brief
            self.session = carried.session or self.session
        self.fleet = failover.fleet
        return True

    def _run_engine(self, tank: Tank) -> Ending:
        if self.progress.awaits_check:  # only the check was cut short
            return "done"
        self._artifact_before = None
        with ExitStack() as held:
            if is_signed_out(self.fleet, tank):
                self.verdict = Verdict("signed_out")
            else:
                self._lock_engine(tank, held)
                self.verdict = self._attempt(tank)
        if self.verdict.outcome != "signed_out":
            self.progress.was_limited = self.verdict.outcome == "dry"
        if self._was_stopped and self.verdict.outcome not in ("dry", "done"):
            return "interrupted"
        return self._judge() if self.verdict.outcome == "done" else self.verdict.outcome

    def _lock_engine(self, tank: Tank, held: ExitStack) -> None:
        """An engine with one login for all shells can serve one run at a time."""
        engine = ENGINES[tank.engine]
        if engine.machine_wide:
            from clikae.store.global_login import turn_lock

            lock = turn_lock(self.fleet.store, engine)
            if locks.is_locked(lock):
                self._reporter.warn(Message("waiting_for_other_burn", engine=engine.name))
            held.enter_context(files.locked(lock))

    def _attempt(self, tank: Tank) -> Verdict:
        assignment = self._assignment
        session = self.find_session()
        activate(self.fleet, tank, holds_turn=True)
        run_id = new_run_id(tank, "burn")
        command = self._command(tank, run_id)
        run = Run(
            self.fleet.reloaded(), tank, run_id, command, structured=bool(assignment.task.prompt)
        )
        if assignment.artifact:
            if self.last is None and assignment.fresh:
                assignment.artifact.discard()
            self._artifact_before = assignment.artifact.state()
        self.last = run
        run.run_output.tell = self._observer.on_output
        for warning in run.warnings:
            self._reporter.warn(warning)
        self.progress.attempts += 1
        self.progress.run_id = run_id
        self.progress.log = str(run.log)
        self._observer.on_progress()
        verdict = run.to_end(
            assignment.task.timeout, lambda: self._goes_on(run), assignment.pattern
        )
        self._note(run)
        was_resumed = session is not None and session.tank.engine == tank.engine
        if verdict.outcome == "refused" and not was_resumed:
            return verdict._replace(outcome="failed")
        return verdict

    def _goes_on(self, run: Run | None) -> bool:
        if run:
            self._note_session(run.tank, run.run_output.session_id)
        self._was_stopped = not self._observer.goes_on(run)
        return not self._was_stopped

    def _note_session(self, tank: Tank, session_id: str | None) -> None:
        if session_id and self.progress.sessions[-1:] != [(tank.key, session_id)]:
            self.progress.sessions.append((tank.key, session_id))
            self._observer.on_progress()

    def _note(self, run: Run) -> None:
        output = run.run_output
        session_id = output.session_id
        if session_id is None and (location := run.session_location()):
            session_id = ENGINES[run.tank.engine].sessions.id_of(location)
        self._note_session(run.tank, session_id)
        self._has_new_session = session_id is not None
        progress = self.progress
        progress.reply = output.answer or progress.reply
        progress.denied_tools = list(dict.fromkeys([*progress.denied_tools, *output.denied_tools]))

    def _command(self, tank: Tank, run_id: str) -> Command:
        task = self._assignment.task
        if tank.engine != self._assignment.engine and task.extra:
            self._reporter.warn(Message("arguments_left_out", engine=self._assignment.engine))
            task = task._replace(extra=())
        correction = self._correction()
        if self.session and not self._brief:
            if not correction:
                self._reporter.done(Message("job_resumes", tank=tank.key))
            return self._resuming(self.session, task, run_id, correction or self._go_on())
        if self._brief:
            task = task._replace(prompt=f"{self._brief}\nThe task, in full:\n\n{task.prompt}")
            self._reporter.done(Message("job_goes_on_from_brief", tank=tank.key))
        elif self.progress.was_limited:
            self._reporter.done(Message("job_starts_afresh", tank=tank.key))
        if correction and task.prompt:
            task = task._replace(prompt=f"{task.prompt}\n\n{correction}")
        elif correction:
            rules = ENGINES[tank.engine].launch
            task = task._replace(extra=rules.with_prompt(task.extra, correction, None))
        check_prompt(tank.engine, task.prompt)
        return _command_for(tank, task, run_id)

    def _correction(self) -> str | None:
        """What the engine is told, if its last work failed the check."""
        if not (self._assignment.check and self.progress.check_passed is False):
            return None
        from clikae.jobs.check import prompt_after_failure

        return prompt_after_failure(self._assignment.check, self.progress.check_output or "")

    def _go_on(self) -> str:
        from clikae.relay import brief_facts

        return brief_facts.GO_ON if self.progress.was_limited else brief_facts.GO_ON_AFTER_STOP

    def _resuming(self, session: Session, task: Task, run_id: str, prompt: str) -> Command:
        tank = session.tank
        rules = ENGINES[tank.engine].launch
        if task.prompt:
            command = _command_for(tank, task._replace(prompt=prompt, resumes=True), run_id)
        else:
            command = Command(rules.with_prompt(task.extra, prompt, None), task.cwd)
        holders = [key for key, session_id in self.progress.sessions if session_id == session.id]
        was_carried = any(key != tank.key for key in holders)
        return command._replace(args=rules.resume_args(session, command.args, was_carried))

    def _judge(self) -> Ending:
        """What came of a run that the engine finished."""
        assert self.last
        artifact = self._assignment.artifact
        output = self.last.run_output
        if artifact is None:
            self.verdict = self.verdict._replace(words=output.declined)
            # A check can tell whether what was done before a denied call is enough.
            return "no_answer" if output.declined and not self._assignment.check else "done"
        # What an earlier tank began does not count if this one was stopped before it could add to
        # it.
        was_stopped_early = output.declined and artifact.state() == self._artifact_before
        if artifact.fresh_bytes() and not was_stopped_early:
            return "produced"
        self.verdict = self.verdict._replace(words=output.declined)
        if not ENGINES[self.last.tank.engine].answers_into_artifact:
            return "no_artifact"
        if output.declined or not output.answer.strip():
            return "no_answer"
        if artifact.fill(output.answer):
            self._reporter.warn(Message("old_artifact_trashed", name=artifact.path.name))
        return "captured"

    def _run_check(self, command: str, tank: Tank) -> None:
        from clikae.jobs.check import run_check

        progress = self.progress
        progress.awaits_check = True
        progress.run_id = new_run_id(tank, "check")
        self._observer.on_progress()
        self._observer.on_output(Message("checking", command=command))
        result = run_check(
            command,
            run_id=progress.run_id,
            cwd=self._assignment.task.cwd,
            environment=self.fleet.context.environment,
            timeout=self._assignment.task.timeout,
            goes_on=lambda: self._goes_on(None),
        )
        if self._was_stopped:
            return
        self._observer.on_output(result.output)
        progress.awaits_check = False
        progress.check_passed = progress.has_succeeded = result.passed
        progress.check_output = result.output
        progress.failed_checks += not result.passed
        self._observer.on_progress()


def _command_for(tank: Tank, task: Task, run_id: str) -> Command:
    if not task.prompt:
        return Command(list(task.extra), task.cwd)
    if not task.read_only:
        check_may_write(tank.engine, task.extra)
    return ENGINES[tank.engine].headless.command(tank, task, run_id)
