"""A made-up tank, described the same way for every engine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clikae.model.fuel import Observation

_SECONDS_PER_STEP = 40


class Prompt(NamedTuple):
    """What the user says, and how many seconds after the step before."""

    text: str
    pause: float = 0


class Reply(NamedTuple):
    """What the model says."""

    text: str


class Run(NamedTuple):
    """A shell command. With no output, it has not returned."""

    command: str
    output: str | None
    failed: bool = False


class Edit(NamedTuple):
    """A change to a file of the project."""

    path: str
    old: str
    new: str


class Subagent(NamedTuple):
    """A task for a subagent, and its answer."""

    task: str
    answer: str


class Summary(NamedTuple):
    """A compaction."""

    text: str


SampleStep = Prompt | Reply | Run | Edit | Subagent | Summary


class Tokens(NamedTuple):
    """The made-up counts of one request."""

    sent: int
    cached: int
    received: int


class SampleSession(NamedTuple):
    """A made-up session, for the demo."""

    id: str
    title: str
    cwd: str
    branch: str
    at: float  # of its last step
    steps: Sequence[SampleStep]
    is_light: bool = False  # whether it uses the engine's cheaper model
    recap: str | None = None

    def timed(self) -> Iterator[tuple[SampleStep, str, float, Tokens]]:
        """Each step with an id, its time, and counts that grow with the conversation."""
        gaps = [_SECONDS_PER_STEP + getattr(step, "pause", 0) for step in self.steps]
        size = len(self.title)
        for number, step in enumerate(self.steps):
            tokens = Tokens(900 * size, 20_000 + 260 * size * number, 130 * size)
            yield step, f"{self.id}-{number}", self.at - sum(gaps[number + 1 :]), tokens


class Sample(NamedTuple):
    """A made-up tank, for the demo."""

    email: str
    plan: str
    sessions: Sequence[SampleSession] = ()
    usage: Sequence[Observation] = ()
    dry_until: float | None = None  # its first session then ends on a limit
