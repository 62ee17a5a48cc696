"""Replaying a step many times over, and comparing the pass rates of the arms."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, cast

from clikae.lab import report, results
from clikae.lab.branch import crossing_to
from clikae.lab.experiment import Experiment
from clikae.lab.plan import read_plan
from clikae.lab.trials import Trial
from clikae.model.consent import Consent, Consents
from clikae.ops.results import ExperimentResult
from clikae.sessions.progress import open_index
from clikae.sessions.spooled_transcript import read_full_transcript
from clikae.store import output_paths
from clikae.store.fleet import Fleet
from clikae.system import files
from clikae.text.errors import CodedError


class ExperimentProposal(NamedTuple):
    """A checked experiment, where its page will go, and the consents that it needs."""

    experiment: Experiment
    page: Path
    consents: list[Consent]


def propose(
    fleet: Fleet,
    plan_file: str | os.PathLike[str],
    *,
    fresh: bool = False,
    html: str | os.PathLike[str] | None = None,
) -> ExperimentProposal:
    plan = read_plan(fleet.context.absolute(plan_file))
    named_page = output_paths.for_output(fleet, html) if html else None
    source = open_index(fleet).by_id(plan.session)
    experiment = Experiment(fleet, plan, read_full_transcript(source), fresh=fresh)
    if named_page:
        _check_writable(named_page)
    needed: list[Consent] = []
    if experiment.can_run:
        for tank in experiment.tanks:
            needed += crossing_to(source, tank).consents(fleet)
    return ExperimentProposal(
        experiment, named_page or experiment.folder / "report.html", list(dict.fromkeys(needed))
    )


def _check_writable(page: Path) -> None:
    if page.is_dir() or not page.parent.is_dir():
        raise CodedError("cannot_write_page", page=page)
    tempfile.TemporaryFile(dir=files.real(page).parent).close()


def run(
    proposal: ExperimentProposal,
    consents: Consents,
    on_trial: Callable[[Trial | None], None] = lambda trial: None,
) -> ExperimentResult:
    """Run the trials that are left, and write the page.

    `on_trial` also gets None between trials.
    """
    experiment, page, needed = proposal
    consents.require(needed)
    experiment.run(consents, on_trial)
    findings = results.findings(experiment)
    with output_paths.writing(page) as file:
        file.write(report.page(findings).encode())
    return cast(ExperimentResult, findings | {"html": str(page)})


def so_far(proposal: ExperimentProposal) -> ExperimentResult:
    """The result as it stands, with nothing run or written."""
    return cast(ExperimentResult, results.findings(proposal.experiment) | {"html": None})
