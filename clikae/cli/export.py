"""`clikae export`."""

from __future__ import annotations

import sys

import click

from clikae.cli import output
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.lab import export as exporting
from clikae.lab import redaction
from clikae.model import formatting
from clikae.ops import export as export_op
from clikae.text.errors import CodedError
from clikae.text.message import Message


class _BareRedact(click.Command):
    """A command that reads `--redact` alone as `--redact mask`.

    click would take the id in `--redact ID` for the mode.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = list(args)
        for position, word in enumerate(args):
            following = args[position + 1].lower() if position + 1 < len(args) else ""
            if word == "--redact" and following not in redaction.MODES:
                words[position] = "--redact=mask"
        return super().parse_args(ctx, words)


@click.command(cls=_BareRedact)
@click.argument("session_id", metavar="ID")
@click.option(
    "--format",
    "form",
    type=click.Choice(list(exporting.FORMATS), False),
    help="The format [default: as -o's name ends, or md].",
)
@click.option(
    "--redact",
    type=click.Choice(redaction.MODES, False),
    help="Take out secrets. Alone, it means mask.",
)
@click.option(
    "--pattern", "patterns", multiple=True, metavar="REGEX", help="Redact this too. Repeatable."
)
@click.option(
    "-o",
    "--output",
    "file",
    type=click.Path(),
    metavar="FILE",
    help="Write it there [default: stdout].",
)
@json_option
def export(
    session_id: str,
    form: str | None,
    redact: str | None,
    patterns: tuple[str, ...],
    file: str | None,
    as_json: bool,
) -> None:
    """Write a session as Markdown, JSON or one HTML page, to share.

    --redact takes out keys, tokens, private keys, emails, your home's path and your own patterns.
    With hash, equal values get equal digests. It cannot find everything.
    """
    if file == "-":
        file = None
    if as_json and (file or form not in (None, "json")):
        raise CodedError("export_json_conflict")
    fleet = open_fleet()
    proposal = export_op.propose(
        fleet,
        session_id,
        form="json" if as_json else form,
        redact=redact,
        patterns=patterns,
        file=file,
    )
    output.note_result()
    export_op.write(fleet, proposal, sys.stdout.buffer)
    if proposal.path:
        output.done(Message("wrote_file", path=formatting.place(proposal.path)), to_stderr=True)
