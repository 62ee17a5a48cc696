"""`clikae experiment`."""

from __future__ import annotations

import time
from functools import partial

import click

from clikae.cli import headless, output, prompts
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.lab import past_experiments, results
from clikae.lab.experiment import DECIDED, Experiment
from clikae.lab.trials import Trial
from clikae.model import formatting
from clikae.model.consent import Consents
from clikae.model.json_access import Record, instant_at
from clikae.model.plain_text import one_line
from clikae.model.tank import Tank
from clikae.ops import experiment as experiment_op
from clikae.ops.experiment import ExperimentProposal
from clikae.text.errors import CodedError, error_from
from clikae.text.message import Message

_COLOURS = {"passed": output.GREEN, "failed": output.RED}


@click.command()
@click.argument("plan_file", metavar="[PLAN.toml]", type=click.Path(), required=False)
@click.option("-y", "--yes", is_flag=True, help="Spend the fuel without asking.")
@click.option("--dry-run", is_flag=True, help="Check the plan, and say what would run.")
@click.option(
    "--fresh", is_flag=True, help="Start again, from today's files, without the earlier trials."
)
@click.option(
    "--html", type=click.Path(), metavar="FILE", help="Where the page goes [default: in the store]."
)
@click.option("--detach", is_flag=True, help="Leave it to the job queue, which waits for fuel.")
@click.option("--list", "lists", is_flag=True, help="List the experiments that have been run.")
@json_option
def experiment(
    plan_file: str | None,
    yes: bool,
    dry_run: bool,
    fresh: bool,
    html: str | None,
    detach: bool,
    lists: bool,
    as_json: bool,
) -> None:
    """Replay a session's step many times over, on several tanks at once, and compare the arms' pass
    rates.

    Run again, it goes on where it stopped. A plan looks like this:

    \b
      session = "3f2a9c"
      at = 12
      files = "then"
      repeats = 10
      check = "pytest -q"
      [[arm]]
      name = "as it was"
      [[arm]]
      name = "test first"
      prompt.12 = "Write a failing test, then fix it."
    """
    if lists and (plan_file or yes or dry_run or fresh or html or detach):
        raise click.UsageError(Message("list_takes_nothing"))
    if lists:
        _list(as_json)
        return
    if plan_file is None:
        raise click.UsageError(Message("missing_plan"))
    fleet = open_fleet()
    proposal = experiment_op.propose(fleet, plan_file, fresh=fresh, html=html)
    study = proposal.experiment
    if study.pending:
        _announce(study)
    if dry_run and as_json:
        output.as_json(experiment_op.so_far(proposal))
        return
    if dry_run:
        output.write(Message("dry_run_done"))
        return
    fleet.store.check_writable()
    will_spend = study.can_run or (detach and study.pending)
    if will_spend and not (yes or prompts.confirm(Message("ask_spend_fuel"))):
        raise CodedError("experiment_not_run")
    needed = experiment_op.consents_to_detach(proposal) if detach else proposal.consents
    consents = prompts.consents_by_naming(needed, pause=not yes)
    (_detach if detach else _run)(proposal, consents, as_json)


def _detach(proposal: ExperimentProposal, consents: Consents, as_json: bool) -> None:
    result = experiment_op.detach(proposal, consents)
    if as_json:
        output.as_json(result)
    page = formatting.place(proposal.page)
    output.done(Message("experiment_queued", id=result["job"], page=page), to_stderr=as_json)


def _run(proposal: ExperimentProposal, consents: Consents, as_json: bool) -> None:
    study = proposal.experiment
    if study.is_fresh:
        how_to_go_on = Message("go_on_without_fresh")
    else:
        how_to_go_on = Message("go_on_same_command")
    try:
        with headless.stoppable():
            result = experiment_op.run(proposal, consents, partial(_show_progress, study))
    except KeyboardInterrupt:
        output.warn(Message("experiment_interrupted", how_to_go_on=how_to_go_on))
        raise
    output.status("")
    if as_json:
        output.as_json(result)
    else:
        _print(dict(result))
    if study.stopped:
        stop = Message(
            "experiment_stopped",
            trials=formatting.count(result["pending"], "trial"),
            reason=study.stopped,
        )
        if study.stopped != DECIDED:
            raise error_from(stop, how_to_go_on)
        output.done(f"{stop}.", to_stderr=as_json)


