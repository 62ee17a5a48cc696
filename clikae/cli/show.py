from __future__ import annotations

import time

import click

from clikae.cli import output
from clikae.cli.parsing import json_option
from clikae.cli.progress import open_index
from clikae.cli.request import open_fleet
from clikae.lab.origins import origin_of
from clikae.model import formatting, json_output
from clikae.model.conversation import SPEAKERS, Step
from clikae.model.plain_text import one_line, printable, shorten
from clikae.sessions import retention
from clikae.sessions.index import conversation_of

_OUTPUT_CHARACTERS, _OUTPUT_LINES, _LINE_CHARACTERS = 4000, 8, 200
_COLOURS = {"prompt": output.GREEN, "reply": output.BOLD, "tool": output.DIM, "summary": output.YELLOW}


@click.command()
@click.argument("session_id", metavar="ID")
@click.option("--full", is_flag=True, help="Do not shorten the tools' input and output.")
@json_option
def show(session_id: str, full: bool, as_json: bool) -> None:
    """Print a session's numbered steps. A unique prefix of its id will do.

    ID@TANK names the copy in that tank. It is needed if the session's copies have diverged.
    """
    session = open_index(fleet := open_fleet()).by_id(session_id)
    origin = origin_of(fleet.store, session.id)
    conversation = conversation_of(session, None if full or as_json else _OUTPUT_CHARACTERS)
    for what in ("damaged line", "oversized line"):
        if count := conversation.left_out[what]:
            output.warn(f"Skipped {formatting.count(count, what)} in {session.location}.")
    if as_json:
        output.as_json(json_output.conversation_json(session, conversation.steps) | {"origin": origin})
        return
    now, steps = time.time(), conversation.steps
    facts = (session.tank.key, formatting.place(session.cwd), session.branch, formatting.count(len(steps), "step"))
    output.write((session.title, output.BOLD))
    output.write(
        (" · ".join(filter(None, (*facts, formatting.ago(session.updated_at, now), session.reference))), output.DIM)
    )
    if session.diverged:
        output.write((f"It went another way in {', '.join(session.diverged)}", output.YELLOW))
    if origin:
        output.write((one_line(f"Branched from {origin['source']} at step {origin['at']}"), output.DIM))
    if expiry := retention.expiry_warning(session, now):
        output.warn(f"This session may be {expiry}: {retention.advice(session)}")
    width = len(str(len(steps)))
    for number, step in enumerate(steps, 1):
        if step.kind == "prompt" or number == 1:
            output.write()
        speaker, colour = SPEAKERS[step.kind], _COLOURS[step.kind]
        first, *rest = _lines(step, full)
        output.write((f"{number:>{width}}  ", output.DIM), (f"{speaker:<6}", colour), first)
        for text in rest:
            output.write((" " * (width + 8) + text if text else "", output.DIM if step.tool else ""))


def _lines(step: Step, full: bool) -> list[str]:
    if (tool := step.tool) is None:
        return printable(step.text).strip("\n").split("\n")
    arguments = tool.arguments if full else shorten(one_line(tool.main_argument[:2000]), _LINE_CHARACTERS)
    call = f"{one_line(tool.name)}  {arguments}"
    result = printable("(no result)" if tool.output is None else tool.output).rstrip().split("\n")
    if not full:
        hidden = len(result) - _OUTPUT_LINES
        result = [shorten(text, _LINE_CHARACTERS) for text in result[:_OUTPUT_LINES]] + [
            "… (--full shows the rest)"
        ] * (hidden > 0)
    return [
        *printable(call + " (failed)" * tool.failed).split("\n"),
        *(f"│ {text}" for text in result if result != [""]),
    ]
