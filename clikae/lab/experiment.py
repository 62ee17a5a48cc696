"""An experiment: its arms, its tanks and its frozen files. `trial_runner.py` runs its trials."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.fuel import next_tank
from clikae.fuel.next_tank import Chooser
from clikae.fuel.read import read_fuel
from clikae.lab import checks, past_experiments, patches, pinned, replay, scratch
from clikae.lab.files import rebuilding
from clikae.lab.plan import Arm, ExperimentPlan
from clikae.lab.replay import ReplaySpec
from clikae.lab.starting_files import StartingFiles
from clikae.lab.trials import SCORED, Ledger
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.json_access import Record, records_at
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.sessions import replays
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.store import boundaries
from clikae.store.fleet import Fleet
from clikae.system import files, locks, trees
from clikae.text.errors import CodedError
from clikae.text.message import Message

DECIDED = Message("experiment_decided")

# Testing after every trial inflates false positives, so stopping early needs p < 0.001.
_DECISIVE = 0.001


class Experiment:
    """One experiment and its trials.

    Making the object checks the whole plan, and spends and writes nothing. `only` has the keys of
    the tanks that it may use this time, if the job queue has chosen them.
    """

    def __init__(
        self,
        fleet: Fleet,
        plan: ExperimentPlan,
        transcript: FullTranscript,
        *,
        fresh: bool = False,
        only: Collection[str] | None = None,
    ) -> None:
        self.fleet = fleet
        self.plan = plan
        self.source = transcript.session
        self._transcript = transcript
        named = list(dict.fromkeys(map(fleet.named, plan.tanks)))
        has_one_engine = len({tank.engine for tank in named}) == 1
        usual = named[0].engine if has_one_engine else self.source.tank.engine
        self.arms = [arm._replace(engine=arm.engine or usual) for arm in plan.arms]
        self.through = patches.last_step(plan.through, len(transcript.steps))
        self._starting_files = StartingFiles(fleet.store, transcript, plan.commit)
        self.project = self._starting_files.project
        self.specs = {arm.name: self._spec_of(arm) for arm in self.arms}
        self.offered = self._tanks_on_offer(named)
        usable = [reading.tank for reading in self.offered if not reading.is_stuck]
        self.tanks = [tank for tank in usable if only is None or tank.key in only]
        self.left_out = [reading for reading in self.offered if reading.is_stuck]
        engines = [arm.engine for arm in self.arms]
        self.id = plan.fingerprint(self.through, self.source.id, self.project.commit, engines)
        self.folder = past_experiments.folder_of(fleet.store) / self.id
        self._base = replays.frozen_for(fleet.store, self.id)
        self.is_fresh = fresh
        self.ledger = Ledger(Path(os.devnull) if fresh else self.folder / "trials.jsonl")
        self.stopped: Message | None = None  # why it ended with trials to go
        if self.pending:
            if any(trial.outcome in SCORED for trial in self.ledger.runs):
                pinned.check(self.folder, transcript, self._last_step)
            project = self.project
            checks.require_program(plan.check, project, project.root, fleet.context.environment)

    def _spec_of(self, arm: Arm) -> ReplaySpec:
        plan = self.plan
        patches.check(arm.patches, self._transcript.steps.outline, arm.at, self.through)
        replaced = {path: file.data for path, file in arm.replaced.items()}
        for path in replaced:
            if (self.project.root / path).is_dir():
                raise CodedError("replaces_a_folder", arm=arm.name, path=path)
        if arm.instructions:
            path = ENGINES[str(arm.engine)].setup.project_instructions
            if path in replaced:
                raise CodedError("replaced_twice", arm=arm.name, path=path)
            replaced[path] = arm.instructions.data
        return ReplaySpec(
            self._transcript,
            arm.at,
            arm.patches,
            self._starting_files.at(arm.at, arm.files),
            plan.tools,
            plan.fixtures,
            arm.model,
            plan.timeout,
            arm.args,
            self.through,
            replaced,
            # A copy of the engine's own records holds the instructions that the session began
            # with. Every arm is imported, so that they differ only in what the plan says.
            must_import=any(other.instructions for other in self.arms),
        )

    def _tanks_on_offer(self, named: Sequence[Tank]) -> list[Reading]:
        readings = read_fuel(self.fleet, named) if named else _reserve(self.fleet, self.source)
        engines = {arm.engine for arm in self.arms}
        idle = [tank for tank in named if tank.engine not in engines]
        if idle:
            raise CodedError("tank_has_no_arm", tank=idle[0].key, engine=idle[0].engine)
        for arm in self.arms:
            own = [reading.tank for reading in readings if reading.tank.engine == arm.engine]
            if not own:
                raise CodedError("arm_has_no_tank", arm=arm.name, engine=arm.engine)
            for tank in own:
                replay.check(self.fleet, self.specs[arm.name], tank)
        return [reading for reading in readings if reading.tank.engine in engines]

    @property
    def _last_step(self) -> int:
        return self.through or max(arm.at for arm in self.arms)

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
        found = [caveat for arm in self.arms for caveat in self.specs[arm.name].caveats(arm.engine)]
        if self.is_fresh or self.copied_at is None:
            for arm in self.arms:
                if self._starting_files.may_surprise(arm.at, arm.files):
                    how = 'files = "then"'
                    found.append(Message("todays_files_hold_later_work", at=arm.at, how=how))
        for rebuilt in self.rebuilt:
            found += rebuilding.sentences(rebuilt)[1]
        return list(dict.fromkeys(found))

    @property
    def rebuilt(self) -> list[Record]:
        """How the files were rebuilt, for each step that some arm has the files of."""
        if self.copied_at is not None and not self.is_fresh:
            return records_at(files.read_json_or_empty(self._base / ".clikae-rebuilt"), "steps")
        thens = {then.step: then for spec in self.specs.values() if (then := spec.project.then)}
        return [then.as_json() for then in thens.values()]

    @property
    def copied_at(self) -> float | None:
        mark = self._base / ".clikae-whole"
        # `exists` raises if the mark cannot be checked. Treating it as missing would replace the
        # frozen files with today's.
        return files.modified_at(mark) if files.exists(mark) else None

    @property
    def can_run(self) -> bool:
        engines = {tank.engine for tank in self.tanks}
        has_a_tank = any(arm.engine in engines for arm, _ in self.pending)
        return has_a_tank and not self.reason_to_stop()

    def reason_to_stop(self) -> Message | None:
        """Why no more trials should start, going by the ledger alone."""
        if len(self.ledger.runs) >= self.plan.max_runs:
            return Message("run_cap_reached", runs=formatting.count(self.plan.max_runs, "run"))
        baseline, *others = (arm.name for arm in self.arms)
        p_values = (self.ledger.cautious_p_value(other, baseline) for other in others)
        is_decided = others and all(p * len(others) < _DECISIVE for p in p_values)
        return DECIDED if self.plan.stop.decided and is_decided else None

    @contextmanager
    def begun(self, *, must_freeze: bool = False) -> Iterator[None]:
        """Hold the experiment, with its files frozen if it can run, while its trials are run."""
        self.fleet.store.check_writable()
        if locks.is_locked(self.folder / "lock"):
            raise CodedError("experiment_running")
        if self.is_fresh and not (self.can_run or must_freeze):
            raise CodedError("fresh_without_fuel")
        ledger_path = self.folder / "trials.jsonl"
        with files.locked(self.folder / "lock"), replays.holding(self._base) as base:
            if self.is_fresh and files.exists(ledger_path):
                ledger_path.rename(self.folder / f"trials-{time.time_ns()}.jsonl")
            self.ledger = Ledger(ledger_path)
            if self.can_run or must_freeze:
                self._freeze(base)
                pinned.record(self.folder, self._transcript, self._last_step)
                replays.mark_paused(base, True)  # now, since a kill leaves no time
            yield
            has_more = self.pending and self.stopped != DECIDED
            replays.mark_paused(base, bool(has_more) and self.copied_at is not None)

    def _freeze(self, base: Path) -> None:
        """Copy the project once, or once for each step that some arm has the files of.

        Every trial starts from the same files, even after a kill and a day's work on the project.
        """
        places = {}
        for name, spec in self.specs.items():
            project = spec.project
            folder = base / f".step-{project.then.step}" if project.then else base
            places[folder / project.root.name] = project
            frozen = project._replace(source=folder / project.root.name)
            self.specs[name] = spec._replace(project=frozen)
        if self.is_fresh or self.copied_at is None:
            (base / ".clikae-whole").unlink(missing_ok=True)
            for copy, project in places.items():
                trees.erase(copy)
                copy.parent.mkdir(exist_ok=True)
                scratch.copy(project, copy)
            files.write_text(base / ".clikae-rebuilt", json.dumps({"steps": self.rebuilt}))
            (base / ".clikae-whole").touch()
        for copy, project in places.items():  # a commit's files lack the project's virtualenv
            environment = scratch.environment_in(self.fleet.context, project, copy)
            checks.require_program(self.plan.check, project, copy, environment)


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
