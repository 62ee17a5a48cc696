"""Finding the step at which a session broke the user's check, with no model call."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from clikae.jobs.check import CheckResult
from clikae.lab import bisect, checks
from clikae.lab.files import rebuilding
from clikae.lab.starting_files import StartingFiles
from clikae.ops.job_inputs import check_the_check, check_timeout
from clikae.ops.results import BisectResult
from clikae.sessions.progress import open_index
from clikae.sessions.spooled_transcript import FullTranscript, read_full_transcript
from clikae.store.fleet import Fleet
from clikae.text.message import Message


class BisectProposal(NamedTuple):
    """A search that has been checked, and is ready to run."""

    transcript: FullTranscript
    starting_files: StartingFiles
    check: str
    timeout: float | None


def propose(fleet: Fleet, session_id: str, check: str, timeout: float | None) -> BisectProposal:
    check_the_check(check, 0)
    check_timeout(timeout)
    transcript = read_full_transcript(open_index(fleet).by_id(session_id))
    starting_files = StartingFiles(fleet.store, transcript)
    project = starting_files.project
    checks.require_program(check, project, project.root, fleet.context.environment)
    if str(project.root) in check:
        fleet.context.reporter.warn(Message("check_names_project", path=project.root))
    return BisectProposal(transcript, starting_files, check, timeout or None)


def run(
    fleet: Fleet,
    proposal: BisectProposal,
    on_check: Callable[[int, CheckResult], None] = lambda step, result: None,
) -> BisectResult:
    transcript, starting_files, check, timeout = proposal
    reporter = fleet.context.reporter
    history = starting_files.history

    def check_after(step: int) -> CheckResult:
        reporter.progress(Message("check_is_running"))
        session = transcript.session
        result = bisect.check_in_a_copy(fleet, session, starting_files, step, check, timeout)
        reporter.progress("")
        on_check(step, result)
        return result

    found = bisect.search(history.changing_steps(), check_after)
    bad = found.first_bad
    outcome: Literal["found", "fails_from_start", "never_fails"] = "found"
    if not bad:
        outcome = "never_fails" if bad is None else "fails_from_start"
    if bad == 0 and not _could_run(found.checked[0]):
        reporter.warn(Message("check_did_not_run", ending=found.checked[0].ending))
    rebuilt = rebuilding.files_after(history, len(transcript.steps) if bad is None else bad)
    if bad:
        # The answer rests on both sides of the step.
        before = rebuilding.files_after(history, bad - 1)
        rebuilt = rebuilt._replace(uncertain={**before.uncertain, **rebuilt.uncertain})
    return {
        "id": transcript.session.id,
        "outcome": outcome,
        "first_bad_step": bad or None,
        "last_good_step": found.last_good,
        "changing_steps": found.changing_steps,
        "changed_files": history.changed_by(bad) if bad else [],
        "other_suspects": history.other_suspects(bad) if bad else [],
        "checked": [{"step": step, "passed": one.passed} for step, one in found.checked.items()],
        "check_output": None if bad is None else found.checked[bad].output,
        "rebuilt": rebuilt.as_json(),
    }


def _could_run(check: CheckResult) -> bool:
    """A shell exits with 126 or 127 for a program that it cannot start."""
    return check.ending.parameters.get("code") not in (None, 126, 127)
