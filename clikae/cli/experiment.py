from __future__ import annotations

import tempfile
from pathlib import Path

import click

from clikae.cli import jobs, output, paths, prompts
from clikae.cli.branch import agree_to_terms
from clikae.cli.parsing import json_option
from clikae.cli.progress import open_index
from clikae.cli.request import open_fleet
from clikae.lab import report, results
from clikae.lab.experiment import DECIDED, Experiment
from clikae.lab.plan import read_plan
from clikae.lab.trials import Trial
from clikae.model import formatting
from clikae.model.plain_text import one_line
from clikae.sessions.spooled_transcript import read_full_transcript
from clikae.system import files
from clikae.text.errors import ClikaeError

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
    fleet, plan = open_fleet(), read_plan(paths.absolute(plan_file))
    named_page = paths.for_output(fleet, html) if html else None
    study = Experiment(fleet, plan, read_full_transcript(open_index(fleet).by_id(plan.session)), fresh=fresh)
    page = named_page or study.folder / "report.html"
    if html:
        _check_writable(page)
    if study.pending:
        _announce(study)
    if dry_run:
        output.as_json(results.findings(study)) if as_json else output.write("Nothing was run.")
        return
    fleet.store.check_writable()
    if study.can_run:
        if not (yes or prompts.confirm("Spend the fuel?")):
            raise ClikaeError("Nothing was run", "To spend the fuel without being asked, add --yes.")
        agree_to_terms(fleet, study.source.tank, study.tanks, pause=not yes)
    again = "the same command without --fresh" if fresh else "the same command"
    try:
        with jobs.stoppable():
            study.run(lambda trial: _show_progress(study, trial))
    except KeyboardInterrupt:
        output.status("")
        output.warn(f"Stopped. To go on from here, run {again}.")
        raise
    output.status("")
    _conclude(study, page, as_json, again)


def _check_writable(page: Path) -> None:
    if page.is_dir() or not page.parent.is_dir():
        raise ClikaeError(f"The page cannot be written to {page}", "Name a file in a folder that exists.")
    tempfile.TemporaryFile(dir=files.real(page).parent).close()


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
    output.warn(*(f"{one.tank.key} is {formatting.STATE_WORDS[one.state]}, and is left out." for one in study.resting))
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


def _conclude(study: Experiment, page: Path, as_json: bool, again: str) -> None:
    found = results.findings(study)
    with paths.writing(page) as file:
        file.write(report.page(found).encode())
    if as_json:
        output.as_json(found | {"html": str(page)})
    else:
        output.write()
        output.table(results.HEADING, map(results.row, found["arms"]))
        output.write()
        for sentence in results.conclusions(found):
            output.write((one_line(sentence), output.BOLD))
        output.write((results.setting(found), output.DIM))
        output.write(f"The page: {formatting.place(page)}")
    stop = f"It stopped with {formatting.count(found['pending'], 'trial')} to go: {study.stopped}"
    if study.stopped == DECIDED:
        output.done(f"{stop}.", to_stderr=as_json)
    elif study.stopped:
        raise ClikaeError(stop, f"Put that right, and {again} goes on from here.")
