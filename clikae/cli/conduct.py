from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from clikae.cli import jobs, output, paths
from clikae.cli.request import open_fleet
from clikae.jobs import conduct as conducting
from clikae.jobs.conduct import Leg
from clikae.model import formatting
from clikae.model.job import Task
from clikae.model.json_access import Record
from clikae.store.fleet import Fleet
from clikae.system import files
from clikae.text.errors import ClikaeError

_HEADING = ("LEG", "STATUS", "TIME", "")
_COLOURS = {"CAPTURED": output.GREEN, "DRY": output.RED, None: output.DIM}


@click.command()
@click.option("--leg", "words", multiple=True, metavar="ENGINE/TANK", help="A tank to ask. Repeatable.")
@jobs.job_options
@click.option("--add-dir", "folders", multiple=True, metavar="DIR", help="A folder to read [this one]. Repeatable.")
@click.option("--out-dir", metavar="DIR", help="Where the answers go [a new temporary folder].")
def conduct(words: tuple[str, ...], folders: tuple[str, ...], out_dir: str | None, as_json: bool, **flags: Any) -> None:
    """Ask several tanks the same question at once, read-only, and collect the answers.

    It succeeds if any leg is CAPTURED.
    """
    legs, timeout, pattern = conducting.legs_named(words), flags["timeout"] or None, jobs.own_pattern()
    if (prompt := jobs.read_prompt(flags["prompt"], flags["prompt_file"])) is None:
        raise ClikaeError("conduct has no question to ask", "Give --prompt or --prompt-file.")
    task = Task(prompt, jobs.folders_named(folders) or [paths.here()], paths.here(), read_only=True, timeout=timeout)
    fleet = open_fleet()
    conducting.prepare(fleet, legs, task)
    folder = _out_folder(fleet, out_dir)
    for leg in legs:  # an answer's file may be a link to something that must not be overwritten
        paths.for_output(fleet, leg.output_in(folder))
        paths.for_output(fleet, leg.output_in(folder).with_suffix(".status"))
    warnings = (warning for leg in legs if leg.run for warning in leg.run.warnings if warning != leg.caveat)
    output.warn(*dict.fromkeys(warnings))
    with jobs.stoppable(), _live_table(legs) as show:
        conducting.conduct(legs, folder, timeout, pattern, show)
    captured, dry = (sum(leg.status == status for leg in legs) for status in ("CAPTURED", "DRY"))
    if as_json:
        counts = {"captured": captured, "dry": dry, "other": len(legs) - captured - dry}
        jobs.print_line({"out_dir": str(folder), **counts, "legs": [_shape(leg, folder) for leg in legs]})
    else:
        output.table(_HEADING, map(_row, legs))
    if hindered := [f"{leg.engine}/{leg.tank}" for leg in legs if leg.run and leg.run.run_output.denied_tools]:
        output.warn(f"Tool calls were denied on {', '.join(hindered)}, so an answer may be incomplete.")
    if not captured:
        raise ClikaeError("No leg answered", "Each one's status says why.")
    output.done(f"{captured} of {len(legs)} answered, in {formatting.place(folder)}.", to_stderr=as_json)


def _out_folder(fleet: Fleet, named: str | None) -> Path:
    if named is None:
        return Path(tempfile.mkdtemp(prefix="clikae-conduct-"))
    files.make_private_folder(folder := paths.for_output(fleet, named))
    tempfile.TemporaryFile(dir=folder).close()  # before any fuel is spent
    return folder


def _shape(leg: Leg, folder: Path) -> Record:
    return {
        "engine": leg.engine,
        "tank": leg.tank,
        "status": leg.status,
        "detail": formatting.reset_words(leg.detail) if leg.status == "DRY" else leg.detail,
        "caveat": leg.caveat,
        "denied_tools": leg.run and leg.run.run_output.denied_tools,
        "output": str(leg.output_in(folder)),
        "output_bytes": leg.output_bytes,
        "log": leg.run and str(leg.run.log),
    }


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
        formatting.stopwatch(time.time() - running.started if running else leg.seconds) if leg.run else "-",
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
        lines = ("".join(cell if isinstance(cell, str) else cell[0] for cell in row) for row in rows)
        live.update(Text("\n".join(lines), no_wrap=True, overflow="ellipsis"), refresh=True)

    with Live(console=Console(stderr=True), auto_refresh=False, transient=True) as live:
        yield show
