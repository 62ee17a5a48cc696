"""Letting the engine go on from a step of a session, in a scratch copy of the project."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from clikae.jobs.run import Run
from clikae.lab import fixture_file, patches, replay, scratch
from clikae.lab.branch import crossing_to
from clikae.lab.replay import Replay, ReplaySpec
from clikae.model import formatting
from clikae.model.consent import Consent, Consents
from clikae.model.tank import Tank
from clikae.ops import branch
from clikae.ops.branch import Edits
from clikae.ops.job_inputs import check_timeout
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


class ReplayProposal(NamedTuple):
    """A replay that has been checked, and the consents that it needs."""

    spec: ReplaySpec
    tank: Tank
    consents: list[Consent]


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
    patches.check(changes, transcript.steps.outline, at)
    tank = branch.find_target(fleet, source, options.tank)
    project = scratch.project_of(fleet.store, transcript, options.commit)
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
    )
    replay.check(fleet, spec, tank)
    return ReplayProposal(spec, tank, crossing_to(source, tank).consents(fleet))


def _check_options(options: ReplayOptions) -> None:
    if options.tools not in replay.TOOLS:
        raise CodedError("bad_tools", tools=options.tools)
    if options.fixture and options.tools == "live":
        raise CodedError("fixture_with_live_tools")
    if options.args and options.tools != "live":
        raise CodedError("args_with_recorded_tools")
    check_timeout(options.timeout)


def run(fleet: Fleet, proposal: ReplayProposal, consents: Consents) -> Replay:
    spec, tank, needed = proposal
    consents.require(needed)
    reporter = fleet.context.reporter
    for caveat in spec.caveats(tank.engine):
        reporter.warn(caveat)
    reporter.note(
        Message("replaying", at=spec.at, tank=tank.key, tools=spec.tools, files=spec.project.files)
    )

    def show_progress(engine_run: Run) -> bool:
        elapsed = formatting.stopwatch(time.time() - engine_run.started)
        reporter.progress(" · ".join(filter(None, (elapsed, engine_run.run_output.last_tool))))
        return True

    with replay.replay(fleet, spec, tank, consents, show_progress) as played:
        reporter.progress("")
    branch.warn_if_imported(fleet, played.branch)
    for warning in played.warnings:
        reporter.warn(warning)
    return played


def as_json(spec: ReplaySpec, played: Replay) -> ReplayResult:
    return {
        **branch.as_json(played.branch),
        "outcome": played.outcome,
        "detail": played.verdict.words,
        "reply": played.reply,
        "fixture_misses": played.misses,
        "tools": spec.tools,
        "commit": spec.project.commit,
        "files": "commit" if spec.project.commit else "today",
    }
