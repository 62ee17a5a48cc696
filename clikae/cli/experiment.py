from __future__ import annotations

import click

from clikae.cli import jobs, output, prompts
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
@click.option("--fresh", is_flag=True, help="Start again, from today's files, without the earlier trials.")
@click.option("--html", type=click.Path(), metavar="FILE", help="Where the page goes [in the store].")
@json_option
def experiment(plan_file: str, yes: bool, dry_run: bool, fresh: bool, html: str | None, as_json: bool) -> None:
    """Replay a session's step many times over, on several tanks at once, and compare the arms' pass rates.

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
        with jobs.stoppable():
            result = experiment_op.run(proposal, consents, lambda trial: _show_progress(study, trial))
    except KeyboardInterrupt:
        output.warn(Message("experiment_interrupted", how_to_go_on=how_to_go_on))
        raise
    output.status("")
    if as_json:
        output.as_json(result)
    else:
        _print(dict(result))
    if study.stopped:
        stop = Message("experiment_stopped", trials=formatting.count(result["pending"], "trial"), reason=study.stopped)
        if study.stopped != DECIDED:
            raise error_from(stop, how_to_go_on)
        output.done(f"{stop}.", to_stderr=as_json)


def _announce(study: Experiment) -> None:
    plan, pending = study.plan, len(study.pending)
    done, left = len(plan.arms) * plan.repeats - pending, max(0, plan.max_runs - len(study.ledger.runs))
    output.err((f'Step {plan.at} of "{study.source.title}", with {plan.tools} tools', output.BOLD))
    output.err(
        f"{formatting.count(len(plan.arms), 'arm')} × {formatting.count(plan.repeats, 'repeat')}: ",
        f"{formatting.count(min(pending, left), 'run')} to make" + f", {done} already scored" * bool(done),
        f". With those that are dry or crash, at most {left}.",
    )
    output.err(f"Tanks: {', '.join(tank.key for tank in study.tanks) or 'none'}")
    output.err(f"Check, run with your own rights on what the model wrote: {one_line(plan.check)}")
    output.warn(*(f"{one.tank.key} is {formatting.STATE_WORDS[one.state]}, and is left out." for one in study.left_out))
    output.warn(*study.caveats)
    if left < pending:
        output.warn(
            f"max_runs leaves {formatting.count(left, 'run')} for {formatting.count(pending, 'trial')}. Raise it to finish."
        )
    if done and study.copied_at is None and not study.project.commit:
        output.warn("The files that the earlier trials began with were cleaned away. The rest begin with today's.")


def _show_progress(study: Experiment, trial: Trial | None) -> None:
    total = len(study.arms) * study.plan.repeats
    scored = f"{total - len(study.pending)}/{total}"
    if trial is None:
        output.status(f"{scored} scored · running on {', '.join(tank.key for tank in study.running.values())}")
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