def _announce(study: Experiment) -> None:
    plan = study.plan
    pending = len(study.pending)
    done = len(plan.arms) * plan.repeats - pending
    left = max(0, plan.max_runs - len(study.ledger.runs))
    count = formatting.count
    output.err(
        (
            Message("experiment_heading", at=plan.at, title=study.source.title, tools=plan.tools),
            output.BOLD,
        )
    )
    to_make = Message("runs_to_make", runs=count(min(pending, left), "run"))
    if done:
        to_make = Message("runs_to_make_and_scored", to_make=to_make, done=done)
    output.err(
        Message(
            "experiment_size",
            arms=count(len(plan.arms), "arm"),
            repeats=count(plan.repeats, "repeat"),
            to_make=to_make,
            left=left,
        )
    )
    with_fuel = ", ".join(tank.key for tank in study.tanks)
    output.err(Message("experiment_tanks", tanks=with_fuel or Message("none_with_fuel_now")))
    output.err(Message("experiment_check", check=one_line(plan.check)))
    for reading in study.left_out:
        output.warn(
            Message(
                "tank_left_out", tank=reading.tank.key, state=formatting.STATE_WORDS[reading.state]
            )
        )
    output.warn(*study.caveats)
    if left < pending:
        output.warn(
            Message("max_runs_too_low", runs=count(left, "run"), trials=count(pending, "trial"))
        )
    if done and study.copied_at is None and not study.project.commit:
        output.warn(Message("frozen_files_gone"))


def _show_progress(study: Experiment, trial: Trial | None, busy: list[Tank]) -> None:
    total = len(study.arms) * study.plan.repeats
    scored = f"{total - len(study.pending)}/{total}"
    if trial is None:
        output.status(
            Message(
                "trials_progress",
                scored=scored,
                running=", ".join(tank.key for tank in busy),
            )
        )
        return
    output.status("")
    output.err(
        (f"{scored:>9}  ", output.DIM),
        (f"{trial.outcome:<9}", _COLOURS.get(trial.outcome, output.YELLOW)),
        one_line(trial.label),
        (f"  {one_line(trial.detail)}" if trial.detail else "", output.DIM),
        (
            f"  {Message('refused_call', call=trial.refused[0])}" if trial.refused else "",
            output.YELLOW,
        ),
    )


def _print(result: Record) -> None:
    output.write()
    output.table(results.HEADING, map(results.row, result["arms"]))
    output.write()
    output.table(results.SPENDING_HEADING, map(results.spending_row, result["arms"]))
    output.write((Message("spending_is_per_trial"), output.DIM), "\n")
    for doubt in results.doubts(result):
        output.write((one_line(doubt), output.YELLOW))
    for sentence in results.conclusions(result):
        output.write((one_line(sentence), output.BOLD))
    output.write((results.setting(result), output.DIM))
    output.write(Message("page_is_at", path=formatting.place(result["html"])))


def _list(as_json: bool) -> None:
    found = past_experiments.listed(open_fleet().store)
    if as_json:
        output.as_json(found)
        return
    if not found:
        output.write(Message("no_experiments"))
    for position, one in enumerate(found):
        if position:
            output.write()
        _print_past(one)


def _print_past(past: Record) -> None:
    facts = [past["id"], formatting.ago(instant_at(past, "updated_at") or 0, time.time())]
    if past["running"]:
        facts.append(Message("experiment_is_running"))
    elif past["pending"]:
        facts.append(Message("trials_to_go", trials=formatting.count(past["pending"], "trial")))
    title = Message("step_of_session", at=past["at"], title=past["title"]) if past["title"] else ""
    output.write(
        (one_line(title), output.BOLD), "  " * bool(title), (" · ".join(facts), output.DIM)
    )
    rows = [
        [
            arm["name"],
            f"{arm['passed']} of {arm['passed'] + arm['failed']}",
            (arm["verdict"] or "").replace("_", " "),
        ]
        for arm in past["arms"]
    ]
    output.table((), rows, indent="  ")
    for path in filter(None, (past["plan"], past["html"])):
        output.write("  ", (formatting.place(path), output.DIM))
