"""Telling in which step of a session a moment fell."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate, pairwise

from clikae.sessions.spooled_transcript import FullTranscript

_LAST_STEP_SECONDS = 0.05  # a file's time and a record's come from different clocks
_IMPORTED_STEP_SECONDS = 0.004  # an import writes all of its steps at once


class StepClock:
    """When each step ended. Step 0 ends when the session begins."""

    def __init__(self, transcript: FullTranscript) -> None:
        steps = transcript.steps
        starts = [steps.time_of(index) or 0 for index in range(len(steps))]
        ends = [*starts, transcript.session.updated_at + _LAST_STEP_SECONDS]
        for number, step in enumerate(steps.outline[:-1], 1):
            # What changes between a reply and the next prompt is the user's doing.
            if step.kind == "reply" and steps.outline[number].kind == "prompt":
                ends[number] = starts[number - 1]
        self.began_at = next(filter(None, starts), None)
        # How many steps at the start have the time of an import, and not their own.
        self.untimed = _steps_without_a_pause(starts)
        self._ends = list(accumulate(ends, max))

    def end_of(self, step: int) -> float | None:
        return self._ends[step] or None

    def step_at(self, moment: float) -> int:
        """0 before the session, and one more than its last step after it."""
        return bisect_left(self._ends, moment)


def _steps_without_a_pause(starts: list[float]) -> int:
    for number, (start, following) in enumerate(pairwise(starts), 1):
        if following - start > _IMPORTED_STEP_SECONDS:
            return number if number > 1 else 0
    return len(starts)
