"""A simulation of some weeks' work over four accounts, under each way of choosing the next tank.

The choices are made by clikae's own `Chooser`. The accounts and the work are made up, with a seed.
"""

import random
import statistics
from dataclasses import dataclass
from pathlib import Path

from clikae.fuel.next_tank import Chooser
from clikae.model.fuel import DAY, HOUR, LOW_PERCENT, WEEK, Reading, Window
from clikae.model.tank import Tank

STEP = 15 * 60
WEEKS = 8
RUNS = 100
SHORT_WINDOW = 5 * HOUR
SHORT_WINDOW_HOLDS = 16  # in percent of one account's week
LOADS = (0.6, 0.8, 0.95, 1.1)  # the work that is wanted, as a share of all four accounts' quota


@dataclass
class Account:
    tank: Tank
    week_ends: float
    week_used: float = 0
    short_ends: float = 0
    short_used: float = 0

    def advance(self, now):
        """Reset the windows that have ended. If the week has, returns the quota that lapsed."""
        if now >= self.short_ends:
            self.short_used = 0
        if now < self.week_ends:
            return None
        lapsed = 100 - self.week_used
        self.week_used = 0
        self.week_ends += WEEK
        return lapsed

    @property
    def room(self):
        return min(100 - self.week_used, SHORT_WINDOW_HOLDS - self.short_used)

    @property
    def is_dry(self):
        return self.room < 1e-9

    def spend(self, wanted, now):
        if now >= self.short_ends:  # the short window starts with its first use
            self.short_ends = now + SHORT_WINDOW
        spent = min(wanted, self.room)
        self.week_used += spent
        self.short_used += spent
        return spent

    def reading(self):
        short = 100 * self.short_used / SHORT_WINDOW_HOLDS
        state = "low" if max(short, self.week_used) >= LOW_PERCENT else "ready"
        windows = (
            Window(300, None, short, self.short_ends),
            Window(10080, None, self.week_used, self.week_ends),
        )
        return Reading(self.tank, state="dry" if self.is_dry else state, windows=windows)


def sessions(rng, load):
    """For each step, the work that is wanted, and whether a new session starts there."""
    steps = [(0, False)] * (WEEKS * WEEK // STEP)
    for day in range(WEEKS * 7):
        if day % 7 >= 5 and rng.random() < 0.7:
            continue
        pace = rng.lognormvariate(0, 0.5)
        at = (day * DAY + 9 * HOUR) // STEP
        end = at + rng.randint(6, 11) * HOUR // STEP
        while at < end:
            length = rng.randint(2, 10)
            for step in range(length):
                steps[at + step] = (pace * rng.uniform(0.3, 1.7), step == 0)
            at += length + rng.randint(0, 2)
    scale = load * 400 * WEEKS / sum(work for work, _ in steps)
    return [(work * scale, is_new) for work, is_new in steps]


def simulate(seed, load, *, by_order, chooses_at_start):
    """The hours blocked in a week, and the percentage of all quota that lapsed."""
    rng = random.Random(seed)
    accounts = {
        name: Account(Tank("claude", name, Path()), rng.uniform(0, WEEK)) for name in "abcd"
    }
    current = accounts["a"]
    blocked = 0
    lapses = []
    for step, (wanted, is_new) in enumerate(sessions(rng, load)):
        now = step * STEP
        ended = [account.advance(now) for account in accounts.values()]
        counts = now >= WEEK  # the first week only fills the accounts
        lapses += [lapsed for lapsed in ended if lapsed is not None and counts]
        chooser = Chooser(by_order=by_order, is_in_use=lambda tank: False, now=now)
        if is_new:
            best = chooser.best_first(account.reading() for account in accounts.values())
            current = accounts[best[0].tank.name if chooses_at_start and best else "a"]
        left = wanted
        while left > 1e-9:
            if current.is_dry:
                readings = [account.reading() for account in accounts.values()]
                reserves = chooser.reserves(readings, current.tank)
                if not reserves:
                    blocked += counts * STEP * left / wanted
                    break
                current = accounts[reserves[0].tank.name]
            left -= current.spend(left, now)
    return blocked / HOUR / (WEEKS - 1), statistics.mean(lapses)


POLICIES = {
    "Burn order": {"by_order": True, "chooses_at_start": False},
    "Quota, at a limit": {"by_order": False, "chooses_at_start": False},
    "Quota, and `use --best`": {"by_order": False, "chooses_at_start": True},
}


def main():
    print("| Work wanted | Policy | Hours blocked a week | Quota lapsed |\n|---|---|---|---|")
    for load in LOADS:
        for name, policy in POLICIES.items():
            runs = [simulate(seed, load, **policy) for seed in range(RUNS)]
            blocked, lapsed = map(statistics.mean, zip(*runs, strict=True))
            print(f"| {load:.0%} | {name} | {blocked:.2f} | {lapsed:.1f}% |", flush=True)


if __name__ == "__main__":
    main()
