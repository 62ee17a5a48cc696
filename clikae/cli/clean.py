"""`clikae clean`."""

from __future__ import annotations

import time
from collections.abc import Sequence
from itertools import groupby

import click

from clikae.cli import output
from clikae.cli.home import is_interactive, open_board
from clikae.cli.parsing import Number, json_option, project_option
from clikae.cli.request import open_fleet
from clikae.model import formatting
from clikae.model.plain_text import shorten
from clikae.model.session import short_id
from clikae.ops import clean as clean_op
from clikae.sessions.clean import Candidate, Criteria, total
from clikae.store.fleet import Fleet
from clikae.system import trash
from clikae.text.errors import CodedError, explained
from clikae.text.message import Message


@click.command()
@click.option("-d", "--dry-run", is_flag=True, help="Only list what would be offered.")
@click.option(
    "-o",
    "--older-than",
    type=Number(0, 1e6),
    metavar="DAYS",
    help="Offer sessions untouched this long [default: 30].",
)
@click.option(
    "-m",
    "--min-size",
    type=Number(0, 1e9),
    metavar="MB",
    help="Offer sessions this big. Alone, it ignores age.",
)
@click.option("--tank", metavar="TANK", help="Only this tank's: NAME, or ENGINE/NAME.")
@project_option
@click.option(
    "--session",
    "sessions",
    multiple=True,
    metavar="ID",
    help="Only this session, however new. It may be repeated.",
)
@json_option
def clean(
    dry_run: bool,
    older_than: float | None,
    min_size: float | None,
    tank: str | None,
    project: str | None,
    sessions: tuple[str, ...],
    as_json: bool,
) -> None:
    """Choose sessions to move to the trash: redundant copies, replays and trials, old ones, and big
    ones.

    A session that is open or pinned, or that a fork depends on, is never offered. A suspended
    agent's session, and the only copy in a solo or bound tank, are never ticked for you. Their
    usage stays in `clikae usage`. --dry-run and --json only print.
    """
    fleet = open_fleet()
    criteria = Criteria(older_than, None if min_size is None else min_size * 10**6)
    criteria = clean_op.narrowed(fleet, criteria, tank, project, sessions)
    if as_json:
        output.as_json(
            [clean_op.as_json(candidate) for candidate in clean_op.propose(fleet, criteria)]
        )
    else:
        _offer_cleaning(fleet, criteria, dry_run=dry_run)


def _offer_cleaning(fleet: Fleet, criteria: Criteria, *, dry_run: bool = False) -> None:
    found = clean_op.propose(fleet, criteria)
    if not found:
        output.write(Message("nothing_to_clean"))
    elif dry_run:
        _print(found, criteria)
    elif not is_interactive():
        _print(found, criteria)
        raise CodedError("clean_needs_terminal")
    else:
        _choose_and_sweep(fleet, found, criteria)


def _choose_and_sweep(fleet: Fleet, found: Sequence[Candidate], criteria: Criteria) -> None:
    from clikae.board.state import BoardState

    trash.check_usable()
    chosen = open_board(BoardState(fleet), ("trashing.choose_and_quit", (found, criteria)))
    if not chosen:
        output.write(Message("nothing_moved"))
        return
    swept = clean_op.apply(fleet, criteria, chosen)
    if swept.moved or not swept.failure:
        output.done(
            Message(
                "moved_to_trash",
                items=formatting.count(len(swept.moved), "item"),
                size=formatting.size(swept.size),
            )
        )
    if swept.failure:
        raise CodedError("trash_failed_partway", cause=explained(swept.failure).cause)


def _print(found: Sequence[Candidate], criteria: Criteria) -> None:
    now = time.time()
    for section, group in groupby(found, lambda candidate: candidate.section):
        members = list(group)
        output.write((criteria.heading(section), output.BOLD), (f"  {total(members)}", output.DIM))
        rows = [
            (
                f"{'[x]' if member.ticked else '[ ]'} {formatting.size(member.size):>8}",
                (short_id(member.id), output.DIM),
                member.holder,
                formatting.age(now - member.changed_at),
                shorten(member.title, 70) + (f" ({member.reason})" if member.reason else ""),
            )
            for member in members
        ]
        output.table((), rows, indent="  ")
