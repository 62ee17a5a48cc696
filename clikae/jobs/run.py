"""One headless run on one tank, and the judgement of how it ended."""

from __future__ import annotations

import itertools
import os
import re
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.fuel import collect, live_readings
from clikae.jobs import logs
from clikae.launch.environment import with_saved
from clikae.launch.plan import plan_launch
from clikae.launch.start import prepare_tank, program_of
from clikae.model.fuel import Observation, condensed
from clikae.model.job import Command, RunOutput
from clikae.model.plain_text import one_line, shorten
from clikae.model.secrets import masked
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.system import files, log, logged_process
from clikae.system.jsonl import parse
from clikae.system.logged_process import LineReaders
from clikae.text.errors import ClikaeError
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.sessions.finder import SessionFinder

RunOutcome = Literal["done", "dry", "signed_out", "timed_out", "refused", "failed"]

_PLAIN_BYTES = 2**20
_MAX_OBSERVATIONS = 1000
_SEARCH_SECONDS = 2
_ERROR_LINES = 12
_numbers = itertools.count(1)


def new_run_id(tank: Tank, kind: str) -> str:
    number = next(_numbers)
    return f"{tank.engine}-{tank.name}-{kind}-{os.getpid()}" + (f"-{number}" if number > 1 else "")


class Verdict(NamedTuple):
    """How a headless run ended."""

    outcome: RunOutcome
    words: str | None = None  # the engine's own
    resets_at: float | None = None


