"""Reporting which sessions have spent each tank's current windows."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.fuel.read import read_fuel
from clikae.model.fuel import HOUR, MINUTE, WEEK, Reading, Window
from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.model.session import CLOCK_SLACK
from clikae.ops import usage
from clikae.ops.usage import Report, UsageRequest, sum_json
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message
from clikae.usage.report import History, Scope, open_history
from clikae.usage.sums import Sum
from clikae.usage.tank_names import Payer

if TYPE_CHECKING:
    from clikae.ops.results import UsageResult

_USUAL_WINDOWS = (
    Window(5 * HOUR // MINUTE, None, None, None),
    Window(WEEK // MINUTE, None, None, None),
)


class WindowReport(NamedTuple):
    """The sessions that spent one window of a tank."""

    reading: Reading
    window: Window  # with no reset if its start is not known
    since: float
    report: Report
    by_twins: Sum  # what the other tanks on its account spent

    def heading_as_json(self) -> Record:
        return {
            "tank": self.reading.tank.key,
            "window": self.window.label,
            "since": iso(self.since),
            "resets_at": iso(self.window.resets_at),
            "used_percent": self.window.used_percent,
            "total": sum_json(self.report.total),
            "by_twins": sum_json(self.by_twins),
        }


class WindowsReport(NamedTuple):
    """The current windows of each tank."""

    windows: list[WindowReport]
    total: Sum  # of each tank's longest window
    skipped: int

    def as_json(self) -> UsageResult:
        return {
            "rows": [
                {"tank": one.reading.tank.key, "window": one.window.label} | row
                for one in self.windows
                for row in one.report.rows_as_json()
            ],
            "total": sum_json(self.total),
            "unpriced": sorted(self.total.unpriced),
            "skipped": self.skipped,
            "windows": [one.heading_as_json() for one in self.windows],
            "note": str(Message("elsewhere_not_visible")),
        }


def windows(fleet: Fleet, request: UsageRequest) -> WindowsReport:
    if request.by or request.since is not None or request.until is not None:
        raise CodedError("window_conflict")
    scope = usage.scope_of(fleet, request)
    if request.tank is None:
        tanks = [
            tank
            for tank in fleet.ai_tanks
            if scope.engine in (None, tank.engine) and ENGINES[tank.engine].sessions.records_tokens
        ]
    else:
        tanks = usage.tanks_named(fleet, request.tank, scope.engine)
    readings = read_fuel(fleet, tanks)
    index = usage.counted_index(fleet)
    titles = usage.titles_of(index)
    found = []
    total = Sum()
    with open_history(fleet) as history:
        for reading in readings:
            found += [
                _spending_of(history, reading, window, scope._replace(since=since), titles)
                for window, since in _current_windows(reading)
            ]
            total.include(found[-1].report.total)
    skipped = usage.report_skipped(index, scope._replace(tanks=[Payer(tank.key) for tank in tanks]))
    return WindowsReport(found, total, skipped)


def _spending_of(
    history: History,
    reading: Reading,
    window: Window,
    scope: Scope,
    titles: dict[tuple[str, str], str],
) -> WindowReport:
    scope = scope._replace(until=time.time() + CLOCK_SLACK)
    table = history.table(["session"], scope._replace(tanks=[Payer(reading.tank.key)]))
    report = Report(["session"], usage.in_order(["session"], table), table.total, titles)
    by_twins = Sum()
    if reading.twins:
        by_twins = history.table(
            [], scope._replace(tanks=[Payer(key) for key in reading.twins])
        ).total
    return WindowReport(reading, window, scope.since or 0, report, by_twins)


def _current_windows(reading: Reading) -> list[tuple[Window, float]]:
    """Each window with its start, the shortest first.

    If its reset is not known, it is taken to end now.
    """
    now = time.time()
    general = [window for window in reading.windows if window.model is None and window.minutes]
    has_week = any(window.is_weekly for window in general)
    has_hours = any(not window.is_weekly for window in general)
    general += [
        usual for usual in _USUAL_WINDOWS if not (has_week if usual.is_weekly else has_hours)
    ]
    found = []
    for window in sorted(general, key=lambda window: window.minutes or 0):
        if (window.resets_at or 0) <= now:
            window = window._replace(resets_at=None, used_percent=None)
        found.append((window, (window.resets_at or now) - (window.minutes or 0) * MINUTE))
    return found
