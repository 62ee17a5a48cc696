"""Usage as a table with bars, and as CSV."""

from __future__ import annotations

import io
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from clikae.cli import output
from clikae.model import formatting
from clikae.model.plain_text import one_line, shorten
from clikae.model.session import short_id
from clikae.ops.usage import Report
from clikae.text.message import Message
from clikae.usage.report import Scope
from clikae.usage.sums import Sum

if TYPE_CHECKING:
    from clikae.ops.usage_windows import WindowReport, WindowsReport

_FIGURES = ("requests", "input", "output", "cache_read", "cache_write", "cost")
_HEADINGS = ("REQUESTS", "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "COST")
_SHORT_HEADINGS = ("REQUESTS", "TOKENS", "COST")
_MORE_LABELS = {"tank": ["removed"], "session": ["title"]}
_EIGHTHS = " ▏▎▍▌▋▊▉"
_MIN_BAR = 6
_MAX_BAR = 24
_MIN_LABEL = 12
_MAX_TITLE = 48
_SESSIONS_IN_A_WINDOW = 5
_FORMULA_STARTS = ("=", "+", "-", "@")


def table(report: Report, *, days: int | None) -> None:
    """`days` is how many are shown, if the user gave no time."""
    if not report.rows:
        output.err(_nothing_on_record(report.scope))
        return
    _print_rows(report, report.rows)
    if days:
        output.write((Message("usage_is_recent", days=days), output.DIM))
    if "tank" in report.by and any(
        group[report.by.index("tank")] is None for group, _ in report.rows
    ):
        output.write((Message("unknown_payer"), output.DIM))
    _print_price_notes(report.total)


def _nothing_on_record(scope: Scope) -> str:
    """It says how the options were read, since a slip in one looks the same as no usage."""
    now = time.time()
    limits = []
    if scope.project:
        limits.append(Message("for_project", path=formatting.place(scope.project)))
    if scope.since is not None:
        limits.append(Message("since_time", clock=formatting.clock(max(0, scope.since), now)))
    if scope.until is not None:
        limits.append(Message("before_time", clock=formatting.clock(max(0, scope.until), now)))
    return Message("no_usage", limits=" ".join(limits))


def windows(report: WindowsReport) -> None:
    """The emptiest tank comes last, where it stays on the screen."""
    now = time.time()
    unused = []
    shown = None
    in_order = sorted(
        report.windows, key=lambda one: (one.reading.state == "dry", one.reading.fullest)
    )
    for found in in_order:
        spent = found.report
        if not (spent.rows or found.by_twins.requests or found.window.used_percent):
            unused += [found.reading.tank.key] if found.window.is_weekly else []
            continue
        state = ("  dry" if found.reading.state == "dry" else "", output.RED)
        output.write((found.reading.tank.key, output.BOLD), state, "  ", _about(found, now))
        if not spent.rows:
            output.write("  ", Message("nothing_spent_here"))
        elif shown == (found.reading.tank, spent.total.requests):
            output.write("  ", Message("same_sessions"))
        else:
            _print_rows(spent, spent.rows[:_SESSIONS_IN_A_WINDOW], indent="  ")
        shown = (found.reading.tank, spent.total.requests)
        if found.by_twins.requests:
            twins = ", ".join(found.reading.twins)
            more = f"{formatting.tokens(found.by_twins.tokens)} tokens, {_cost(found.by_twins)}"
            output.write("  ", Message("twins_spent", twins=twins, more=more))
        output.write()
    if unused:
        output.write(Message("no_use_this_week", unused=", ".join(unused)))
    if report.total.requests:
        _print_price_notes(report.total)
    output.write((Message("elsewhere_not_visible"), output.DIM))


def csv(report: Report | WindowsReport) -> None:
    from csv import writer

    by = ["tank", "window", "session", "title"]
    if isinstance(report, Report):
        by = [
            name for grouping in report.by for name in [grouping, *_MORE_LABELS.get(grouping, [])]
        ]
    columns = [*by, *_FIGURES, "unpriced"]
    text = io.StringIO()
    rows = writer(text, lineterminator="\n")
    rows.writerow(columns)
    rows.writerows(
        [_for_a_spreadsheet(row[column]) for column in columns] for row in report.as_json()["rows"]
    )
    output.verbatim(text.getvalue().removesuffix("\n"))


def _for_a_spreadsheet(value: object) -> object:
    """A cell that stays text, if it is text: a spreadsheet would run one that starts a formula."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.6f}"
    if isinstance(value, list):
        value = " ".join(value)
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _about(found: WindowReport, now: float) -> str:
    window = found.window
    if window.resets_at is None:
        return Message("window_not_known", label=window.label)
    parts = [
        f"{window.label} window"
        + ("" if window.used_percent is None else f", {formatting.percent(window)} used"),
        Message("since_time", clock=formatting.clock(found.since, now)),
        f"resets {formatting.when(window.resets_at, now)}",
    ]
    return " · ".join(parts)


def _print_price_notes(total: Sum) -> None:
    output.write((Message("cost_is_an_estimate"), output.DIM))
    if total.unpriced:
        models = ", ".join(sorted(total.unpriced))
        output.write((Message("unpriced_models", models=models), output.YELLOW))


def _print_rows(
    report: Report, shown: Sequence[tuple[tuple[Any, ...], Sum]], indent: str = ""
) -> None:
    """The groups, a line for any that are not shown, and the total."""
    blank = [""] * (len(report.by) - 1)
    labels = [list(_labels(report, group)) for group, _ in shown]
    sums = [found for _, found in shown]
    if len(shown) < len(report.rows):
        labels.append([f"{len(report.rows) - len(shown)} more", *blank])
        sums.append(Sum())
        for _, found in report.rows[len(shown) :]:
            sums[-1].include(found)
    labels = [[grouping.upper() for grouping in report.by], *labels, ["Total", *blank]]
    width = output.room() - len(indent)
    label_widths = [max(map(output.width_of, column)) for column in zip(*labels, strict=True)]
    figures = _figures([*sums, report.total], short=False)
    room = width - len(figures[0]) - sum(label + 2 for label in label_widths) - 2
    if room < _MIN_BAR:
        figures = _figures([*sums, report.total], short=True)
        room = width - len(figures[0]) - sum(label + 2 for label in label_widths) - 2
    while room < _MIN_BAR and max(label_widths) > _MIN_LABEL:
        label_widths[label_widths.index(max(label_widths))] -= 1
        room += 1
    bars = [""] * len(labels)
    if room >= _MIN_BAR:
        bars[1:-1] = _bars(sums, report.total, min(room, _MAX_BAR))
    styles = [output.DIM, *[""] * len(sums), output.BOLD]
    for cells, numbers, bar, style in zip(labels, figures, bars, styles, strict=True):
        left = "".join(
            f"{_fitted(*cell)}  " for cell in zip(cells, label_widths, report.by, strict=True)
        )
        output.write(indent, (left + numbers, style), (f"  {bar}".rstrip(), output.GREEN))


def _labels(report: Report, group: tuple[Any, ...]) -> Iterator[str]:
    for grouping, value in zip(report.by, group, strict=True):
        if value is None:
            yield Message("this_machine") if grouping == "host" else "unknown"
        elif grouping == "tank":
            yield value.key + (" (removed)" if value.is_removed else "")
        elif grouping == "session":
            title = shorten(report.titles.get(value, "(no longer listed)"), _MAX_TITLE)
            yield one_line(f"{short_id(value.id, 13)}  {title}")
        else:
            yield formatting.place(value) if grouping == "project" else one_line(value)


def _figures(sums: Sequence[Sum], *, short: bool) -> list[str]:
    """The heading and each sum's numbers, aligned on the right."""
    rows: list[Sequence[str]] = [_SHORT_HEADINGS if short else _HEADINGS]
    for found in sums:
        tokens = (
            [found.tokens]
            if short
            else [found.input, found.output, found.cache_read, found.cache_write]
        )
        rows.append([f"{found.requests:,}", *map(formatting.tokens, tokens), _cost(found)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in rows]


def _cost(found: Sum) -> str:
    if found.cost is None:
        return "unpriced"
    if found.unpriced:  # so it cost more than this
        return f">${found.cost:,.2f}"
    return formatting.dollars(found.cost)


def _bars(sums: Sequence[Sum], total: Sum, width: int) -> Iterator[str]:
    """They show the cost, or the tokens if some of those have no price."""
    sizes = [
        found.tokens if total.unpriced or not total.cost else found.cost or 0 for found in sums
    ]
    largest = max(sizes) or 1
    for size in sizes:
        whole, part = divmod(max(1, round(size / largest * width * 8)), 8)
        yield "█" * whole + _EIGHTHS[part]


def _fitted(text: str, width: int, grouping: str) -> str:
    """The text, cut or padded to a width. A path says most at its end."""
    text = (
        output.cut_to(text[::-1], width)[::-1]
        if grouping == "project"
        else output.cut_to(text, width)
    )
    return text + " " * (width - output.width_of(text))
