"""`clikae handoff`."""

from __future__ import annotations

from pathlib import Path

import click

from clikae.adapters.registry import ENGINES, engine_named
from clikae.cli import output
from clikae.cli.carrying import CarryFlags, carry_and_launch
from clikae.cli.request import open_fleet
from clikae.fuel.read import read_fuel
from clikae.launch.start import program_of
from clikae.ops import carry as carry_op
from clikae.relay import route
from clikae.relay.carry import CarryOptions, check_target
from clikae.sessions.progress import open_index
from clikae.store import output_paths
from clikae.text.errors import CodedError
from clikae.text.message import Message


@click.command()
@click.argument("engine")
@click.argument("name", required=False, metavar="[TANK] [-- ARGS]")
@click.option(
    "--to",
    "to",
    metavar="ENGINE[/TANK]",
    help="Start that tank with the brief as its first prompt.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Save the brief there.",
)
@click.option("--session", "session_id", metavar="ID", help="Of this session. A prefix will do.")
@click.option(
    "--summarizer",
    metavar="COMMAND",
    help="A shell command that rewrites the brief, from stdin to stdout.",
)
@click.pass_obj
def handoff(
    args: list[str],
    /,
    engine: str,
    name: str | None,
    to: str | None,
    out: Path | None,
    session_id: str | None,
    summarizer: str | None,
) -> None:
    """Print a brief of this directory's newest session: what another assistant needs to take
    over.
    """
    if args and not to:
        raise CodedError("args_without_to")
    fleet = open_fleet()
    engine = engine_named(engine).name
    ENGINES[engine].require_ai()
    out_path = output_paths.for_output(fleet, out) if out else None
    tank = fleet.get(engine, name) if name else None
    source = route.find_source(fleet, open_index(fleet, outlines=not to), session_id, tank, engine)
    target = route.find_target(fleet, read_fuel(fleet), source.tank, [to]) if to else None
    if target:  # before a summariser spends minutes on it
        check_target(source.tank, target, "brief")
        program_of(fleet, target.engine)
    text = carry_op.write_brief(fleet, source, summarizer)
    if out_path:
        with output_paths.writing(out_path) as file:
            file.write(text.encode())
        stdout_is_taken = bool(to) or out_path.is_relative_to("/dev")
        output.done(Message("brief_saved", path=out), to_stderr=stdout_is_taken)
    elif not target:
        output.write(text, end="")
    if target:
        carry_and_launch(
            fleet, source, target, CarryFlags(CarryOptions(args=args, brief=text), "brief")
        )
