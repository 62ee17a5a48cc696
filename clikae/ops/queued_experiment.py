"""The program that runs a queued experiment's trials, for `jobs/experiment_worker.py`.

Its stdin names the job and the tanks. It prints a line of JSON for each run that ends, and last of
all one with a `code`: "done", "dry", or that of an error.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

from clikae.lab import past_experiments, results
from clikae.lab.experiment import DECIDED
from clikae.lab.trial_runner import NO_FUEL
from clikae.lab.trials import Trial
from clikae.model import formatting
from clikae.model.consent import Consents
from clikae.model.tank import Tank
from clikae.ops import experiment as experiment_op
from clikae.store import job_queue
from clikae.store.fleet import Fleet
from clikae.store.this_process import context_of_this_process
from clikae.system import files
from clikae.text.errors import ClikaeError, CodedError, explained
from clikae.text.message import Message


def _say(**news: object) -> None:
    print(json.dumps(news), flush=True)


def _report(trial: Trial | None, busy: list[Tank]) -> None:
    if trial:
        _say(text=f"{trial.outcome:<9}{trial.label}", tank=trial.tank, session=trial.session)


def _run(fleet: Fleet, job_id: int, tanks: list[str]) -> None:
    with job_queue.viewed(fleet.store) as queue:
        job = queue.get(job_id)
        agreed_plan = queue.prompt_of(job)
    wanted = job.request.experiment
    assert wanted
    if files.read_text(Path(wanted.plan)) != agreed_plan:
        raise CodedError("plan_has_changed", path=formatting.place(wanted.plan))
    is_own_page = Path(wanted.page).is_relative_to(past_experiments.folder_of(fleet.store))
    page = None if is_own_page else wanted.page
    proposal = experiment_op.propose(fleet, wanted.plan, html=page, only=tanks)
    if proposal.experiment.id != wanted.id:  # a file that it names, or the session's length
        raise CodedError("plan_has_changed", path=formatting.place(wanted.plan))
    found = dict(experiment_op.run(proposal, Consents(job.request.consents), _report))
    stopped = proposal.experiment.stopped
    where = Message("page_is_at", path=formatting.place(proposal.page))
    text = "\n".join([*results.conclusions(found), *results.doubts(found), where])
    if stopped is None or stopped == DECIDED:
        _say(code="done", reason=stopped or Message("all_trials_scored"), text=text)
    else:
        _say(code="dry" if stopped == NO_FUEL else stopped.code, reason=stopped, text=text)


def main() -> None:
    orders = json.load(sys.stdin)
    try:
        _run(Fleet(context_of_this_process()), orders["job"], orders["tanks"])
    except (ClikaeError, OSError) as error:
        problem = explained(error)
        _say(code=problem.code, reason=str(problem))


if __name__ == "__main__":
    main()
