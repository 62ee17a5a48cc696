"""`clikae import`."""

from __future__ import annotations

import click

from clikae.cli import output, prompts
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.model import formatting
from clikae.ops import import_file as import_op
from clikae.text.message import Message


@click.command("import")
@click.argument("file", type=click.Path())
@click.option("--to", required=True, metavar="ENGINE/TANK", help="The tank that gets the session.")
@click.option(
    "--cwd",
    type=click.Path(),
    metavar="DIR",
    help="Its directory [default: an export's own if that is here, or else this one].",
)
@click.option(
    "--conversation", metavar="ID", help="Which one, if a trace has several [default: the newest]."
)
@json_option
def import_(file: str, to: str, cwd: str | None, conversation: str | None, as_json: bool) -> None:
    """Make a session of a run from elsewhere, to read, compare or branch.

    FILE is what `clikae export --format json` wrote, or an OpenTelemetry GenAI trace in OTLP JSON.
    """
    fleet = open_fleet()
    proposal = import_op.propose(fleet, file, to, cwd=cwd, conversation=conversation)
    made = import_op.apply(fleet, proposal, prompts.consents_by_naming(proposal.consents))
    output.warn(*made["lost"])
    if as_json:
        output.as_json(made)
    else:
        steps = formatting.count(made["steps"], "step")
        output.done(Message("file_imported", steps=steps, tank=proposal.target.key, id=made["id"]))
