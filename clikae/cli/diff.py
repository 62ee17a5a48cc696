"""`clikae diff`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from clikae.adapters import edits, tool_calls
from clikae.cli import output
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.lab import summaries
from clikae.model import formatting
from clikae.model.conversation import ToolCall
from clikae.model.json_access import Record
from clikae.model.plain_text import one_line, printable, shorten
from clikae.ops import diff as diff_op
from clikae.ops.diff import Comparison
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.text.message import Message

_CHARACTERS = 1200
_STEP_LINES = 6
_DIFF_LINES = 60
_DIFF_COLOURS = {"+": output.GREEN, "-": output.RED, "@": output.DIM}


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--html", type=click.Path(), metavar="FILE", help="Also write it there, as a page.")
@click.option("--full", is_flag=True, help="Do not shorten the files' differences.")
@json_option
def diff(a: str, b: str, html: str | None, full: bool, as_json: bool) -> None:
    """Compare two sessions, of any engines: step by step, and the files that each ended with."""
    compared = diff_op.compare(open_fleet(), a, b, html)
    found = dict(compared.result)
    if as_json:
        output.as_json(found)
    else:
        output.write((summaries.divergence(found), output.BOLD), "\n")
        _print_summary(found)
        if found["first_divergence"]:
            _print_steps(compared)
        _print_files(found, full)
    if compared.page:
        output.done(Message("wrote_file", path=formatting.place(compared.page)), to_stderr=True)


def _columns(*styles: str) -> Table:
    """A table with a narrow column for each style, or a wide one where it is empty."""
    table = Table(box=None, show_header=False, expand=True, pad_edge=False, padding=(0, 2, 0, 0))
    for style in styles:
        if style:
            table.add_column(style=style, no_wrap=True)
        else:
            table.add_column(ratio=1, overflow="fold")
    return table


def _print_table(table: Table) -> None:
    sys.stdout.flush()  # flush before rich does: it would treat a closed pipe as a failure
    console = Console()
    with console.capture() as drawn:
        console.print(table)
    output.verbatim(drawn.get().rstrip("\n"))


def _print_summary(found: Record) -> None:
    table = _columns("dim", "", "")
    sides = (_facts(found[side], found["first_divergence"]) for side in "ab")
    for (label, left), (_, right) in zip(*sides, strict=True):
        texts = (printable(shorten(text, _CHARACTERS)).strip() or "-" for text in (left, right))
        table.add_row(label, *map(Text, texts))
    _print_table(table)


def _facts(side: Record, first: int | None) -> Iterator[tuple[str, str]]:
    for label, value in summaries.facts_of(side):
        yield label, value
        if label == "steps" and first:
            yield f"step {first}", _told(side["diverging_step"])
    yield "reply", side["reply"] or ""


def _told(step: Record | None) -> str:
    if step is None:
        return "(it has ended)"
    tool = step["tool"]
    if not tool:
        return f"{step['kind']}: {step['text']}"
    call = shorten(ToolCall(tool["name"], tool["input"]).main_argument, _CHARACTERS // 3)
    return (
        f"{tool['name']}: {call}\n→ {'(no result)' if tool['output'] is None else tool['output']}"
    )


def _print_steps(compared: Comparison) -> None:
    output.write("\n", (Message("steps_heading"), output.BOLD), (Message("steps_key"), output.DIM))
    table = _columns("yellow", "dim", "", "dim", "")
    for are_same, group in groupby(compared.result["steps"], itemgetter("same")):
        rows = list(group)
        shown = summaries.worth_showing(rows)
        if len(shown) < len(rows):
            table.add_row("", "", Text(summaries.same_steps(rows[: -len(shown)]), "dim"))
        for row in shown:
            left = _cells(compared.a, row["a"], are_same)
            table.add_row(_mark(row), *left, *_cells(compared.b, row["b"], are_same))
    _print_table(table)


def _mark(row: Record) -> str:
    if row["a"] and row["b"]:
        return " " if row["same"] else "~"
    return "-" if row["a"] else "+"


def _cells(transcript: FullTranscript, number: int | None, is_same: bool) -> tuple[str, Text]:
    if number is None:
        return "", Text()
    step = transcript.steps[number - 1]
    cell = Text(summaries.step_in_a_line(step, transcript.session.cwd), "dim" if is_same else "")
    if step.tool and not is_same:
        changed = [line for line in edits.diff_of(step.tool) if line[:1] in ("+", "-")]
        printed = [f"│ {line}" for line in tool_calls.output_of(step.tool).strip().splitlines()]
        for line in changed[:_STEP_LINES] or printed[-_STEP_LINES:]:
            style = {"+": "green", "-": "red"}.get(line[0], "dim")
            cell.append(f"\n{shorten(one_line(line), _CHARACTERS // 10)}", style)
    return str(number), cell


def _print_files(found: Record, full: bool) -> None:
    output.write("\n", (Message("files_heading"), output.BOLD))
    if not found["files"]:
        output.write(summaries.no_file_differences(found))
    for file in found["files"] or ():
        output.write((one_line(summaries.file_heading(file)), output.YELLOW))
        lines = file["diff"] or []
        for line in lines if full else lines[:_DIFF_LINES]:
            output.write("  ", (line, _DIFF_COLOURS.get(line[:1], "")))
        if len(lines) > _DIFF_LINES and not full:
            output.write("  ", (Message("full_shows_the_rest"), output.DIM))
