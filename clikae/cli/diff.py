"""`clikae diff`."""

from __future__ import annotations

import sys
from collections.abc import Iterator

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from clikae.cli import output
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.model.conversation import ToolCall
from clikae.model.json_access import Record
from clikae.model.plain_text import printable, shorten
from clikae.ops import sessions
from clikae.text.message import Message

_CHARACTERS = 1200
_FILES = 30


@click.command()
@click.argument("a")
@click.argument("b")
@json_option
def diff(a: str, b: str, as_json: bool) -> None:
    """Compare two sessions, of any engines: where they part, their tools, files, tokens and final
    replies.
    """
    found = sessions.diff(open_fleet(), a, b)
    if as_json:
        output.as_json(found)
        return
    first = found["first_divergence"]
    output.write(
        (Message("first_difference", first=first) if first else Message("same_steps"), output.BOLD),
        "\n",
    )
    table = Table(box=None, show_header=False, expand=True, pad_edge=False, padding=(0, 2, 0, 0))
    table.add_column(style="dim", no_wrap=True)
    for _ in "ab":
        table.add_column(ratio=1, overflow="fold")
    for (label, left), (_, right) in zip(
        _facts(found["a"], first), _facts(found["b"], first), strict=True
    ):
        table.add_row(
            label,
            *(Text(printable(shorten(text, _CHARACTERS)).strip() or "-") for text in (left, right)),
        )
    sys.stdout.flush()  # flush before rich does: it would treat a closed pipe as a failure
    console = Console()
    with console.capture() as drawn:
        console.print(table)
    output.verbatim(drawn.get().rstrip("\n"))


def _facts(side: Record, first: int | None) -> Iterator[tuple[str, str]]:
    yield "session", side["id"]
    yield "tank", f"{side['engine']}/{side['tank']}"
    yield "steps", str(side["steps"])
    if first:
        yield f"step {first}", _told(side["diverging_step"])
    yield "tools", ", ".join(f"{name} ×{count}" for name, count in side["tools"].items())
    more = len(side["files"]) - _FILES
    yield "files", "\n".join(side["files"][:_FILES] + ([f"and {more} more"] if more > 0 else []))
    yield (
        "tokens",
        "{input:,} in, {output:,} out".format(**side["tokens"])
        if side["tokens"]
        else "not recorded",
    )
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
