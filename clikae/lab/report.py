"""An experiment's findings as a page, with a chart."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from clikae.lab import results
from clikae.model import formatting
from clikae.model.json_access import Record
from clikae.model.plain_text import shorten
from clikae.system import html_page
from clikae.system.html_page import text
from clikae.text.message import Message

_RUN_HEADING = ("RUN", "ARM", "TANK", "OUTCOME", "SESSION", "", "DETAIL")
_LEFT = 20
_WIDTH = 760
_ROW = 52


def page(found: Record) -> str:
    notes = results.conclusions(found)
    if found["stopped"]:
        notes.append(
            Message(
                "experiment_stopped",
                trials=formatting.count(found["pending"], "trial"),
                reason=found["stopped"],
            )
            + "."
        )
    return "\n".join(
        [
            html_page.opening(f"Experiment: {found['title']}", results.setting(found)),
            *(f"<p><strong>{text(note)}</strong></p>" for note in notes),
            *(f'<p class="doubt">{text(doubt)}</p>' for doubt in results.doubts(found)),
            *_chart(found["arms"]),
            _table(results.HEADING, map(results.row, found["arms"])),
            f'<p class="muted">A trial passes if <code>{text(found["check"])}</code> exits with 0. '
            "A dry or crashed run is not counted. A dot is a pass rate, and its bar is the "
            "95% Wilson interval. "
            "Each arm is compared with the baseline by Fisher's exact test, "
            "at 5% shared among the arms.</p>",
            _table(results.SPENDING_HEADING, map(results.spending_row, found["arms"])),
            f'<p class="muted">{text(Message("spending_is_per_trial"))}</p>',
            f"<h2>{formatting.count(found['runs'], 'run')}</h2>",
            html_page.table(_RUN_HEADING, map(_run_cells, found["trials"])),
            html_page.CLOSING,
        ]
    )


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return html_page.table(heading, (list(map(text, row)) for row in rows))


def _run_cells(trial: Record) -> list[str]:
    colour = {"passed": "done", "failed": "failed"}.get(trial["outcome"], "muted")
    pages = {"transcript": trial["transcript"], "check": trial["check_log"]}
    links = [
        f'<a class="link" href="{text(Path(path).absolute().as_uri())}">{name}</a>'
        for name, path in pages.items()
        if path
    ]
    refusals = [Message("refused_call", call=call) for call in trial["refused"]]
    return [
        str(trial["run"]),
        text(trial["arm"]),
        text(trial["tank"]),
        f'<span class="{colour}">{text(trial["outcome"])}</span>',
        text((trial["session"] or "")[:8]),
        " ".join(links),
        text("; ".join(filter(None, [trial["detail"], *refusals]))),
    ]


def _chart(arms: Sequence[Record]) -> Iterator[str]:
    def x(rate: float) -> str:
        return f"{_LEFT + rate * _WIDTH:.1f}"

    bottom = len(arms) * _ROW + 8
    yield (
        f'<svg viewBox="0 0 {2 * _LEFT + _WIDTH} {bottom + 24}" role="img" aria-label="Each '
        "arm's pass rate\">"
    )
    for rate in (0, 0.25, 0.5, 0.75, 1):
        yield f'<line class="grid" x1="{x(rate)}" x2="{x(rate)}" y1="0" y2="{bottom}"/>'
        yield (
            f'<text class="muted" x="{x(rate)}" y="{bottom + 18}" '
            f'text-anchor="middle">{rate:.0%}</text>'
        )
    for position, arm in enumerate(arms):
        y = position * _ROW + 38
        scored = results.row(arm)[1]
        yield f'<text x="{_LEFT + 6}" y="{y - 16}">{text(shorten(arm["name"], 70))}'
        yield f'<tspan class="muted">{scored}</tspan></text>'
        if arm["interval"]:
            low, high = map(x, arm["interval"])
            yield (
                f'<g class="arm {arm["verdict"] or ""}"><line x1="{low}" x2="{high}" y1="{y}" '
                f'y2="{y}"/>'
            )
            yield f'<circle cx="{x(arm["pass_rate"])}" cy="{y}" r="5"/></g>'
    yield "</svg>"
