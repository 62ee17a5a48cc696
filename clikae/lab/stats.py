"""Statistics for pass rates: confidence intervals and a significance test."""

from __future__ import annotations

from math import comb, hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


class Score(NamedTuple):
    """How many trials passed, and how many failed."""

    passed: int
    failed: int

    @property
    def trials(self) -> int:
        return self.passed + self.failed


class Estimate(NamedTuple):
    """A value with its confidence interval."""

    value: float
    low: float
    high: float


def pass_rate(score: Score) -> Estimate:
    """The pass rate, with Wilson's interval, which also holds at 0% and 100%."""
    centre = score.passed + _Z**2 / 2
    reach = _Z * sqrt(score.passed * score.failed / score.trials + _Z**2 / 4)
    low, high = ((centre + side) / (score.trials + _Z**2) for side in (-reach, reach))
    return Estimate(
        score.passed / score.trials, low if score.passed else 0.0, high if score.failed else 1.0
    )


def difference(score: Score, baseline: Score) -> Estimate:
    """The difference of two pass rates, with Newcombe's interval."""
    rate = pass_rate(score)
    other = pass_rate(baseline)
    gap = rate.value - other.value
    below = hypot(rate.value - rate.low, other.high - other.value)
    above = hypot(rate.high - rate.value, other.value - other.low)
    return Estimate(gap, gap - below, gap + above)


def p_value(score: Score, baseline: Score) -> float:
    """Fisher's exact test, on both sides."""
    passes = score.passed + baseline.passed
    ways = [
        comb(score.trials, here) * comb(baseline.trials, passes - here)
        for here in range(passes + 1)
    ]
    return sum(count for count in ways if count <= ways[score.passed]) / sum(ways)
