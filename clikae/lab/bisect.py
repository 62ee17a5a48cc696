"""Finding the first step of a session after which the user's check fails."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from clikae.jobs.check import CheckResult, run_check
from clikae.jobs.run import new_run_id
from clikae.lab import scratch
from clikae.lab.starting_files import StartingFiles
from clikae.model.session import Session
from clikae.sessions import replays
from clikae.store.fleet import Fleet
from clikae.system import trees


class Bisection(NamedTuple):
    """What the search found. Step 0 is the project as it was before the session."""

    changing_steps: list[int]
    checked: dict[int, CheckResult]  # by step, in the order in which they ran

    @property
    def first_bad(self) -> int | None:
        return min((step for step, check in self.checked.items() if not check.passed), default=None)

    @property
    def last_good(self) -> int | None:
        return max((step for step, check in self.checked.items() if check.passed), default=None)


def search(changing_steps: list[int], check_after: Callable[[int], CheckResult]) -> Bisection:
    """With n steps to choose from, the check runs at most log2(n) + 2 times."""
    checked = {0: check_after(0)}
    suspects = changing_steps if checked[0].passed else []
    while suspects:
        middle = len(suspects) // 2
        step = suspects[middle]
        checked[step] = check_after(step)
        suspects = suspects[middle + 1 :] if checked[step].passed else suspects[:middle]
    return Bisection(changing_steps, checked)


def check_in_a_copy(
    fleet: Fleet,
    session: Session,
    starting_files: StartingFiles,
    step: int,
    command: str,
    timeout: float | None,
) -> CheckResult:
    """Each run gets a new copy, since a check may leave files that would sway the next."""
    project = starting_files.at(step, "then")
    with replays.new_folder(fleet.store) as folder:
        copy = folder / project.root.name
        try:
            scratch.copy(project, copy)
            environment = scratch.environment_in(fleet.context, project, copy)
            return run_check(
                command,
                run_id=new_run_id(session.tank, "bisect"),
                cwd=copy / project.inside,
                environment=environment | {"CLIKAE_STEP": str(step)},
                timeout=timeout,
                goes_on=lambda: True,
            )
        finally:
            trees.erase(folder)
