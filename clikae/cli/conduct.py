"""`clikae conduct`."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from clikae.cli import headless, output
from clikae.cli.parsing import Number
from clikae.cli.request import open_fleet
from clikae.jobs.conduct import MAX_LEGS, Leg
from clikae.model import formatting
from clikae.model.consent import Consents
from clikae.ops import conduct as conduct_op
from clikae.text.errors import CodedError
from clikae.text.message import Message

_HEADING = ("LEG", "STATUS", "TIME", "")
_COLOURS = {"CAPTURED": output.GREEN, "DRY": output.RED, None: output.DIM}


@click.command()
@click.option(
    "--leg", "words", multiple=True, metavar="ENGINE/TANK", help="A tank to ask. Repeatable."
)
@headless.job_options
@click.option(
    "--add-dir",
    "folders",
    multiple=True,
    metavar="DIR",
    help="A folder to read [default: this one]. Repeatable.",
)
@click.option(
    "--out-dir", metavar="DIR", help="Where the answers go [default: a new temporary folder]."
)
@click.option(
    "--require",
    "required",
    type=Number(1, MAX_LEGS, int),
    default=1,
    metavar="N",
    help="How many legs must answer [default: 1].",
)
def conduct(
    words: tuple[str, ...],
    folders: tuple[str, ...],
    out_dir: str | None,
    required: int,
    prompt: str | None,
    prompt_file: str | None,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Ask several tanks the same question at once, read-only, and collect the answers.

    It succeeds if enough legs are CAPTURED.
    """
    text = headless.read_prompt(prompt, prompt_file)
    if text is None:
        raise CodedError("no_question")
    consents = Consents(["leave_boundary"])  # the user has named each tank
    question = conduct_op.prepare(
        open_fleet(), words, text, consents, folders, out_dir, timeout, required
    )
    with headless.stoppable(), _live_table(question.legs) as show:
        result = conduct_op.run(question, show)
    if as_json:
        output.as_json(result, indent=None)
    else:
        output.table(_HEADING, map(_row, question.legs))
    hindered = [f"{leg['engine']}/{leg['tank']}" for leg in result["legs"] if leg["denied_tools"]]
    if hindered:
        output.warn(Message("legs_denied", tanks=", ".join(hindered)))
    if not result["captured"]:
        raise CodedError("no_leg_answered")
    if not result["ok"]:
        raise CodedError("too_few_legs", captured=result["captured"], required=required)
    news = Message(
        "legs_answered",
        captured=result["captured"],
        count=len(question.legs),
        path=formatting.place(question.folder),
    )
    output.done(news, to_stderr=as_json)


def _row(leg: Leg) -> list[output.Cell]:
    running = leg.run if leg.status is None else None
    detail = f"{leg.detail} is active" if leg.status == "NOTACTIVE" and leg.detail else leg.detail
    denied = leg.run.run_output.denied_tools if leg.run else []
    remarks = (
        running and running.run_output.last_tool,
        leg.output_bytes and formatting.size(leg.output_bytes),
        detail,
        f"denied: {', '.join(denied)}" if denied else None,
        leg.caveat,
    )
    return [
        f"{leg.engine}/{leg.tank}",
        (leg.status or "running", _COLOURS.get(leg.status, output.YELLOW)),
        formatting.stopwatch(time.time() - running.started if running else leg.seconds)
        if leg.run
        else "-",
        (" · ".join(remark for remark in remarks if remark), output.DIM),
    ]


@contextmanager
def _live_table(legs: Sequence[Leg]) -> Iterator[Callable[[], None]]:
    if not os.isatty(2):
        yield lambda: None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    def show() -> None:
        rows = output.aligned([_HEADING, *map(_row, legs)])
        lines = (
            "".join(cell if isinstance(cell, str) else cell[0] for cell in row) for row in rows
        )
        live.update(Text("\n".join(lines), no_wrap=True, overflow="ellipsis"), refresh=True)

    with Live(console=Console(stderr=True), auto_refresh=False, transient=True) as live:
        yield show
