"""Running an experiment's trials: one at a time on each tank, and each arm alike on every tank."""

from __future__ import annotations

import shutil
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from clikae.jobs.spending import spent_in
from clikae.lab import export, replay
from clikae.lab.experiment import Experiment
from clikae.lab.plan import Arm
from clikae.lab.replay import Replay, ReplaySpec
from clikae.lab.trials import SCORED, Trial
from clikae.model import formatting
from clikae.model.consent import Consents
from clikae.model.fuel import MINUTE
from clikae.model.tank import Tank
from clikae.sessions.spooled_transcript import read_full_transcript
from clikae.system import files, log
from clikae.text.errors import ClikaeError, explained
from clikae.text.message import Message

# It hears of each run that ends, and gets None in between. The tanks are those at work.
Report = Callable[[Trial | None, list[Tank]], None]
NO_FUEL = Message("no_fuel_for_the_rest")
_MAX_REFUSALS = 5


class TrialRunner:
    """One sitting of an experiment that has begun."""

    def __init__(self, experiment: Experiment, consents: Consents, report: Report) -> None:
        self._experiment = experiment
        self._consents = consents
        self._report = report
        self._waiting = experiment.pending
        self._usable = list(experiment.tanks)
        self._running: dict[Future[Trial], tuple[Arm, Tank]] = {}
        self._crashes = Counter[str]()  # in a row, by arm
        self._began = time.monotonic()
        self._ending = threading.Event()

    def run(self) -> Message | None:
        """Run the trials that are left. Returns why it stopped, if some still are."""
        with ThreadPoolExecutor(max(1, len(self._usable))) as pool:
            try:
                return self._run_all(pool)
            finally:
                self._ending.set()

    def _run_all(self, pool: ThreadPoolExecutor) -> Message | None:
        halt = None
        while True:
            for tank in self._usable:
                if tank not in self._busy:
                    halt = halt or self._reason_to_stop()
                    if not halt:
                        self._start_next(pool, tank)
            if not self._running:
                return (halt or NO_FUEL) if self._waiting else None
            self._report(None, self._busy)
            for ended in wait(self._running, 0.2, FIRST_COMPLETED).done:
                arm, _ = self._running.pop(ended)
                self._take_in(arm, ended.result())

    @property
    def _busy(self) -> list[Tank]:
        return [tank for _, tank in self._running.values()]

    def _start_next(self, pool: ThreadPoolExecutor, tank: Tank) -> None:
        """Start the first waiting trial of an arm that has not run less often on another tank.

        One account may be served better than another, and that must not favour an arm.
        """
        ledger = self._experiment.ledger
        counts = Counter((one.arm, one.tank) for one in ledger.runs if one.outcome in SCORED)
        counts.update((arm.name, busy.key) for arm, busy in self._running.values())
        peers = [other.key for other in self._usable if other.engine == tank.engine]
        for arm, repeat in self._waiting:
            fewest = min(counts[arm.name, key] for key in peers)
            if arm.engine == tank.engine and counts[arm.name, tank.key] == fewest:
                self._waiting.remove((arm, repeat))
                trial = ledger.begin(arm.name, repeat, tank.key)
                self._running[pool.submit(self._run_trial, trial, tank)] = (arm, tank)
                return

    def _take_in(self, arm: Arm, trial: Trial) -> None:
        self._report(trial, self._busy)
        if trial.outcome == "dry":
            reading = next(one for one in self._experiment.offered if one.tank.key == trial.tank)
            account = (trial.tank, *reading.twins)
            self._usable = [tank for tank in self._usable if tank.key not in account]
            self._waiting.insert(0, (arm, trial.repeat))
        elif trial.outcome == "crashed":
            self._crashes[arm.name] += 1
            self._waiting.append((arm, trial.repeat))
        else:
            del self._crashes[arm.name]

    def _reason_to_stop(self) -> Message | None:
        stop = self._experiment.plan.stop
        if reason := self._experiment.reason_to_stop():
            return reason
        for arm, count in self._crashes.items():
            if count >= stop.crashes:
                times = formatting.count(count, "time")
                return Message("arm_keeps_crashing", arm=arm, times=times)
        if stop.minutes and time.monotonic() - self._began >= stop.minutes * MINUTE:
            return Message("time_limit_reached", minutes=formatting.count(stop.minutes, "minute"))
        return None

    # One trial, in a thread of its own.

    def _goes_on(self, *_: object) -> bool:
        return not self._ending.is_set()

    def _run_trial(self, trial: Trial, tank: Tank) -> Trial:
        fleet = self._experiment.fleet
        spec = self._experiment.specs[trial.arm]
        began = time.time()
        try:
            with replay.replay(fleet, spec, tank, self._consents, self._goes_on) as played:
                outcome, detail = self._judge(spec, played, trial)
                trial = trial._replace(seconds=round(time.time() - began, 1))
                trial = self._with_evidence(trial, spec, played, began)
        except (ClikaeError, OSError) as error:
            outcome, detail = "crashed", explained(error).cause
            trial = trial._replace(seconds=round(time.time() - began, 1))
        if outcome == "crashed" and self._ending.is_set():
            outcome, detail = "interrupted", None
        trial = trial._replace(outcome=outcome, detail=detail)
        self._experiment.ledger.write(trial)
        return trial

    def _judge(self, spec: ReplaySpec, played: Replay, trial: Trial) -> tuple[str, str | None]:
        if played.outcome != "completed":
            outcome = "dry" if played.outcome in ("dry", "signed_out") else "crashed"
            return outcome, played.verdict.words or played.outcome
        experiment = self._experiment
        variables = {"CLIKAE_ARM": trial.arm, "CLIKAE_TRIAL_SESSION": played.branch.session.id}
        result = replay.check_result(
            experiment.fleet, spec, played, experiment.plan.check, self._goes_on, variables
        )
        if result.passed:
            return "passed", None
        if result.ending.code == "check_timed_out" and self._ending.is_set():
            return "interrupted", None
        return "failed", result.ending

    def _with_evidence(self, trial: Trial, spec: ReplaySpec, played: Replay, began: float) -> Trial:
        """Add what a trial met and spent. Its pages go where `clean` does not look."""
        session = played.branch.session
        trial = trial._replace(
            session=session.id or None,
            cwd=session.cwd,
            fixture_misses=len(played.misses),
            refused=played.refusals[:_MAX_REFUSALS],
        )
        stem = self._experiment.folder / "runs" / played.folder.name
        with log.ignoring(ClikaeError, OSError):  # the score matters more than these
            files.make_private_folder(stem.parent)
            if files.exists(played.folder / replay.CHECK_LOG):
                kept = shutil.copy(played.folder / replay.CHECK_LOG, f"{stem}.txt")
                trial = trial._replace(check_log=kept)
            if session.id:
                spent = spent_in(self._experiment.fleet, [(session.tank.key, session.id)], began)
                if spent:
                    trial = trial._replace(tokens=spent.tokens, cost=spent.cost)
                named = session._replace(title=f"{trial.arm} #{trial.repeat}", model=spec.model)
                page = export.export(read_full_transcript(named), "html", None, spec.first_new_step)
                files.write_text(stem.with_name(f"{stem.name}.html"), "".join(page), durable=False)
                trial = trial._replace(transcript=f"{stem}.html")
        return trial
