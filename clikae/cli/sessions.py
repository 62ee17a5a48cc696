"""`clikae sessions`."""

from __future__ import annotations

import click

from clikae.cli import output
from clikae.cli.parsing import Number, hosts_option, json_option
from clikae.cli.request import open_fleet
from clikae.model import formatting
from clikae.sessions import listing, query
from clikae.sessions.progress import open_index
from clikae.text.errors import CodedError
from clikae.text.message import Message


@click.command()
@click.argument("words", nargs=-1)
@click.option("-a", "--all", "everywhere", is_flag=True, help="List every directory's.")
@click.option("--here", is_flag=True, help="Search only this directory's.")
@click.option("--project", is_flag=True, help="Those of this whole repository, with its worktrees.")
@click.option("--lab", is_flag=True, help="List replays and trials, which are otherwise left out.")
@click.option("--engine", metavar="ENGINE", help="Only this engine's.")
@click.option("--tank", metavar="TANK", help="Only this tank's: NAME, or ENGINE/NAME.")
@click.option(
    "--since",
    metavar="WHEN",
    help="Only those used since then: 90m, 12h, 3d, 2w, today, or a date.",
)
@click.option(
    "-n",
    "--limit",
    type=Number(1, 10**9, int),
    default=50,
    metavar="N",
    help="At most this many [default: 50].",
)
@hosts_option
@json_option
def sessions(
    words: tuple[str, ...],
    everywhere: bool,
    here: bool,
    project: bool,
    lab: bool,
    engine: str | None,
    tank: str | None,
    since: str | None,
    limit: int,
    hosts: bool,
    as_json: bool,
) -> None:
    """List this directory's newest sessions, or search them all for WORDS.

    A directory that has none of its own lists its project's.

    A search looks through the prompts and replies of every tank and directory, in any letter case.
    A session must hold all the words. Put a phrase in quotes. The commands that were run and the
    files that were read or changed are searched too, and those matches come last.

    \b
    These narrow a search:
      file:tax.py    a name, or a relative or absolute path
      cmd:pytest     a part of a command. cmd:"make test" has a space
      branch:main    project:api    tank:work    model:opus
    """
    if everywhere and here:
        raise CodedError("all_and_here")
    if project and (everywhere or here):
        raise CodedError("project_conflict", flag="--all" if everywhere else "--here")
    fleet = open_fleet()
    search = query.parse(query.as_typed(words))
    wants_here = here or project or (search.is_empty and not (everywhere or lab))
    cwd = fleet.context.cwd if wants_here else None
    if wants_here and cwd is None:
        raise CodedError("sessions_directory_deleted")
    if hosts:
        from clikae.cli import host_tables
        from clikae.model.host_messages import SessionSearch
        from clikae.ops import host_listings

        wish = SessionSearch(
            query.as_typed(words),
            is_here_only=here,
            is_project=project,
            is_lab=lab,
            engine=engine,
            tank=tank,
            since=since,
            limit=limit,
        )
        rows = host_listings.sessions(fleet, wish, cwd)
        host_tables.show(rows, host_tables.sessions, Message("no_session_matches"), as_json)
        return
    index = open_index(fleet)
    wanted = listing.wanted(fleet, search, cwd, engine, tank, since, is_project=project, is_lab=lab)
    if cwd and not here:
        wanted = index.or_project(wanted)
    found = index.sessions(wanted, limit)
    if as_json:
        output.as_json(listing.as_json(fleet, found))
    elif found:
        from clikae.cli import session_table

        if wanted.project and not project:
            output.err((Message("showing_project"), output.DIM))
        session_table.show(
            fleet, found, places=cwd is None or wanted.project, terms=search.highlighted
        )
        if len(found) == limit:
            output.err((Message("listing_cut_short", limit=limit), output.DIM))
    elif cwd:
        output.err(Message("no_such_session_here", path=formatting.place(cwd)))
    else:
        output.err(
            Message("no_session_matches")
            if words or engine or tank or since or lab
            else Message("no_sessions_yet")
        )
