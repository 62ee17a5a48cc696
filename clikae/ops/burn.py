"""Running one headless job to its end."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, cast

from clikae.adapters.registry import ENGINES, SPELLINGS
from clikae.fuel.limit_pattern import limit_pattern
from clikae.jobs import changed_files
from clikae.jobs.artifact import Artifact
from clikae.jobs.burn import Burn, BurnRequest
from clikae.jobs.endings import REASONS
from clikae.jobs.spending import spent_in
from clikae.jobs.work import Assignment, check_may_write, check_prompt
from clikae.launch.start import program_of
from clikae.model import formatting, json_output
from clikae.model.consent import Consent, Consents
from clikae.model.job import SUCCESSES, Task
from clikae.model.reporter import Reporter
from clikae.model.tank import Tank
from clikae.ops import which_tank
from clikae.ops.job_inputs import check_not_empty, check_the_check, check_timeout, folders_named
from clikae.ops.results import BurnResult
from clikae.store import boundaries, output_paths
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message


class BurnOptions(NamedTuple):
    """A burn's options, as the user gave them."""

    artifact: str | os.PathLike[str] | None = None
    prompt: str | None = None
    args: Sequence[str] = ()
    add_dirs: Sequence[str | os.PathLike[str]] = ()
    timeout: float | None = None
    to: str | None = None
    fresh: bool = False
    reroute: bool = True
    allow_active: bool = False
    wait: bool = False
    check: str | None = None
    retries: int = 0


class BurnProposal(NamedTuple):
    """A burn that has been checked, and the consents that its named tanks need."""

    request: BurnRequest
    consents: list[Consent]


class _NoteTaker(Reporter):
    """Passes news on, and keeps each warning for the result. A repeated warning is dropped."""

    def __init__(self, reporter: Reporter, notes: list[str]) -> None:
        self._reporter = reporter
        self._notes = notes

    def warn(self, message: str) -> None:
        if message not in self._notes:
            self._notes.append(message)
            self._reporter.warn(message)

    def done(self, message: str) -> None:
        self._reporter.done(message)

    def progress(self, message: str) -> None:
        self._reporter.progress(message)


def empty_result() -> BurnResult:
    """The result of a burn that has not begun."""
    unknown = dict.fromkeys(BurnResult.__annotations__)
    return cast(
        BurnResult,
        unknown | {"ok": False, "rerouted_from": [], "notes": [], "elapsed_s": 0, "attempts": 0},
    )


def tank_for(fleet: Fleet, word: str | None, options: BurnOptions) -> Tank:
    """The tank that a word names. For an engine's name, or none, the best one for this work."""
    if word and not fleet.engine_meant_by(word):
        return fleet.named(word)
    if word is None and options.args:
        raise CodedError("arguments_need_an_engine")
    engine = SPELLINGS[word] if word else None
    if engine:
        engine.require_ai()
    folders = [str(folder) for folder in _places(fleet, options)[1]]
    return which_tank.best(fleet, engine and engine.name, folders, is_unattended=True)


def _places(fleet: Fleet, options: BurnOptions) -> tuple[Artifact | None, list[Path]]:
    """The artifact, and the folders that the engine may write in."""
    folders = folders_named(fleet.context, options.add_dirs)
    if options.artifact is None:
        return None, [fleet.context.require_cwd(), *folders]
    if not os.fspath(options.artifact).strip():
        raise CodedError("empty_artifact")
    artifact = Artifact(output_paths.for_output(fleet, options.artifact))
    if options.fresh and artifact.path.is_dir():
        raise CodedError("fresh_on_folder", path=artifact.path)
    if not any(artifact.path.is_relative_to(folder) for folder in folders):
        folders.append(artifact.folder)
    return artifact, folders


def propose(fleet: Fleet, tank: Tank, options: BurnOptions) -> BurnProposal:
    _check_options(options)
    if options.prompt and ENGINES[tank.engine].is_ai:
        check_may_write(tank.engine, options.args)
    artifact, folders = _places(fleet, options)
    task = Task(
        options.prompt or "",
        folders,
        fleet.context.require_cwd(),
        extra=options.args,
        timeout=options.timeout or None,
    )
    target = None
    if options.to is not None:
        target = (
            fleet.named(options.to) if "/" in options.to else fleet.get(tank.engine, options.to)
        )
        # The user's arguments are for the first engine alone.
        is_other_engine = target.engine != tank.engine and ENGINES[target.engine].is_ai
        if is_other_engine and not ENGINES[target.engine].headless.may_write_with(()):
            raise CodedError("cannot_take_over_burn", engine=target.engine)
    assignment = Assignment(
        task,
        tank.engine,
        artifact,
        fresh=options.fresh,
        check=options.check,
        retries=options.retries,
        pattern=limit_pattern(fleet.context),
    )
    request = BurnRequest(
        tank,
        assignment,
        target,
        reroutes=options.reroute,
        allow_active=options.allow_active,
        waits=options.wait,
    )
    needed = boundaries.consents_to_start(fleet, tank, assignment.directories)
    return BurnProposal(request, needed + _consents_for_second_tank(fleet, request))


