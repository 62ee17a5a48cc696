"""Letting the engine go on from a step of a session, in a scratch copy of the project."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from clikae.jobs.check import CheckResult
from clikae.jobs.run import Run
from clikae.lab import checks, fixture_file, patches, replay
from clikae.lab.branch import crossing_to
from clikae.lab.files import rebuilding
from clikae.lab.replay import Replay, ReplaySpec
from clikae.lab.starting_files import StartingFiles
from clikae.model import formatting
from clikae.model.consent import Consent, Consents
from clikae.model.plain_text import one_line, shorten
from clikae.model.tank import Tank
from clikae.ops import branch
from clikae.ops.branch import Edits
from clikae.ops.job_inputs import check_the_check, check_timeout
from clikae.ops.results import ReplayResult
from clikae.sessions.progress import open_index
from clikae.sessions.spooled_transcript import read_full_transcript
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message


class ReplayOptions(NamedTuple):
    """A replay's options, as the user gave them."""

    tank: str | None = None
    tools: str = "recorded"
    fixture: str | os.PathLike[str] | None = None
    model: str | None = None
    commit: str | None = None
    timeout: float | None = None
    args: Sequence[str] = ()
    files: str | None = None
    through: int | str | None = None  # a step, or "end"
    check: str | None = None


class ReplayProposal(NamedTuple):
    """A replay that has been checked, and the consents that it needs."""

    spec: ReplaySpec
    tank: Tank
    consents: list[Consent]
    check: str | None
    has_later_work: bool  # the files are today's by default, and the session went on to change them


class CheckedReplay(NamedTuple):
    """A replay that has run, and the result of its check if that ran."""

    played: Replay
    check: CheckResult | None


def propose(
    fleet: Fleet, session_id: str, at: int, edits: Edits, options: ReplayOptions
) -> ReplayProposal:
    _check_options(options)
    changes = edits.as_patches()
    fixtures = (
        fixture_file.read_fixtures(fleet.context.absolute(options.fixture))
        if options.fixture
        else []
    )
    source = open_index(fleet).by_id(session_id)
    transcript = read_full_transcript(source)
    through = patches.last_step(options.through, len(transcript.steps))
    patches.check(changes, transcript.steps.outline, at, through)
    tank = branch.find_target(fleet, source, options.tank)
    starting_files = StartingFiles(fleet.store, transcript, options.commit)
    project = starting_files.at(at, options.files)
    spec = ReplaySpec(
        transcript,
        at,
        changes,
        project,
        options.tools,
        fixtures,
        options.model,
        options.timeout or None,
        options.args,
        through,
    )
    replay.check(fleet, spec, tank)
    if options.check:
        checks.require_program(options.check, project, project.root, fleet.context.environment)
    needed = crossing_to(source, tank).consents(fleet)
    has_later_work = starting_files.may_surprise(at, options.files)
    return ReplayProposal(spec, tank, needed, options.check, has_later_work)


def _check_options(options: ReplayOptions) -> None:
    if options.tools not in replay.TOOLS:
        raise CodedError("bad_tools", tools=options.tools)
    if options.fixture and options.tools == "live":
        raise CodedError("fixture_with_live_tools")
    if options.args and options.tools != "live":
        raise CodedError("args_with_recorded_tools")
    check_timeout(options.timeout)
    check_the_check(options.check, 0)


def run(fleet: Fleet, proposal: ReplayProposal, consents: Consents) -> CheckedReplay:
    spec, tank, needed, check, has_later_work = proposal
    consents.require(needed)
    reporter = fleet.context.reporter
    for caveat in spec.caveats(tank.engine):
        reporter.warn(caveat)
    if has_later_work:
        reporter.warn(Message("todays_files_hold_later_work", at=spec.at, how="--files then"))
    reporter.note(
        Message("replaying", at=spec.at, tank=tank.key, tools=spec.tools, files=spec.project.files)
    )
    if spec.project.then:
        exact, warnings = rebuilding.sentences(spec.project.then.as_json())
        for warning in warnings:
            reporter.warn(warning)
        reporter.note(exact)

    def show_progress(engine_run: Run) -> bool:
        elapsed = formatting.stopwatch(time.time() - engine_run.started)
        reporter.progress(" · ".join(filter(None, (elapsed, engine_run.run_output.last_tool))))
        return True

    result = None
    with replay.replay(fleet, spec, tank, consents, show_progress) as played:
        if check and played.outcome == "completed":
            reporter.progress(Message("check_is_running"))
            result = replay.check_result(fleet, spec, played, check, lambda: True, {})
        reporter.progress("")
    branch.warn_if_imported(fleet, played.branch)
    for warning in played.warnings:
        reporter.warn(warning)
    if played.skipped_writes:
        command = shorten(one_line(played.skipped_writes[0]), 80)
        reporter.warn(Message("writes_were_skipped", command=command))
    return CheckedReplay(played, result)


def as_json(spec: ReplaySpec, checked: CheckedReplay) -> ReplayResult:
    played, check = checked
    then = spec.project.then
    return {
        **branch.as_json(played.branch),
        "outcome": played.outcome,
        "detail": played.verdict.words,
        "reply": played.reply,
        "fixture_misses": played.misses,
        "skipped_writes": played.skipped_writes,
        "denied_tools": played.denied_tools,
        "tools": spec.tools,
        "commit": spec.project.commit,
        "files": spec.project.kind,
        "rebuilt": then.as_json() if then else None,
        "through": spec.through,
        "later_prompts_sent": played.later_prompts_sent,
        "check_passed": check.passed if check else None,
        "check_output": check.output if check else None,
    }
