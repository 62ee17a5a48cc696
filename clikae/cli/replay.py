"""`clikae replay`."""

from __future__ import annotations

from collections.abc import Sequence

import click

from clikae.cli import headless, output, prompts
from clikae.cli.branch import branch_options, edits_from
from clikae.cli.parsing import Number
from clikae.cli.request import open_fleet
from clikae.lab import scratch
from clikae.lab.replay import CHECK_LOG, TOOLS, Replay
from clikae.model import formatting
from clikae.model.conversation import ToolCall
from clikae.model.plain_text import one_line, shorten
from clikae.model.tank import Tank
from clikae.ops import replay as replay_op
from clikae.ops.job_inputs import MAX_TIMEOUT_SECONDS
from clikae.ops.replay import CheckedReplay, ReplayProposal
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

_CHECK_LINES = 12


@click.command()
@branch_options
@click.option(
    "--tools",
    type=click.Choice(TOOLS, False),
    default="recorded",
    help="Whether tools really run [default: recorded].",
)
@click.option(
    "--fixture", type=click.Path(), metavar="FILE", help="More results for commands, in TOML."
)
@click.option("--model", metavar="MODEL", help="The model that goes on.")
@click.option(
    "--files",
    type=click.Choice(scratch.FILES, False),
    help="Copy the project as it was at step N, or as it is [default: today].",
)
@click.option(
    "--through", metavar="STEP|end", help="Also send your later prompts, up to that step."
)
@click.option("--check", metavar="CMD", help="A shell command that must then pass in the copy.")
@click.option(
    "--commit",
    metavar="REV",
    help="Copy this commit instead, or `recorded` for the session's.",
)
@click.option(
    "--timeout",
    type=Number(0, MAX_TIMEOUT_SECONDS),
    metavar="SECS",
    help="End a turn, or the check, that takes longer.",
)
@click.pass_obj
def replay(
    args: list[str],
    /,
    session_id: str,
    at: int,
    prompt: Sequence[str],
    result: Sequence[str],
    reply: Sequence[str],
    drop: Sequence[str],
    tank: str | None,
    tools: str,
    fixture: str | None,
    model: str | None,
    files: str | None,
    through: str | None,
    check: str | None,
    commit: str | None,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Branch at step N, and let the engine go on, headless, in a scratch copy of the project.

    If step N is a prompt, it is sent again.

    With recorded tools no shell command runs: one that is in the recording or the fixture gets that
    result, and any other is refused. File tools work inside the copy alone.

    With live tools they really run, and a scratch copy is not a sandbox. Words after -- go to the
    engine.
    """
    fleet = open_fleet()
    options = replay_op.ReplayOptions(
        tank, tools, fixture, model, commit, timeout, args, files, through, check
    )
    proposal = replay_op.propose(
        fleet, session_id, at, edits_from(prompt, result, reply, drop), options
    )
    run_and_print(fleet, proposal, as_json=as_json)


def run_and_print(fleet: Fleet, proposal: ReplayProposal, *, as_json: bool = False) -> None:
    with headless.stoppable():
        checked = replay_op.run(fleet, proposal, prompts.consents_by_naming(proposal.consents))
    played, check = checked
    if as_json:
        output.as_json(replay_op.as_json(proposal.spec, checked))
    else:
        _print(checked, proposal.spec.project)
    if played.outcome != "completed":
        raise _failure(proposal.tank, played)
    if check and not check.passed:
        log = formatting.place(played.folder / CHECK_LOG)
        raise CodedError("replay_fails_check", ending=check.ending, log=log)


def _failure(tank: Tank, played: Replay) -> ClikaeError:
    outcome = played.outcome.replace("_", " ")
    if played.verdict.words:
        outcome += f": {played.verdict.words.rstrip('.')}"
    advice = None
    if played.outcome in ("dry", "signed_out"):
        advice = Message("name_another_tank")
    return CodedError(
        "replay_failed", tank=tank.key, outcome=outcome, log=played.log, next_step=advice
    )


def _print(checked: CheckedReplay, project: scratch.Project) -> None:
    played, check = checked
    session = played.branch.session
    source = played.branch.source
    if played.reply:
        output.write("\n", played.reply.strip(), "\n")
    for miss in played.misses:
        main_argument = shorten(
            one_line(ToolCall(miss["tool"], miss["input"]).main_argument[:400]), 100
        )
        output.write(
            ("Refused ", output.YELLOW),
            f"{one_line(miss['tool'])}  {main_argument}  ",
            (miss["reason"], output.DIM),
        )
    output.write(Message("replay_copy_at", files=project.files, path=formatting.place(session.cwd)))
    if played.outcome != "completed":
        return
    compare = Message("compare_with_diff", reference=source.reference, session_id=session.id)
    if check is None:
        output.done(compare)
    elif check.passed:
        output.done(Message("replay_passes_check", compare=compare))
    else:
        output.write((last_lines(check.printed), output.DIM))
        output.write(compare)


def last_lines(printed: str) -> str:
    """The end of a check's output, marked as a quotation."""
    return "\n".join(f"│ {line}" for line in printed.split("\n")[-_CHECK_LINES:])