class Run:
    """One headless run of an engine on one tank.

    `structured` is false when the user wrote the whole command, which may then print anything.
    """

    def __init__(
        self,
        fleet: Fleet,
        tank: Tank,
        run_id: str,
        command: Command,
        *,
        structured: bool = True,
        bare: bool = False,
    ) -> None:
        self._fleet = fleet
        self._command = command
        self._structured = structured
        self._adapter = ENGINES[tank.engine].headless
        self._plan = plan_launch(
            fleet, tank, command.args, str(command.cwd), bare=bare, is_sent_by_clikae=True
        )
        self._plain = bytearray()
        self._finder: SessionFinder | None = None
        self._search_at = 0.0
        self._last_reported: Observation | None = None
        self.tank = tank
        self.id = run_id
        self.run_output = RunOutput(command.session_id, session_location=self.session_location)
        self.log = logs.path_of(fleet.store, run_id)
        self.warnings = [*prepare_tank(fleet, self._plan), *filter(None, [command.caveat])]
        self.started = time.time()

    def to_end(
        self,
        timeout: float | None,
        goes_on: Callable[[], bool],
        pattern: re.Pattern[str] | None = None,
    ) -> Verdict:
        """`pattern` is the user's own sign of a limit."""
        program = program_of(self._fleet, self.tank.engine)
        deadline = timeout and time.monotonic() + timeout

        def tick(pid: int) -> bool:
            self._look_for_session(pid)
            is_overdue = deadline and time.monotonic() > deadline
            return goes_on() and not is_overdue and not self.run_output.is_stuck

        if self._command.own_log:
            files.make_private_folder(self._command.own_log.parent)
        variables = {**self._adapter.variables, **self._command.variables}
        environment = self._plan.environment | with_saved(self._fleet, self.tank, variables)
        argv = [program, *self._plan.argv[1:]]
        stdin = os.fsencode(self._command.stdin)
        self.started = self.run_output.started = time.time()
        try:
            with logs.writing(self.log) as log_file:
                ending = logged_process.run(
                    self.id,
                    argv,
                    environment,
                    self._command.cwd,
                    stdin,
                    log_file,
                    LineReaders(self._on_line, self._on_error_line),
                    tick,
                )
            self._adapter.conclude(
                self.run_output, self._plain.decode(errors="replace"), ending.errors
            )
        except OSError as error:
            return Verdict(
                "failed", Message("engine_did_not_run", program=program, reason=error.strerror)
            )
        finally:
            self.report_figures()
        return self._judge(
            ending, overdue=bool(deadline and time.monotonic() > deadline), pattern=pattern
        )

    def _on_line(self, line: bytes) -> None:
        if self._structured and line.startswith(b"{") and (event := parse(line)):
            self._adapter.parse_event(event, self.run_output)
            if len(self.run_output.observations) > _MAX_OBSERVATIONS:
                self.run_output.observations = condensed(self.run_output.observations)
        else:
            self._plain += line[-_PLAIN_BYTES:] + b"\n"
            del self._plain[:-_PLAIN_BYTES]

    def _on_error_line(self, line: bytes) -> bool:
        return self._adapter.parse_error_line(line, self.run_output)

    def _look_for_session(self, pid: int) -> None:
        if not self._structured and time.monotonic() >= self._search_at:
            from clikae.sessions.finder import SessionFinder

            self._finder = self._finder or SessionFinder(self.tank, pid, self.started, None)
            self._finder()
            self._search_at = time.monotonic() + _SEARCH_SECONDS

    def session_location(self) -> str | None:
        if self._finder:
            self._finder.after_exit()
            return self._finder()
        from clikae.sessions.finder import locate

        session_id = self.run_output.session_id
        return locate(self.tank, [session_id]) if session_id else None

    def report_figures(self) -> bool:
        """Store what the engine has said of its fuel. Returns whether any of it was new."""
        observations = self.run_output.observations
        if not observations or observations[-1] is self._last_reported:
            return False
        self._last_reported = observations[-1]
        with log.ignoring(ClikaeError, OSError):  # the job's result matters more than its readings
            account = account_of(self.tank).identity
            live_readings.add(self._fleet.store, self.tank, account, observations)
        return True

    def _recorded_failure(self) -> Observation | None:
        """The limit or refusal with which the engine's own record of this run, and no other,
        ends.
        """
        fuel = ENGINES[self.tank.engine].fuel
        try:
            if self._command.own_log:
                return _final_failure(collect.observe_log(self.tank, str(self._command.own_log)))
            session = self.session_location()
            if session is None:
                return None
            location, mark = fuel.log_of(self.tank, session)
            own = (record for record in fuel.storage.read_since(location) if mark in record)
            found = fuel.observe(SessionRef(location, 0, time.time_ns()), own, {})
            failure = _final_failure(seen for seen in found if seen.at >= self.started)
        except (
            OSError
        ) as error:  # the run is then judged by its output, so it is never taken for dry
            log.swallowed(error)
            return None
        if failure:
            with log.ignoring(ClikaeError, OSError):
                # The job's result matters more than the reading.
                collect.note_witnessed(self._fleet, self.tank, location, failure)
        return failure

    def _judge(
        self, ending: logged_process.ProcessExit, *, overdue: bool, pattern: re.Pattern[str] | None
    ) -> Verdict:
        run_output = self.run_output
        if run_output.ended_well and run_output.answer.strip() and ending.code is not None:
            return Verdict("done")
        failure = _final_failure(run_output.observations) or self._recorded_failure()
        if failure:
            return Verdict(
                "dry" if failure.kind == "limit" else "signed_out", failure.words, failure.resets_at
            )
        said = "\n".join([run_output.error or "", ending.errors])
        if (
            pattern
            and ending.code != 0
            and (found := pattern.search(said + self._plain.decode(errors="replace")))
        ):
            return Verdict("dry", _brief(found[0]))
        if run_output.timed_out or (overdue and ending.code != 0):
            return Verdict("timed_out")
        if ending.lost_line and self._structured and not run_output.error:
            return Verdict(
                "failed", Message("line_too_long", megabytes=logged_process.MAX_LINE_BYTES >> 20)
            )
        if (ending.code == 0 or run_output.ended_well) and not run_output.error:
            return Verdict("done")
        last_words = (
            run_output.error
            or _cause_in(ending.errors)
            or Message("engine_exited", code=ending.code)
        )
        return Verdict(
            "refused" if self._adapter.refuses_session(said) else "failed", _brief(last_words)
        )


def _final_failure(observations: Iterable[Observation]) -> Observation | None:
    """The last limit or refusal, unless a reply came after it."""
    telling = (seen for seen in observations if seen.kind in ("reply", "limit", "refused"))
    last = max(telling, key=lambda seen: seen.at, default=None)
    return last if last and last.kind != "reply" else None


def _cause_in(errors: str) -> str:
    """The line of stderr that says what went wrong. A hint or the usage may follow it."""
    lines = errors.strip().split("\n")[-_ERROR_LINES:]
    return next((line for line in reversed(lines) if line.lower().startswith("error:")), lines[-1])


def _brief(words: str) -> str:
    return shorten(one_line(masked(words[:4000])), 400)
