"""One headless run on one tank, and the judgement of how it ended."""

from __future__ import annotations

import itertools
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from clikae.adapters.abilities import FUEL, HANDS_FREE, HEADLESS, SESSIONS
from clikae.fleet import evidence, reported
from clikae.fleet.logins import account_of
from clikae.fleet.tanks import Fleet
from clikae.jobs import logs
from clikae.launch.plan import plan_launch, program_of
from clikae.model.errors import ClikaeError
from clikae.model.fuel import Observation, condensed
from clikae.model.job import Command, Heard
from clikae.model.secrets import masked
from clikae.model.session import SessionFile
from clikae.model.tank import Tank
from clikae.model.text import one_line, shorten
from clikae.system import batch, files
from clikae.system.jsonl import Lines, parse

if TYPE_CHECKING:
    from clikae.relay.lookout import ProcessFinder

Outcome = Literal["done", "dry", "signed_out", "timed_out", "refused", "failed"]

_PLAIN_BYTES = 2**20
_MAX_OBSERVATIONS = 1000
_SEARCH_SECONDS = 2
_numbers = itertools.count(1)


def new_run_id(tank: Tank, kind: str) -> str:
    number = next(_numbers)
    return f"{tank.engine}-{tank.name}-{kind}-{os.getpid()}" + (f"-{number}" if number > 1 else "")


class Verdict(NamedTuple):
    outcome: Outcome
    words: str | None = None  # the engine's own
    resets_at: float | None = None


class Run:
    """`structured` is false when the user wrote the whole command, which may then print anything."""

    def __init__(
        self, fleet: Fleet, tank: Tank, run_id: str, command: Command, *, structured: bool = True, plain: bool = False
    ) -> None:
        self._fleet, self._command, self._structured = fleet, command, structured
        self._adapter = HEADLESS.require(tank.engine)
        self._plan = plan_launch(fleet, tank, command.args, str(command.cwd), plain=plain)
        self._plain = bytearray()
        self._finder: ProcessFinder | None = None
        self._search_at = 0.0
        self.tank, self.id, self.heard = tank, run_id, Heard()
        self.log = logs.path_of(fleet.store, run_id)
        self.warnings = [*self._plan.warnings, *filter(None, [command.caveat])]
        self.started = time.time()

    def to_end(
        self, timeout: float | None, goes_on: Callable[[], bool], pattern: re.Pattern[str] | None = None
    ) -> Verdict:
        """`pattern` is the user's own sign of a limit."""
        program, deadline = program_of(self.tank.engine), timeout and time.monotonic() + timeout

        def tick(pid: int) -> bool:
            self._look_for_session(pid)
            return goes_on() and not (deadline and time.monotonic() > deadline)

        if self._command.own_log:
            files.make_private_folder(self._command.own_log.parent)
        environment = self._plan.environment | {**self._command.variables, batch.RUN_VARIABLE: self.id}
        argv, stdin = [program, *self._plan.argv[1:]], os.fsencode(self._command.stdin)
        self.started = time.time()
        try:
            with logs.writing(self.log) as log:
                ending = batch.run(argv, environment, self._command.cwd, stdin, log, self._on_line, tick)
            self._adapter.conclude(self.heard, self._plain.decode(errors="replace"), ending.errors)
        except OSError as error:
            return Verdict("failed", f"Cannot run {program}: {error.strerror}")
        finally:
            self._report()
        return self._judge(ending, overdue=bool(deadline and time.monotonic() > deadline), pattern=pattern)

    def _on_line(self, line: bytes) -> None:
        if self._structured and line.startswith(b"{") and (event := parse(line)):
            self._adapter.hear(event, self.heard)
            if len(self.heard.observations) > _MAX_OBSERVATIONS:
                self.heard.observations = condensed(self.heard.observations)
        else:
            self._plain += line[-_PLAIN_BYTES:] + b"\n"
            del self._plain[:-_PLAIN_BYTES]

    def _look_for_session(self, pid: int) -> None:
        if not self._structured and time.monotonic() >= self._search_at:
            from clikae.relay.lookout import ProcessFinder

            self._finder = self._finder or ProcessFinder(self.tank, pid, self.started, None)
            self._finder()
            self._search_at = time.monotonic() + _SEARCH_SECONDS

    def session_file(self) -> Path | None:
        if self._finder:
            self._finder.after_exit()
            return self._finder()
        sessions = SESSIONS.require(self.tank.engine)
        own = (file for file in sessions.session_files(self.tank) if sessions.id_of(file.path) == self.heard.session_id)
        newest = max(own, key=lambda file: file.changed_ns, default=None)
        return Path(newest.path) if newest else None

    def _report(self) -> None:
        if self.heard.observations:
            with suppress(ClikaeError, OSError):  # the job's result matters more than the gauge
                reported.add(self._fleet.store, self.tank, account_of(self.tank).identity, self.heard.observations)

    def _recorded(self) -> Iterator[Observation]:
        """What the engine itself wrote down about this run, and no other."""
        with suppress(OSError):
            if self._command.own_log:
                yield from evidence.observe_file(self.tank, self._command.own_log)
            elif session := self.session_file():
                path, mark = HANDS_FREE.require(self.tank.engine).record_of(self.tank, session)
                log, lines = SessionFile(str(path), 0, time.time_ns()), (line for line in Lines(path) if mark in line)
                yield from (
                    seen for seen in FUEL.require(self.tank.engine).observe(log, lines, {}) if seen.at >= self.started
                )

    def _judge(self, ending: batch.Ending, *, overdue: bool, pattern: re.Pattern[str] | None) -> Verdict:
        heard = self.heard
        if heard.ended_well and heard.answer.strip() and ending.code is not None:
            return Verdict("done")
        for source in (heard.observations, self._recorded()):
            last = max((seen for seen in source if seen.kind != "usage"), key=lambda seen: seen.at, default=None)
            if last and last.kind != "reply":
                return Verdict("dry" if last.kind == "limit" else "signed_out", last.words, last.resets_at)
        said = "\n".join([heard.error or "", ending.errors])
        if pattern and ending.code != 0 and (found := pattern.search(said + self._plain.decode(errors="replace"))):
            return Verdict("dry", _brief(found[0]))
        if overdue and ending.code != 0:
            return Verdict("timed_out")
        if ending.lost_line and self._structured and not heard.error:
            return Verdict("failed", f"it printed a line of over {batch.MAX_LINE_BYTES >> 20} MB")
        if (ending.code == 0 or heard.ended_well) and not heard.error:
            return Verdict("done")
        last_words = heard.error or ending.errors.strip().rpartition("\n")[2] or f"it exited with {ending.code}"
        return Verdict("refused" if self._adapter.refuses_session(said) else "failed", _brief(last_words))


def _brief(words: str) -> str:
    return shorten(one_line(masked(words[:4000])), 400)
