"""The ledger of an experiment's runs.

A run is written down before it spends anything, and again when it ends.
"""

from __future__ import annotations

import json
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from clikae.lab import stats
from clikae.lab.stats import Score
from clikae.model.json_access import number_at
from clikae.system import files, jsonl
from clikae.text.errors import CodedError

FORMAT = 1
SCORED = ("passed", "failed")


class Trial(NamedTuple):
    """One run of one arm, and its outcome."""

    run: int
    arm: str
    repeat: int
    tank: str
    outcome: str = "interrupted"  # or passed, failed, dry, crashed
    detail: str | None = None
    session: str | None = None
    cwd: str | None = None
    seconds: float | None = None
    fixture_misses: int = 0
    refused: Sequence[str] = ()  # the first few calls that did not run, in words
    tokens: dict[str, int] | None = None
    cost: float | None = None
    transcript: str | None = None  # the path of a page
    check_log: str | None = None

    @property
    def label(self) -> str:
        return f"{self.arm} #{self.repeat} on {self.tank}"

    @property
    def met_a_refusal(self) -> bool:
        return bool(self.fixture_misses or self.refused)


class Ledger:
    """The file that lists an experiment's trials."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._runs: dict[int, Trial] = {}
        for row in jsonl.records_in(path):
            if (number_at(row, "format") or 0) > FORMAT:
                raise CodedError("trials_too_new", path=path)
            if [type(row.get(key)) for key in Trial._fields[:5]] == [int, str, int, str, str]:
                self._runs[row["run"]] = Trial(
                    **{key: row[key] for key in Trial._fields if key in row}
                )

    @property
    def runs(self) -> list[Trial]:
        with self._lock:
            return list(self._runs.values())

    def begin(self, arm: str, repeat: int, tank: str) -> Trial:
        trial = Trial(max(self._runs, default=0) + 1, arm, repeat, tank)
        self.write(trial)
        return trial

    def write(self, trial: Trial) -> None:
        with self._lock:
            files.append_line(self._path, json.dumps({"format": FORMAT, **trial._asdict()}))
            self._runs[trial.run] = trial

    def count(self, arm: str, outcome: str) -> int:
        return sum((trial.arm, trial.outcome) == (arm, outcome) for trial in self.runs)

    def score(self, arm: str) -> Score:
        return Score(*(self.count(arm, outcome) for outcome in SCORED))

    def scored(self, arm: str) -> list[Trial]:
        return [trial for trial in self.runs if trial.arm == arm and trial.outcome in SCORED]

    def score_if_refusals(self, arm: str, *, had_passed: bool) -> Score:
        """The score, had every trial that met a refused tool passed, or had every one failed."""
        passes = [
            had_passed if trial.met_a_refusal else trial.outcome == "passed"
            for trial in self.scored(arm)
        ]
        return Score(sum(passes), len(passes) - sum(passes))

    def cautious_p_value(self, arm: str, baseline: str) -> float:
        """The p of the difference between two arms, with each refusal counted against it."""
        score, other = self.score(arm), self.score(baseline)
        if not (score.trials and other.trials):
            return 1
        is_better = stats.difference(score, other).value > 0
        score = self.score_if_refusals(arm, had_passed=not is_better)
        other = self.score_if_refusals(baseline, had_passed=is_better)
        still_differs = (stats.difference(score, other).value > 0) == is_better
        return stats.p_value(score, other) if still_differs else 1
