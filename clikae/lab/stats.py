"""What a few passes and failures can show."""

from __future__ import annotations

from math import comb, hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


class Score(NamedTuple):
    passed: int
    failed: int

    @property
    def trials(self) -> int:
        return self.passed + self.failed


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def pass_rate(score: Score) -> Estimate:
    """With Wilson's interval, which stays honest at 0% and 100%."""
    centre = score.passed + _Z**2 / 2
    reach = _Z * sqrt(score.passed * score.failed / score.trials + _Z**2 / 4)
    low, high = ((centre + side) / (score.trials + _Z**2) for side in (-reach, reach))
    return Estimate(
        score.passed / score.trials, low if score.passed else 0.0, high if score.failed else 1.0
    )


def difference(score: Score, baseline: Score) -> Estimate:
    """With Newcombe's interval, which is built from the two Wilson's."""
    one, other = pass_rate(score), pass_rate(baseline)
    gap = one.value - other.value
    below, above = (
        hypot(one.value - one.low, other.high - other.value),
        hypot(one.high - one.value, other.value - other.low),
    )
    return Estimate(gap, gap - below, gap + above)


def p_value(score: Score, baseline: Score) -> float:
    """Fisher's exact test, on both sides."""
    passes = score.passed + baseline.passed
    ways = [
        comb(score.trials, here) * comb(baseline.trials, passes - here)
        for here in range(passes + 1)
    ]
    return sum(count for count in ways if count <= ways[score.passed]) / sum(ways)
