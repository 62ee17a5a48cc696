"""The rows of the Usage screen's list, and the legends of its charts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from textual.content import Content

from clikae.board.spending import DaySpending, ProjectSpending, SessionSpending
from clikae.board.themes import FAINT, MUTED, Paint
from clikae.board.widgets.cells import cell, line, number, plain, share, widest
from clikae.model import dates, formatting
from clikae.text.phrase import Phrase
from clikae.usage.sums import Sum

Spending = DaySpending | ProjectSpending | SessionSpending


class Measure(NamedTuple):
    """What is charted: the estimated cost, or the tokens."""

    is_cost: bool

    def of(self, spent: Sum) -> float:
        return (spent.cost or 0) if self.is_cost else spent.tokens

    def in_words(self, amount: float) -> str:
        return formatting.dollars(amount) if self.is_cost else formatting.tokens(round(amount))

    def on_axis(self, amount: float) -> str:
        if self.is_cost and amount != round(amount):
            return f"${amount:.2f}"
        return "$" * self.is_cost + formatting.tokens(round(amount))


class SpendingRows:
    """Draws days, projects or sessions, each with a bar for its share."""

    def __init__(self, rows: Sequence[Spending], measure: Measure) -> None:
        self._measure = measure
        self._most = max((measure.of(row.spent) for row in rows), default=0) or 1
        self._name_width = widest(map(_name_of, rows), 48)

    def draw(self, row: Spending, width: int) -> Content:
        spent = row.spent
        widths = share(
            width,
            bar=(4, 4),
            name=(16, self._name_width),
            cost=(9, 9),
            tokens=(5, 5),
            requests=(10, 10 * (width >= 70)),
        )
        filled = round(self._measure.of(spent) / self._most * widths["bar"])
        filled = max(filled, bool(spent.requests))
        style = "" if spent.requests else MUTED
        return line(
            cell(_name_of(row), widths["name"], style),
            number(_cost_of(spent), widths["cost"], style),
            number(
                formatting.tokens(spent.tokens) if spent.requests else "", widths["tokens"], MUTED
            ),
            number(
                Phrase("{count:,} req", count=spent.requests) if spent.requests else "",
                widths["requests"],
                MUTED,
            ),
            Content.assemble(
                ("━" * filled, "$text-primary"), ("─" * (widths["bar"] - filled), FAINT)
            ),
        )


def _name_of(row: Spending) -> str:
    if isinstance(row, DaySpending):
        return dates.whole_day(row.day.timetuple())
    return formatting.place(row.project) if isinstance(row, ProjectSpending) else row.title


def _cost_of(spent: Sum) -> str:
    """A plus says that some of it has no price."""
    if not spent.requests:
        return "-"
    if spent.cost is None:
        return Phrase("unpriced")
    return formatting.dollars(spent.cost) + "+" * bool(spent.unpriced)


def legend_entry(paint: Paint, name: str, amount: str) -> Content:
    return Content.assemble(
        ("■ " if paint.block == "█" else f"{paint.block} ", paint.colour),
        plain(name),
        (f" {amount}" if amount else "", MUTED),
    )
