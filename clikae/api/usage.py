"""The API's function for reading the usage history."""

from __future__ import annotations

import os
from collections.abc import Iterable
from datetime import date

from clikae.api.common import PathLike, open_fleet, raises_clikae_errors, words_from
from clikae.ops import usage, usage_windows
from clikae.ops.results import UsageResult


@raises_clikae_errors
def read_usage(
    by: Iterable[str] | str = (),
    *,
    since: str | date | None = None,
    until: str | date | None = None,
    tank: str | None = None,
    engine: str | None = None,
    project: PathLike | None = None,
    window: bool = False,
) -> UsageResult:
    """Requests, tokens and their estimated price, as in `clikae usage --json`.

    `by` is one grouping or several, and by default the day. `project` is any directory of one.
    """
    directory = None if project is None else os.fspath(project)
    start, end = (None if moment is None else str(moment) for moment in (since, until))
    request = usage.UsageRequest(words_from(by), start, end, tank, engine, directory)
    fleet = open_fleet()
    return (
        usage_windows.windows(fleet, request) if window else usage.report(fleet, request)
    ).as_json()
