from __future__ import annotations

import time
from collections.abc import Sequence
from itertools import groupby

import click

from clikae.cli import output
from clikae.cli.home import is_interactive
from clikae.cli.parsing import Number, json_option
from clikae.cli.request import open_fleet
from clikae.model import formatting
from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.model.plain_text import shorten
from clikae.sessions.clean import Candidate, Criteria, candidates, sweep, total
from clikae.sessions.index import Index
from clikae.store.fleet import Fleet
from clikae.system import trash
from clikae.text.errors import ClikaeError, explained


@click.command()
@click.option("-d", "--dry-run", is_flag=True, help="Only list what would be offered.")
@click.option(
    "-o", "--older-than", type=Number(0, 1e6), metavar="DAYS", help="Offer sessions untouched this long [30]."
)
@click.option(
    "-m", "--min-size", type=Number(0, 1e9), metavar="MB", help="Offer sessions this big. Alone, it ignores age."
)
@json_option
def clean(dry_run: bool, older_than: float | None, min_size: float | None, as_json: bool) -> None:
    """Choose sessions to move to the trash: redundant copies, replays and trials, old ones, and big ones.

    A session that is open, or that a fork depends on, is never offered. A suspended agent's
    session, and the only copy in a solo or bound tank, are never ticked for you. --dry-run and --json only print.
    """
    fleet, criteria = open_fleet(), Criteria(older_than, None if min_size is None else min_size * 10**6)
    found = candidates(fleet, Index(fleet, warn=output.warn), criteria)
    if as_json:
        output.as_json([_as_json(candidate) for candidate in found])
    elif not found:
        output.write("There is nothing to clean.")
    elif dry_run or not is_interactive():
        _print(found, criteria)
        if not dry_run:
            raise ClikaeError(
                "Nothing was moved, because choosing needs a terminal", "Run it in one, or add --dry-run."
            )
    else:
        _choose_and_sweep(fleet, found, criteria)


def _choose_and_sweep(fleet: Fleet, found: Sequence[Candidate], criteria: Criteria) -> None:
    from clikae.board.checklist import Checklist

    trash.check_usable()
    if not (chosen := Checklist(fleet.settings, found, criteria).run()):
        output.write("Nothing was moved.")
        return
    swept = sweep(fleet, criteria, chosen)
    for candidate in swept.skipped:
        output.warn(f'"{candidate.title}" was opened or changed meanwhile, so it stays.')
    if swept.moved or not swept.failure:
        output.done(f"Moved {formatting.count(len(swept.moved), 'item')}, {formatting.size(swept.size)}, to the trash.")
    if swept.failure:
        raise ClikaeError(
            f"The trash would take no more: {explained(swept.failure).cause}", "The rest was not touched."
        )


def _print(found: Sequence[Candidate], criteria: Criteria) -> None:
    now = time.time()
    for section, group in groupby(found, lambda one: one.section):
        members = list(group)
        output.write((criteria.heading(section), output.BOLD), (f"  {total(members)}", output.DIM))
        rows = [
            (
                f"{'[x]' if one.ticked else '[ ]'} {formatting.size(one.size):>8}",
                (one.id[:8], output.DIM),
                one.holder,
                formatting.age(now - one.changed_at),
                shorten(one.title, 70) + (f" ({one.reason})" if one.reason else ""),
            )
            for one in members
        ]
        output.table((), rows, indent="  ")


def _as_json(one: Candidate) -> Record:
    return {
        "section": one.section,
        "ticked": one.ticked,
        "id": one.id,
        "engine": one.tank and one.tank.engine,
        "tank": one.tank and one.tank.name,
        "title": one.title,
        "reason": one.reason or None,
        "bytes": one.size,
        "changed_at": iso(one.changed_at),
        "paths": one.paths,
    }


def print_offers(fleet: Fleet, criteria: Criteria) -> None:
    _print(candidates(fleet, Index(fleet), criteria), criteria)
