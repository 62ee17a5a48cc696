"""`clikae ps`."""

from __future__ import annotations

import time

import click

from clikae.cli import output, session_table
from clikae.cli.parsing import hosts_option, json_option
from clikae.cli.request import open_fleet
from clikae.model import formatting
from clikae.model.plain_text import shorten
from clikae.model.session import short_id
from clikae.ops import ps as ps_op
from clikae.ops.ps import LiveSession
from clikae.text.message import Message


@click.command()
@hosts_option
@json_option
def ps(hosts: bool, as_json: bool) -> None:
    """List the live sessions, whoever started them: what each is doing, and for how long."""
    if hosts:
        from clikae.cli import host_tables
        from clikae.ops import host_listings

        rows = host_listings.live_sessions(open_fleet())
        host_tables.show(rows, host_tables.live_sessions, Message("nothing_is_live"), as_json)
        return
    found = ps_op.live_sessions(open_fleet())
    if as_json:
        output.as_json([row.as_json() for row in found])
    elif found:
        now = time.time()
        heading = ("SESSION", "TANK", "STATE", "FOR", "DIRECTORY", "TITLE")
        width = session_table.distinct_length(
            list({row.open_session.session_id or "" for row in found})
        )
        output.table(heading, (_cells(row, width, now) for row in found))
    else:
        output.err(Message("nothing_is_live"))


def _cells(row: LiveSession, id_width: int, now: float) -> list[output.Cell]:
    found = row.open_session
    state = found.state
    resets_at = found.limit and found.limit.resets_at
    if resets_at:
        back = (
            Message("until_time", time=formatting.clock(resets_at, now))
            if resets_at > now
            else Message("which_has_reset")
        )
        state = f"{state} {back}"
    title = shorten(row.session.title, 60) if row.session else ""
    return [
        (short_id(found.session_id or "-", id_width), output.DIM),
        found.tank.key,
        (state, output.STATE_COLOURS.get(found.state_code, "")),
        formatting.duration(now - found.since) if found.since else "-",
        (formatting.place(row.cwd), output.DIM),
        f"{found.agent}: {title}" if found.agent else title,
    ]
