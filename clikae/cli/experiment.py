"""`clikae experiment`."""

from __future__ import annotations

import click

from clikae.cli import headless, output, prompts
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.lab import results
from clikae.lab.experiment import DECIDED, Experiment
from clikae.lab.trials import Trial
from clikae.model import formatting
from clikae.model.json_access import Record
from clikae.model.plain_text import one_line
from clikae.ops import experiment as experiment_op
from clikae.text.errors import CodedError, error_from
from clikae.text.message import Message

_COLOURS = {"passed": output.GREEN, "failed": output.RED}


@click.command()
@click.argument("plan_file", metavar="PLAN.toml", type=click.Path())
@click.option("-y", "--yes", is_flag=True, help="Spend the fuel without asking.")
@click.option("--dry-run", is_flag=True, help="Check the plan, and say what would run.")
@click.option(
    "--fresh", is_flag=True, help="Start again, from today's files, without the earlier trials."
)
@click.option(
    "--html", type=click.Path(), metavar="FILE", help="Where the page goes [default: in the store]."
)
@json_option
def experiment(
    plan_file: str, yes: bool, dry_run: bool, fresh: bool, html: str | None, as_json: bool
) -> None:
    """Replay a session's step many times over, on several tanks at once, and compare the arms' pass
    rates.

    Run again, it goes on where it stopped. A plan looks like this:

    \b
      session = "3f2a9c"
      at = 12
      repeats = 10
      check = "pytest -q"
      [[arm]]
      name = "as it was"
      [[arm]]
      name = "test first"
      prompt.12 = "Write a failing test, then fix it."
    """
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
    if study.can_run and not (yes or prompts.confirm(Message("ask_spend_fuel"))):
        raise CodedError("experiment_not_run")
    consents = prompts.consents_by_naming(proposal.consents, pause=not yes)
    if fresh:
        how_to_go_on = Message("go_on_without_fresh")
    else:
        how_to_go_on = Message("go_on_same_command")
    try:
        with headless.stoppable():
            result = experiment_op.run(
                proposal, consents, lambda trial: _show_progress(study, trial)
            )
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
    output.err(
        Message("experiment_tanks", tanks=", ".join(tank.key for tank in study.tanks) or "none")
    )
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


def _show_progress(study: Experiment, trial: Trial | None) -> None:
    total = len(study.arms) * study.plan.repeats
    scored = f"{total - len(study.pending)}/{total}"
    if trial is None:
        output.status(
            Message(
                "trials_progress",
                scored=scored,
                running=", ".join(tank.key for tank in study.running.values()),
            )
        )
        return
    output.status("")
    output.err(
        (f"{scored:>9}  ", output.DIM),
        (f"{trial.outcome:<9}", _COLOURS.get(trial.outcome, output.YELLOW)),
        one_line(f"{trial.arm} #{trial.repeat} on {trial.tank}"),
        (f"  {one_line(trial.detail)}" if trial.detail else "", output.DIM),
    )


def _print(result: Record) -> None:
    output.write()
    output.table(results.HEADING, map(results.row, result["arms"]))
    output.write()
    for sentence in results.conclusions(result):
        output.write((one_line(sentence), output.BOLD))
    output.write((results.setting(result), output.DIM))
    output.write(Message("page_is_at", path=formatting.place(result["html"])))
