"""Comparing two sessions."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple, cast

from clikae.lab import diff, diff_page
from clikae.ops.results import DiffResult
from clikae.sessions.progress import open_index
from clikae.sessions.spooled_transcript import FullTranscript, read_full_transcript
from clikae.store import output_paths
from clikae.store.fleet import Fleet


class Comparison(NamedTuple):
    """Two sessions, how they differ, and the page that shows it if one was asked for."""

    a: FullTranscript
    b: FullTranscript
    result: DiffResult
    page: Path | None


def compare(
    fleet: Fleet, first_id: str, second_id: str, html: str | os.PathLike[str] | None = None
) -> Comparison:
    page = output_paths.for_output(fleet, html) if html else None
    index = open_index(fleet)
    a = read_full_transcript(index.by_id(first_id))
    b = read_full_transcript(index.by_id(second_id))
    found = diff.diff(fleet.store, a, b)
    if page:
        with output_paths.writing(page) as file:
            pieces = diff_page.page(fleet.store, found, a, b)
            file.writelines(piece.encode(errors="replace") for piece in pieces)
    return Comparison(a, b, cast(DiffResult, found), page)
