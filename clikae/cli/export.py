from __future__ import annotations

import sys
from contextlib import nullcontext

import click

from clikae.cli import output, paths
from clikae.cli.progress import open_index
from clikae.cli.request import open_fleet
from clikae.lab import export as exporting
from clikae.lab import redaction
from clikae.model import formatting
from clikae.sessions.spooled_transcript import read_full_transcript
from clikae.text.errors import ClikaeError


class _BareRedact(click.Command):
    """click would take the id in `--redact ID` for the mode."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        pairs = zip(args, [*args[1:], ""], strict=False)
        bare = (word == "--redact" and following.lower() not in redaction.MODES for word, following in pairs)
        return super().parse_args(ctx, [word + "=mask" * is_bare for word, is_bare in zip(args, bare, strict=True)])


@click.command(cls=_BareRedact)
@click.argument("session_id", metavar="ID")
@click.option(
    "--format", "form", type=click.Choice(list(exporting.FORMATS), False), help="The format [as -o's name ends, or md]."
)
@click.option("--redact", type=click.Choice(redaction.MODES, False), help="Take out secrets. Alone, it means mask.")
@click.option("--pattern", "patterns", multiple=True, metavar="REGEX", help="Redact this too. Repeatable.")
@click.option("-o", "--output", "file", type=click.Path(), metavar="FILE", help="Write it there [stdout].")
def export(session_id: str, form: str | None, redact: str | None, patterns: tuple[str, ...], file: str | None) -> None:
    """Write a session as Markdown, JSON or one HTML page, to share.

    --redact takes out keys, tokens, private keys, emails, your home's path and your own patterns.
    With hash, equal values get equal digests. It cannot find everything.
    """
    if patterns and not redact:
        raise ClikaeError("--pattern is for a redacted export", "Add --redact.")
    fleet = open_fleet()
    path = paths.for_output(fleet, file) if file and file != "-" else None
    ending = path.suffix[1:].lower() if path else ""
    redactor = redact and redaction.Redactor(fleet.store, redact, [*fleet.settings.redact_patterns, *patterns])
    session = open_index(fleet).by_id(session_id)
    form = form or (ending if ending in exporting.FORMATS else "md")
    pieces = exporting.export(read_full_transcript(session), form, redactor or None)
    with paths.writing(path) if path else nullcontext(sys.stdout.buffer) as stream:
        stream.writelines(piece.encode() for piece in pieces)
    if redactor:
        sys.stdout.flush()
        output.warn(f"{redactor.report} {redaction.CAVEAT}")
    if path:
        output.done(f"Wrote {formatting.place(path)}.", to_stderr=True)
