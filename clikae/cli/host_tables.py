"""Several machines' sessions and jobs as tables. Each row is as in JSON, with its `host`."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence

from clikae.cli import output
from clikae.cli.session_table import distinct_length
from clikae.model import formatting
from clikae.model.json_access import Record, instant_at
from clikae.model.plain_text import one_line, shorten
from clikae.model.session import short_id
from clikae.text.message import Message


def show(
    rows: Sequence[Record], table: Callable[[Sequence[Record]], None], if_none: str, as_json: bool
) -> None:
    if as_json:
        output.as_json(rows)
    elif rows:
        table(rows)
    else:
        output.err(if_none)


def host_cell(host: str | None) -> output.Cell:
    return host or (Message("this_machine"), output.DIM)


def _since(row: Record, key: str) -> str:
    moment = instant_at(row, key)
    return formatting.age(max(0, time.time() - moment)) if moment else "-"


def _place(row: Record) -> output.Cell:
    path = shorten(row["cwd"] or "-", 200) if row["host"] else formatting.place(row["cwd"])
    return path, output.DIM


def live_sessions(rows: Sequence[Record]) -> None:
    width = distinct_length(list({row["session"] or "" for row in rows}))
    cells: list[list[output.Cell]] = [
        [
            host_cell(row["host"]),
            (short_id(row["session"] or "-", width), output.DIM),
            f"{row['engine']}/{row['tank']}",
            (row["state"], output.STATE_COLOURS.get(row["state"], "")),
            _since(row, "since"),
            _place(row),
            shorten(row["title"] or "", 60),
        ]
        for row in rows
    ]
    output.table(("HOST", "SESSION", "TANK", "STATE", "FOR", "DIRECTORY", "TITLE"), cells)


def sessions(rows: Sequence[Record]) -> None:
    width = distinct_length(list({row["id"] for row in rows}))
    cells: list[list[output.Cell]] = [
        [
            host_cell(row["host"]),
            (short_id(row["id"], width), output.DIM),
            f"{row['engine']}/{row['tank']}",
            _since(row, "updated_at"),
            _place(row),
            shorten(row["title"], 80) + (f"  [{row['live']}]" if row["live"] else ""),
        ]
        for row in rows
    ]
    for row, line in zip(rows, output.aligned(cells), strict=True):
        output.write(*line)
        if row["snippet"] and row["snippet"] != row["title"]:
            output.write("    ", (shorten(one_line(row["snippet"]), 200), output.DIM))


def jobs(rows: Sequence[Record]) -> None:
    cells: list[list[output.Cell]] = [
        [
            host_cell(row["host"]),
            str(row["id"]),
            output.cut_to(one_line(row["name"]), 32),
            (row["state"], output.STATE_COLOURS.get(row["state"], "")),
            f"{row['engine']}/{row['tank']}" if row["tank"] else "-",
            ("" if row["state"] == "done" else shorten(row["reason"] or "", 80), output.DIM),
        ]
        for row in rows
    ]
    output.table(("HOST", "ID", "NAME", "STATE", "TANK", ""), cells)