def _check_options(options: BurnOptions) -> None:
    if options.prompt is None and not options.args:
        raise CodedError("nothing_to_burn")
    if options.prompt is None and options.add_dirs:
        raise CodedError("add_dir_without_prompt")
    if options.prompt is not None:
        check_not_empty(options.prompt)
    if not options.reroute and (options.to or options.allow_active):
        raise CodedError("no_reroute_conflict")
    if options.fresh and options.artifact is None:
        raise CodedError("fresh_without_artifact")
    check_the_check(options.check, options.retries)
    check_timeout(options.timeout)


def _consents_for_second_tank(fleet: Fleet, request: BurnRequest) -> list[Consent]:
    """The terms notice is left out: it is due only if the job does move."""
    if request.to is None:
        return []
    from clikae.relay.carry import check_target
    from clikae.relay.crossing import Crossing

    check_target(request.tank, request.to)
    needed = Crossing(request.tank, request.to, request.assignment.directories).consents(fleet)
    return [consent for consent in needed if consent.kind != "terms"]


def _check_engines(fleet: Fleet, request: BurnRequest) -> None:
    fleet.store.check_writable()
    prompt = request.assignment.task.prompt
    artifact = request.assignment.artifact
    for tank in filter(None, (request.tank, request.to)):
        engine = ENGINES[tank.engine]
        check_prompt(engine.name, prompt)
        if not prompt and (engine.machine_wide or engine.name != request.tank.engine):
            raise CodedError("burn_needs_prompt", engine=engine.name)
        if engine.answers_into_artifact and artifact and artifact.path.is_dir():
            raise CodedError("artifact_is_folder", engine=engine.name)
        program_of(fleet, engine.name)


def run(
    fleet: Fleet, proposal: BurnProposal, consents: Consents, result: BurnResult
) -> ClikaeError | None:
    """Run the job, and fill in `result`, also if an error or an interrupt ends it.

    A job that ran and did not succeed raises nothing. Its failure is returned, for the caller to
    show.
    """
    request = proposal.request
    consents.require(proposal.consents)
    reporter = _NoteTaker(fleet.context.reporter, result["notes"])
    fleet = Fleet(fleet.context._replace(reporter=reporter))
    job = Burn(fleet, request, consents)
    task = request.assignment.task
    before = changed_files.snapshot(task.folders)
    started = time.time()
    try:
        _check_engines(fleet, request)
        job.run()
    finally:
        _fill_in(result, job, request.assignment)
        result["elapsed_s"] = int(time.time() - started)
        _warn_of_side_effects(fleet, job, request)
        if job.work.last:
            result["changed_files"] = changed_files.since(before, task.folders, task.cwd)
    spending = spent_in(job.work.fleet, job.work.progress.sessions, started)
    if spending:
        result["tokens"] = spending.tokens
        result["cost"] = spending.cost
    result["detail"] = job.verdict.words
    return None if result["ok"] else _failure(job, result)


def _fill_in(result: BurnResult, job: Burn, assignment: Assignment) -> None:
    last = job.work.last
    progress = job.work.progress
    ending = job.ending or ("failed" if last else None)
    result["ok"] = ending in SUCCESSES
    result["code"] = ending
    result["reason"] = REASONS[ending] if ending else None
    result["engine"] = job.tank.engine
    result["tank"] = job.tank.name
    result["rerouted_from"] = job.ran_dry
    result["attempts"] = progress.attempts
    result["reply"] = progress.reply
    result["check_passed"] = progress.check_passed
    result["check_output"] = progress.check_output
    if assignment.artifact:
        result["artifact"] = str(assignment.artifact.path)
        result["artifact_bytes"] = assignment.artifact.fresh_bytes() or None
    if job.verdict.outcome == "dry":
        result["reset"] = formatting.reset_words(job.verdict.words)
        result["resets_at"] = json_output.iso(job.verdict.resets_at)
    if last:
        result["run_id"] = last.id
        result["session"] = last.run_output.session_id
        result["log"] = str(last.log)
        # A command that the user wrote may print anything, so its denials are not known.
        result["denied_tools"] = progress.denied_tools if assignment.task.prompt else None


def _warn_of_side_effects(fleet: Fleet, job: Burn, request: BurnRequest) -> None:
    warn = fleet.context.reporter.warn
    denied_tools = job.work.progress.denied_tools
    if denied_tools:
        warn(Message("tools_denied", tools=", ".join(denied_tools)))
    for tank in (request.tank, job.tank):
        engine = ENGINES[tank.engine]
        active = fleet.reloaded().pinned(engine) if job.work.last and engine.machine_wide else None
        if active:
            warn(Message("left_active", tank=active.key))
    if job.ending == "captured":
        warn(Message("answer_captured", engine=job.tank.engine))


def _failure(job: Burn, result: BurnResult) -> ClikaeError:
    verdict = job.verdict
    reason = result["reason"] or ""
    if verdict.words and verdict.outcome != "dry":
        reason += f" ({verdict.words.rstrip('.')})"
    if verdict.outcome == "signed_out":
        advice = Message(
            "how_to_sign_in", command=ENGINES[job.tank.engine].sign_in_command(job.tank)
        )
    elif job.ending == "busy":
        advice = Message("burn_busy_advice")
    elif verdict.outcome == "dry":
        advice = Message("burn_dry_advice")
    else:
        advice = Message("its_log_is", path=formatting.place(result["log"]))
    if result["artifact_bytes"]:
        return CodedError("burn_failed_partway", tank=job.tank.key, reason=reason, next_step=advice)
    return CodedError("burn_failed", tank=job.tank.key, reason=reason, next_step=advice)
