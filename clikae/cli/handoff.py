from __future__ import annotations

from pathlib import Path

import click

from clikae.adapters.registry import ENGINES, engine_named
from clikae.cli import output, paths
from clikae.cli.progress import open_index
from clikae.cli.request import open_fleet
from clikae.cli.to import Wish, carry_and_launch
from clikae.fuel.read import read_fuel
from clikae.launch.start import program_of
from clikae.relay import route
from clikae.relay.brief_delivery import write_brief
from clikae.relay.carry import check_target
from clikae.text.errors import ClikaeError


@click.command()
@click.argument("engine")
@click.argument("name", required=False, metavar="[TANK] [-- ARGS]")
@click.option("--to", "to", metavar="ENGINE[/TANK]", help="Start that tank with the brief as its first prompt.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Save the brief there.")
@click.option("--session", "session_id", metavar="ID", help="Of this session. A prefix will do.")
@click.option("--summarizer", metavar="COMMAND", help="A shell command that rewrites the brief, from stdin to stdout.")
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
    """Print a brief of this directory's newest session: what another assistant needs to take over."""
    if args and not to:
        raise ClikaeError("The words after -- are for the engine that --to starts", "Add --to, or leave them out.")
    fleet, engine = open_fleet(), engine_named(engine).name
    ENGINES[engine].require_ai()
    out_path = paths.for_output(fleet, out) if out else None
    source = route.find_source(fleet, open_index(fleet), session_id, fleet.get(engine, name) if name else None, engine)
    if source.session is None:
        raise ClikaeError(f"{source.tank.key} has no session in this directory", "Name one with `--session ID`.")
    readings = read_fuel(fleet) if to else []
    target = route.find_target(fleet, readings, source.tank, [to]) if to else None
    if target:  # before a summariser spends minutes on it
        check_target(source.tank, target, "brief")
        program_of(fleet, target.engine)
    text, warning = write_brief(fleet, source.session, summarizer)
    if warning:
        output.warn(warning)
    if out_path:
        with paths.writing(out_path) as file:
            file.write(text.encode())
        output.done(f"Saved the brief to {out}.", to_stderr=bool(to) or out_path.is_relative_to("/dev"))
    elif not target:
        output.write(text, end="")
    if target:
        carry_and_launch(fleet, readings, source, target, Wish(args, mechanism="brief", brief=text))
