"""Running an experiment: every arm several times, with one trial at a time on each tank."""

from __future__ import annotations

import os
import re
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path

from clikae.fuel import next_tank
from clikae.fuel.next_tank import Chooser
from clikae.fuel.read import read_fuel
from clikae.jobs.check import run_check
from clikae.jobs.run import new_run_id
from clikae.lab import pinned, replay, scratch, stats, virtualenvs
from clikae.lab.plan import Arm, ExperimentPlan
from clikae.lab.replay import Replay, ReplaySpec
from clikae.lab.trials import SCORED, Ledger, Trial
from clikae.model import formatting
from clikae.model.consent import Consents
from clikae.model.fuel import MINUTE, Reading
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.sessions import replays
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.store import boundaries
from clikae.store.fleet import Fleet
from clikae.system import files, locks, trees
from clikae.text.errors import ClikaeError, CodedError, explained
from clikae.text.message import Message

DECIDED = Message("experiment_decided")

# Testing after every trial inflates false positives, so stopping early needs p < 0.001.
_DECISIVE = 0.001


class Experiment:
    """One experiment and its trials.

    Making the object checks the whole plan, and spends and writes nothing.
    """

    def __init__(
        self, fleet: Fleet, plan: ExperimentPlan, transcript: FullTranscript, *, fresh: bool = False
    ) -> None:
        self._fleet = fleet
        self.plan = plan
        self.source = transcript.session
        named = list(dict.fromkeys(map(fleet.named, plan.tanks)))
        usual = (
            named[0].engine
            if len({tank.engine for tank in named}) == 1
            else self.source.tank.engine
        )
        self.arms = [arm._replace(engine=arm.engine or usual) for arm in plan.arms]
        self.project = scratch.project_of(fleet.store, transcript, plan.commit)
        self._spec = ReplaySpec(
            transcript, plan.at, {}, self.project, plan.tools, plan.fixtures, timeout=plan.timeout
        )
        self._offered = self._tanks_on_offer(named)
        self.tanks = [reading.tank for reading in self._offered if not reading.is_stuck]
        self.left_out = [reading for reading in self._offered if reading.is_stuck]
        self.id = plan.fingerprint(
            self.source.id, self.project.commit, [arm.engine for arm in self.arms]
        )
        self.folder = fleet.store.root / "lab" / "experiments" / self.id
        self._base = replays.frozen_for(fleet.store, self.id)
        self._fresh = fresh
        self._consents = Consents()
        self.ledger = Ledger(Path(os.devnull) if fresh else self.folder / "trials.jsonl")
        self.running: dict[Future[Trial], Tank] = {}
        self.stopped: str | None = None  # why it ended with trials to go
        self._ending = threading.Event()
        if self.pending:
            if any(trial.outcome in SCORED for trial in self.ledger.runs):
                pinned.check(self.folder, transcript, plan.at)
            self._find_check(self.project.root, self._fleet.context.environment)

    def _find_check(self, files_at: Path, environment: Mapping[str, str]) -> None:
        """Refuse a check whose program is not on PATH.

        A misspelt program would fail every trial. One that is named by its path may be the model's
        to write.
        """
        program = re.match(r"\w[\w.+-]*(?=$|[\s;&|<>])(?!\s*\(\s*\))", self.plan.check)
        if program:
            asking = ["/bin/sh", "-c", f"command -v {program[0]}"]
            cwd = files_at / self.project.inside
            if subprocess.run(
                asking, cwd=cwd, env=environment, input=b"", capture_output=True
            ).returncode:
                where = (
                    "on PATH"
                    if files_at == self.project.root
                    else Message("on_path_in_copy", files=self.project.files)
                )
                raise CodedError("check_not_found", program=program[0][:80], where=where)

    def _environment_in(self, copy: Path) -> dict[str, str]:
        return {
            **self._fleet.context.environment,
            **virtualenvs.variables(self._fleet.context, copy, self.project.originals),
        }

    def _tanks_on_offer(self, named: Sequence[Tank]) -> list[Reading]:
        readings = read_fuel(self._fleet, named) if named else _reserve(self._fleet, self.source)
        engines = {arm.engine for arm in self.arms}
        idle = [tank for tank in named if tank.engine not in engines]
        if idle:
            raise CodedError("tank_has_no_arm", tank=idle[0].key, engine=idle[0].engine)
        for arm in self.arms:
            own = [reading.tank for reading in readings if reading.tank.engine == arm.engine]
            if not own:
                raise CodedError("arm_has_no_tank", arm=arm.name, engine=arm.engine)
            for tank in own:
                replay.check(self._fleet, self._spec._replace(patches=arm.patches), tank)
        return [reading for reading in readings if reading.tank.engine in engines]

    @property
    def pending(self) -> list[tuple[Arm, int]]:
        """The trials that have no score yet.

        The arms take turns, so that an early end leaves them level.
        """
        scored = {
            (trial.arm, trial.repeat) for trial in self.ledger.runs if trial.outcome in SCORED
        }
        repeats = range(1, self.plan.repeats + 1)
        return [
            (arm, repeat)
            for repeat in repeats
            for arm in self.arms
            if (arm.name, repeat) not in scored
        ]

    @property
    def caveats(self) -> list[str]:
        scenes = ((self._spec._replace(patches=arm.patches), arm.engine) for arm in self.arms)
        return list(
            dict.fromkeys(caveat for spec, engine in scenes for caveat in spec.caveats(engine))
        )

    @property
    def copied_at(self) -> float | None:
        mark = self._base / ".clikae-whole"
        # `exists` raises if the mark cannot be checked. Treating it as missing would replace the
        # frozen files with today's.
        return files.modified_at(mark) if files.exists(mark) else None

    @property
    def can_run(self) -> bool:
        engines = {tank.engine for tank in self.tanks}
        return any(arm.engine in engines for arm, _ in self.pending) and not self._reason_to_stop(
            Counter(), 0
        )

    def run(self, consents: Consents, report: Callable[[Trial | None], None]) -> None:
        """Run the trials that are left.

        `report` hears of each run that ends, and is called with None in between.
        """
        self._fleet.store.check_writable()
        self._consents = consents
        if locks.is_locked(self.folder / "lock"):
            raise CodedError("experiment_running")
        if self._fresh and not self.can_run:
            raise CodedError("fresh_without_fuel")
        with files.locked(self.folder / "lock"), replays.holding(self._base) as base:
            if self._fresh and files.exists(self.folder / "trials.jsonl"):
                (self.folder / "trials.jsonl").rename(
                    self.folder / f"trials-{time.time_ns()}.jsonl"
                )
            self.ledger = Ledger(self.folder / "trials.jsonl")
            if self.can_run:
                self._freeze(base)
                pinned.record(self.folder, self._spec.transcript, self.plan.at)
                replays.mark_paused(base, True)  # now, since a kill leaves no time
            with ThreadPoolExecutor(max(1, len(self.tanks))) as pool:
                try:
                    self._run_trials(pool, report)
                finally:
                    self._ending.set()
            replays.mark_paused(
                base, self.stopped not in (None, DECIDED) and self.copied_at is not None
            )

    def _freeze(self, base: Path) -> None:
        """Copy the project once, for all the trials.

        Every trial starts from the same files, even after a kill and a day's work on the project.
        """
        copy = base / self.project.root.name
        if self._fresh or self.copied_at is None:
            (base / ".clikae-whole").unlink(missing_ok=True)
            trees.erase(copy)
            scratch.copy(self.project, copy)
            (base / ".clikae-whole").touch()
        # A commit's files lack the project's virtualenv.
        self._find_check(copy, self._environment_in(copy))
        self._spec = self._spec._replace(project=self.project._replace(source=copy))

    def _run_trials(self, pool: ThreadPoolExecutor, report: Callable[[Trial | None], None]) -> None:
        queue = self.pending
        usable = list(self.tanks)
        began = time.monotonic()
        arms = {arm.name: arm for arm in self.arms}
        crashes = Counter[str]()
        twins = {reading.tank.key: reading.twins for reading in self._offered}
        halt = None
        while True:
            for tank in (tank for tank in usable if tank not in self.running.values()):
                halt = halt or self._reason_to_stop(crashes, time.monotonic() - began)
                if not halt and (
                    turn := next(
                        (waiting for waiting in queue if waiting[0].engine == tank.engine), None
                    )
                ):
                    queue.remove(turn)
                    trial = self.ledger.begin(turn[0].name, turn[1], tank.key)
                    self.running[pool.submit(self._run_trial, trial, turn[0], tank)] = tank
            if not self.running:
                self.stopped = (halt or Message("no_fuel_for_the_rest")) if queue else None
                return
            report(None)
            for ended in wait(self.running, 0.2, FIRST_COMPLETED).done:
                del self.running[ended]
                trial = ended.result()
                report(trial)
                if trial.outcome == "dry":
                    usable = [
                        tank for tank in usable if tank.key not in (trial.tank, *twins[trial.tank])
                    ]
                    queue.insert(0, (arms[trial.arm], trial.repeat))
                elif trial.outcome == "crashed":
                    crashes[trial.arm] += 1
                    queue.append((arms[trial.arm], trial.repeat))
                else:
                    del crashes[trial.arm]

    def _reason_to_stop(self, crashes: Counter[str], seconds: float) -> str | None:
        stop = self.plan.stop
        baseline, *others = (self.ledger.score(arm.name) for arm in self.arms)
        if len(self.ledger.runs) >= self.plan.max_runs:
            return Message("run_cap_reached", runs=formatting.count(self.plan.max_runs, "run"))
        worst = [arm for arm, count in crashes.items() if count >= stop.crashes]
        if worst:
            return Message(
                "arm_keeps_crashing",
                arm=worst[0],
                times=formatting.count(crashes[worst[0]], "time"),
            )
        if stop.minutes and seconds >= stop.minutes * MINUTE:
            return Message("time_limit_reached", minutes=formatting.count(stop.minutes, "minute"))
        if (
            stop.decided
            and others
            and all(stats.p_value(other, baseline) * len(others) < _DECISIVE for other in others)
        ):
            return DECIDED
        return None

    def _run_trial(self, trial: Trial, arm: Arm, tank: Tank) -> Trial:
        spec = self._spec._replace(patches=arm.patches, model=arm.model)
        began = time.monotonic()
        try:
            with replay.replay(
                self._fleet, spec, tank, self._consents, lambda _: not self._ending.is_set()
            ) as played:
                outcome, detail = self._judge(played, trial, tank)
            session = played.branch.session
            trial = trial._replace(
                session=session.id or None, cwd=session.cwd, fixture_misses=len(played.misses)
            )
        except (ClikaeError, OSError) as error:
            outcome = "crashed"
            detail = explained(error).cause
        if outcome == "crashed" and self._ending.is_set():
            outcome = "interrupted"
            detail = None
        trial = trial._replace(
            outcome=outcome, detail=detail, seconds=round(time.monotonic() - began, 1)
        )
        self.ledger.write(trial)
        return trial

    def _judge(self, played: Replay, trial: Trial, tank: Tank) -> tuple[str, str | None]:
        if played.outcome != "completed":
            return "dry" if played.outcome in (
                "dry",
                "signed_out",
            ) else "crashed", played.verdict.words or played.outcome
        session = played.branch.session
        environment = self._environment_in(played.folder / self.project.root.name)
        result = run_check(
            self.plan.check,
            run_id=new_run_id(tank, "check"),
            cwd=Path(str(session.cwd)),
            environment=environment | {"CLIKAE_ARM": trial.arm, "CLIKAE_TRIAL_SESSION": session.id},
            timeout=self.plan.timeout,
            goes_on=lambda: not self._ending.is_set(),
            stdin=played.reply or "",
            log=played.folder / "check.log",
        )
        if result.passed:
            return "passed", None
        if result.ending.code == "check_timed_out" and self._ending.is_set():
            return "interrupted", None
        return "failed", result.ending


def _reserve(fleet: Fleet, source: Session) -> list[Reading]:
    """The session's own tank, and those that its work may move to by itself, the dry ones too."""
    readings = boundaries.within_reach(fleet, source.tank, read_fuel(fleet), source.cwd)
    own = [reading for reading in readings if reading.tank == source.tank]
    chooser = Chooser.of(fleet, may_bill=False)
    others = [
        reading
        for reading in readings
        if reading not in own and next_tank.in_rotation(reading.tank)
        if chooser.obstacle(reading) not in ("kept_back", "billed")
    ]
    return own + others
