"""`clikae show`."""

from __future__ import annotations

import time
from collections.abc import Sequence

import click

from clikae.cli import output, prompts, session_table
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.model import formatting
from clikae.model.conversation import SPEAKERS, Conversation, Step
from clikae.model.plain_text import one_line, printable, shorten
from clikae.model.session import Session
from clikae.ops import sessions
from clikae.sessions import listing, query, retention
from clikae.sessions.index import ambiguous, conversation_of
from clikae.store.fleet import Fleet
from clikae.store.origins import origin_of
from clikae.text.message import Message

_OUTPUT_CHARACTERS = 4000
_MAX_CHOICES = 9
_OUTPUT_LINES = 8
_LINE_CHARACTERS = 200
_COLOURS = {
    "prompt": output.GREEN,
    "reply": output.BOLD,
    "tool": output.DIM,
    "summary": output.YELLOW,
    "mail": output.YELLOW,
}


@click.command()
@click.argument("words", nargs=-1, metavar="[ID or WORDS]")
@click.option("--full", is_flag=True, help="Do not shorten the tools' input and output.")
@json_option
def show(words: tuple[str, ...], full: bool, as_json: bool) -> None:
    """Print a session's numbered steps.

    Name it by a prefix of its id, or by words from it. With neither, it is this directory's newest.
    ID@TANK names the copy in that tank. It is needed if the session's copies have diverged.
    """
    fleet = open_fleet()
    session = _one_of(fleet, sessions.to_show(fleet, words), words, as_json=as_json)
    if session is None:
        return
    conversation = conversation_of(session, None if full or as_json else _OUTPUT_CHARACTERS)
    for what in ("damaged line", "oversized line"):
        if conversation.left_out[what]:
            output.warn(
                Message(
                    "lines_skipped",
                    lines=formatting.count(conversation.left_out[what], what),
                    location=session.location,
                )
            )
    if as_json:
        output.as_json(sessions.conversation_json(fleet, session, conversation))
        return
    _print_heading(fleet, session, len(conversation.steps))
    _print_steps(conversation, full)


def _one_of(
    fleet: Fleet, found: Sequence[Session], words: Sequence[str], *, as_json: bool
) -> Session | None:
    """The only one, or the one that the user picks. None if they pick none."""
    if len(found) == 1:
        return found[0]
    if as_json:
        raise ambiguous(" ".join(words), found)
    if not (prompts.can_ask() and len(found) <= _MAX_CHOICES):
        terms = query.parse(query.as_typed(words)).highlighted
        session_table.show(fleet, found, places=True, terms=terms)
        raise ambiguous(" ".join(words), found)
    now = time.time()
    labels = [
        f"{shorten(one.title, 50)}  ({one.tank.key}, {formatting.ago(one.updated_at, now)})"
        for one in found
    ]
    choice = prompts.pick(Message("ask_which_session"), labels)
    return None if choice is None else found[choice]


def _lines(step: Step, full: bool) -> list[str]:
    tool = step.tool
    if tool is None:
        return printable(step.text).strip("\n").split("\n")
    arguments = (
        tool.arguments if full else shorten(one_line(tool.main_argument[:2000]), _LINE_CHARACTERS)
    )
    call = f"{one_line(tool.name)}  {arguments}"
    if tool.failed:
        call += " (failed)"
    text = printable("(no result)" if tool.output is None else tool.output).rstrip()
    result = text.split("\n") if text else []
    if not full:
        is_cut = len(result) > _OUTPUT_LINES
        result = [shorten(line, _LINE_CHARACTERS) for line in result[:_OUTPUT_LINES]]
        if is_cut:
            result.append("… (--full shows the rest)")
    return [*printable(call).split("\n"), *(f"│ {line}" for line in result)]


def _print_heading(fleet: Fleet, session: Session, steps: int) -> None:
    now = time.time()
    facts = (
        session.tank.key,
        formatting.place(session.cwd),
        session.branch,
        formatting.count(steps, "step"),
        formatting.ago(session.updated_at, now),
        session.reference,
    )
    output.write((session.title, output.BOLD))
    output.write((" · ".join(filter(None, facts)), output.DIM))
    [cost] = listing.costs_of(fleet, [session])
    spent = formatting.session_facts(session, cost) + (["pinned"] if session.pinned else [])
    if spent:
        output.write((" · ".join(spent), output.DIM))
    if session.step and session.snippet:
        output.write(
            (
                Message("matched_at", hit=formatting.hit(session), snippet=session.snippet),
                output.DIM,
            )
        )
    if session.diverged:
        output.write(
            (Message("went_another_way", copies=", ".join(session.diverged)), output.YELLOW)
        )
    origin = origin_of(fleet.store, session.id)
    if origin:
        output.write(
            (
                one_line(Message("branched_from", source=origin["source"], at=origin["at"])),
                output.DIM,
            )
        )
    expiry = retention.expiry_warning(session, now)
    if expiry:
        output.warn(Message("session_may_expire", expiry=expiry, advice=retention.advice(session)))


def _print_steps(conversation: Conversation, full: bool) -> None:
    """Mail is shown where it came, with no number."""
    width = len(str(len(conversation.steps)))
    mail_by_step = conversation.mail_by_step()

    def print_entry(label: str, kind: str, lines: list[str]) -> None:
        output.write(
            (f"{label:>{width}}  ", output.DIM), (f"{SPEAKERS[kind]:<6}", _COLOURS[kind]), lines[0]
        )
        indent = " " * (width + 8)
        for line in lines[1:]:
            output.write((indent + line if line else "", output.DIM if kind == "tool" else ""))

    def print_mail_after(number: int) -> None:
        for mail in mail_by_step.get(number, []):
            output.write()
            print_entry("", "mail", printable(f"{mail.sender}: {mail.text}").split("\n"))

    print_mail_after(0)
    for number, step in enumerate(conversation.steps, 1):
        if step.kind == "prompt" or number == 1:
            output.write()
        print_entry(str(number), step.kind, _lines(step, full))
        print_mail_after(number)
