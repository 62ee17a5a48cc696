"""`clikae bisect`."""

from __future__ import annotations

import shlex

import click

from clikae.cli import headless, home, output, prompts
from clikae.cli.parsing import Seconds, json_option
from clikae.cli.replay import last_lines, run_and_print
from clikae.cli.request import open_fleet
from clikae.jobs.check import CheckResult
from clikae.lab.files import rebuilding
from clikae.lab.summaries import step_in_a_line
from clikae.model import formatting
from clikae.model.session import short_id
from clikae.ops import bisect as bisect_op
from clikae.ops import replay as replay_op
from clikae.ops.bisect import BisectProposal
from clikae.ops.branch import Edits
from clikae.ops.job_inputs import MAX_TIMEOUT_SECONDS
from clikae.ops.results import BisectResult
from clikae.store.fleet import Fleet
from clikae.text.message import Message


@click.command()
@click.argument("session_id", metavar="ID")
@click.option(
    "--check", required=True, metavar="CMD", help="A shell command that passes if all is well."
)
@click.option(
    "--timeout",
    type=Seconds(0, MAX_TIMEOUT_SECONDS),
    metavar="SECS",
    help="A check that takes longer has failed.",
)
@json_option
def bisect(session_id: str, check: str, timeout: float | None, as_json: bool) -> None:
    """Find the first step of a session after which a check fails. No model is called.

    The check runs in scratch copies of the project, with the files as they were at each step.
    """
    fleet = open_fleet()
    proposal = bisect_op.propose(fleet, session_id, check, timeout)
    with headless.stoppable():
        found = bisect_op.run(fleet, proposal, _show_check)
    output.warn(*rebuilding.sentences(found["rebuilt"])[1])
    if as_json:
        output.as_json(found)
        return
    _print(proposal, found)
    if found["first_bad_step"]:
        _offer_next_step(fleet, proposal, found["first_bad_step"])


def _show_check(step: int, result: CheckResult) -> None:
    verdict = ("passes  ", output.GREEN) if result.passed else ("fails   ", output.RED)
    output.err("  ", verdict, Message("after_step", step=step) if step else Message("at_the_start"))


def _print(proposal: BisectProposal, found: BisectResult) -> None:
    session, steps, _ = proposal.transcript
    bad = found["first_bad_step"]
    if bad:
        output.write((Message("first_bad_step", step=bad), output.BOLD))
        output.write("  ", step_in_a_line(steps[bad - 1], session.cwd))
        output.write("  ", Message("it_changed", paths=rebuilding.some_of(found["changed_files"])))
        if found["other_suspects"]:
            suspects = rebuilding.some_of(list(map(str, found["other_suspects"])))
            output.write("  ", (Message("other_suspects", steps=suspects), output.YELLOW))
    elif found["outcome"] == "fails_from_start":
        output.write((Message("check_fails_from_start"), output.BOLD))
    else:
        changing = formatting.count(len(found["changing_steps"]), "step")
        output.write((Message("check_never_fails", steps=changing), output.BOLD))
    if not bad and found["rebuilt"]["uncertain"]:
        output.write((Message("verdict_rests_on_guesses"), output.YELLOW))
    if found["check_output"]:
        output.write((last_lines(found["check_output"]), output.DIM))


def _offer_next_step(fleet: Fleet, proposal: BisectProposal, bad: int) -> None:
    session, steps, _ = proposal.transcript
    prompt_steps = [n for n, step in enumerate(steps.outline[:bad], 1) if step.kind == "prompt"]
    turn = max(prompt_steps, default=1)
    reference = session.reference if session.label else short_id(session.id)
    command = (
        f"clikae replay {reference} --at {turn} --prompt {turn}=TEXT --files then --through end "
        f"--check {shlex.quote(proposal.check)}"
    )
    output.write("\n", Message("to_try_a_fix", turn=turn), "\n  ", command)
    if not (prompts.can_ask() and home.is_interactive()):
        return
    output.write()
    choices = [Message("read_at_step", step=bad), Message("replay_with_new_prompt", turn=turn)]
    choice = prompts.pick(Message("ask_what_now"), choices)
    if choice == 0:
        from clikae.board.state import BoardState

        home.open_board(BoardState(fleet), ("sessions.read", session._replace(step=bad)))
    elif choice == 1:
        _replay(fleet, proposal, turn)


def _replay(fleet: Fleet, proposal: BisectProposal, turn: int) -> None:
    session, steps, _ = proposal.transcript
    output.err((last_lines(steps[turn - 1].text), output.DIM))
    text = prompts.ask_for_text(Message("ask_new_prompt"))
    if text is None:
        return
    edits = Edits(prompts=[(turn, text)] if text else [])
    options = replay_op.ReplayOptions(files="then", through="end", check=proposal.check)
    run_and_print(fleet, replay_op.propose(fleet, session.reference, turn, edits, options))
