"""Replaying a step many times over, and comparing the pass rates of the arms."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple, cast

from clikae.lab import past_experiments, report, results
from clikae.lab.branch import crossing_to
from clikae.lab.experiment import Experiment
from clikae.lab.plan import read_plan
from clikae.lab.trial_runner import Report, TrialRunner
from clikae.model.consent import Consent, Consents
from clikae.model.json_access import Record
from clikae.model.plain_text import encodable
from clikae.model.queued_job import JobRequest, QueuedExperiment
from clikae.model.tank import Tank
from clikae.ops import new_jobs
from clikae.ops.new_jobs import NewJob
from clikae.ops.results import ExperimentResult
from clikae.sessions.progress import open_index
from clikae.sessions.spooled_transcript import read_full_transcript
from clikae.store import job_queue, output_paths
from clikae.store.fleet import Fleet
from clikae.system import files
from clikae.text.errors import CodedError
from clikae.text.message import Message


class ExperimentProposal(NamedTuple):
    """A checked experiment, where its page will go, and the consents that it needs."""

    experiment: Experiment
    page: Path
    consents: list[Consent]
    plan_file: Path
    plan_text: str  # as the user agreed to it


def propose(
    fleet: Fleet,
    plan_file: str | os.PathLike[str],
    *,
    fresh: bool = False,
    html: str | os.PathLike[str] | None = None,
    only: Collection[str] | None = None,
) -> ExperimentProposal:
    plan_path = fleet.context.absolute(plan_file)
    plan = read_plan(plan_path)
    plan_text = files.read_text(plan_path) or ""
    named_page = output_paths.for_output(fleet, html) if html else None
    source = open_index(fleet).by_id(plan.session)
    experiment = Experiment(fleet, plan, read_full_transcript(source), fresh=fresh, only=only)
    if named_page:
        _check_writable(named_page)
    needed = _consents_for(experiment, experiment.tanks) if experiment.can_run else []
    page = named_page or experiment.folder / past_experiments.PAGE
    return ExperimentProposal(experiment, page, needed, plan_path, plan_text)


def _consents_for(experiment: Experiment, tanks: Iterable[Tank]) -> list[Consent]:
    crossings = (crossing_to(experiment.source, tank) for tank in tanks)
    return list(dict.fromkeys(one for way in crossings for one in way.consents(experiment.fleet)))


def _check_writable(page: Path) -> None:
    if page.is_dir() or not page.parent.is_dir():
        raise CodedError("cannot_write_page", page=page)
    tempfile.TemporaryFile(dir=files.real(page).parent).close()


def run(
    proposal: ExperimentProposal,
    consents: Consents,
    on_trial: Report = lambda trial, busy: None,
) -> ExperimentResult:
    """Run the trials that are left, and write the page."""
    experiment, page, needed, *_ = proposal
    consents.require(needed)
    with experiment.begun():
        _record(proposal)
        experiment.stopped = TrialRunner(experiment, consents, on_trial).run()
        findings = _record(proposal)
    with output_paths.writing(page) as file:
        file.write(report.page(findings).encode())
    return cast(ExperimentResult, findings | {"html": str(page), "job": None})


def _record(proposal: ExperimentProposal) -> Record:
    experiment, page, _, plan_file, _ = proposal
    findings = results.findings(experiment)
    past_experiments.record(experiment.folder, findings, plan_file, page)
    return findings


def consents_to_detach(proposal: ExperimentProposal) -> list[Consent]:
    """A tank that is dry now may run trials later, when nobody is there to ask."""
    experiment = proposal.experiment
    return _consents_for(experiment, (reading.tank for reading in experiment.offered))


def detach(proposal: ExperimentProposal, consents: Consents) -> ExperimentResult:
    """Freeze the files, and leave the trials to the job queue."""
    experiment, page, _, plan_file, plan_text = proposal
    fleet = experiment.fleet
    new_jobs.refuse_inside_a_models_job(fleet)
    fleet.settings.jobs()  # a mistake there would stop the job when nobody is looking
    if not experiment.pending or experiment.reason_to_stop():
        raise CodedError("nothing_to_detach")
    _refuse_if_queued(experiment)
    needed = consents_to_detach(proposal)
    consents.require(needed)
    with experiment.begun(must_freeze=True):
        _record(proposal)
    tanks = [reading.tank for reading in experiment.offered]
    request = JobRequest(
        encodable(str(experiment.source.cwd)),
        list(dict.fromkeys(tank.engine for tank in tanks)),
        "experiment",
        consents=list(dict.fromkeys(consent.kind for consent in needed)),
        experiment=QueuedExperiment(
            experiment.id, str(plan_file), str(page), [tank.key for tank in tanks]
        ),
    )
    name = Message("experiment_job_name", plan=plan_file.stem[:60])
    job = NewJob(name, plan_text, request, needed)
    [added] = new_jobs.add(fleet, [job], consents)
    return so_far(proposal) | {"job": added.id}


def _refuse_if_queued(experiment: Experiment) -> None:
    with job_queue.viewed(experiment.fleet.store) as queue:
        for job in queue.unfinished():
            if job.request.experiment and job.request.experiment.id == experiment.id:
                raise CodedError("experiment_is_queued", id=job.id)


def so_far(proposal: ExperimentProposal) -> ExperimentResult:
    """The result as it stands, with nothing run or written."""
    return cast(
        ExperimentResult, results.findings(proposal.experiment) | {"html": None, "job": None}
    )
