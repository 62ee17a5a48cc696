"""The board as lines of text."""

from __future__ import annotations

from clikae.agents.open_agents import open_sessions_and_agents
from clikae.board.state import Live
from clikae.cli import output, session_table, tables
from clikae.fuel.read import read_fuel
from clikae.model import formatting
from clikae.ops.suggestions import Suggestions, source_among
from clikae.sessions.index import Filter
from clikae.sessions.progress import open_index
from clikae.store.fleet import Fleet
from clikae.text.message import Message

_PLAIN_SESSIONS = 10


def print_board(fleet: Fleet) -> None:
    cwd = fleet.context.cwd
    readings = read_fuel(fleet)
    told = {problem for reading in readings for problem in reading.problems}

    def warn_if_news(text: str) -> None:
        if text not in told:  # one file may hold both a tank's fuel and its sessions
            output.warn(text)

    index = open_index(fleet)
    index.warn = warn_if_news
    output.write(
        ("clikae", output.BOLD), f"  {formatting.place(cwd)} · autonomy {fleet.store.autonomy}"
    )
    for heading, solo in (("Tanks", False), ("Solo", True)):
        group = [reading for reading in readings if reading.tank.solo == solo]
        if group or not (solo or readings):
            output.write((f"\n{heading}", output.BOLD))
            tables.fuel(group, indent="  ")
    limit = fleet.context.environment.get("CLIKAE_HOME_RECENT_MAX", "")
    here = (
        index.sessions(
            index.or_project(Filter(cwd=cwd)), int(limit) if limit.isdecimal() else _PLAIN_SESSIONS
        )
        if cwd
        else []
    )
    rows = [Live(agent, index.of_open_session(agent)) for agent in open_sessions_and_agents(fleet)]
    if rows:
        output.write(("\nLive", output.BOLD))
        lines = []
        for row in rows:
            running = row.open_session
            place = formatting.place(running.cwd)
            lines.append((running.tank.key, running.state, place, row.title))
        output.table((), lines, indent="  ")
    if here:
        output.write(("\nContinue", output.BOLD))
        session_table.show(fleet, here, indent="  ")
    source = source_among(here, fleet.pinned_in_shell())
    if source and any(
        reading.tank == source.tank and reading.state == "dry" for reading in readings
    ):
        in_use = [row.open_session.tank for row in rows]
        target = (
            None if source.tank.solo else Suggestions(fleet, readings, in_use).target_for(source)
        )
        output.write()
        if target:
            output.write(Message("dry_with_reserve", tank=source.tank.key, target=target.key))
        else:
            output.write(Message("dry_with_no_reserve", tank=source.tank.key))
