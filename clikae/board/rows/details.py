"""The lines that head the preview: the facts of a session, or all that is known of a tank."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from textual.content import Content

from clikae.adapters.registry import ENGINES
from clikae.board.rows.gauges import level_style, meter
from clikae.board.rows.sessions import state_in_words, state_style
from clikae.board.rows.tanks import main_windows, notes_that_fit
from clikae.board.state import Live, TankFacts
from clikae.board.themes import CAUTION, HEADING, MUTED, STATE_STYLES
from clikae.board.widgets.cells import cell, line, number, plain, wrapped
from clikae.fuel import forecast
from clikae.model import dates, formatting
from clikae.model.fuel import DAY, WEEK, Reading, Window
from clikae.model.session import Session
from clikae.text.language import translated
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined

if TYPE_CHECKING:
    from clikae.board.spending import SessionSpending

_BLOCKS = "▁▂▃▄▅▆▇█"
_ROOMY_HEIGHT = 14
_AXIS_WIDTH = len("100% ")


def of_session(
    session: Session, cost: float | None, terms: Sequence[str], width: int, now: float
) -> Iterator[Content]:
    from clikae.sessions import retention

    place = (session.tank.key, formatting.place(session.cwd), session.branch)
    pinned = Phrase("pinned") if session.pinned else ""
    stored = (pinned, session.short_reference(8), formatting.size(session.size))
    briefly = session._replace(model=formatting.model_name(session.model or ""))
    for facts in ((*place, *stored), formatting.session_facts(briefly, cost)):
        parts = [plain(fact, MUTED) for fact in facts if fact]
        if parts:
            yield notes_that_fit(parts, width)
    if session.diverged:
        others = ", ".join(reference.partition("@")[2] for reference in session.diverged)
        yield from wrapped(plain(Message("diverged_in", others=others), CAUTION), width, 2)
    elif session.copies[1:]:
        yield plain(Message("also_in", copies=", ".join(session.copies[1:])), MUTED)
    expiry = retention.expiry_warning(session, now)
    if expiry:
        words = Message("may_expire", expiry=expiry, advice=retention.advice(session))
        yield from wrapped(plain(words, CAUTION), width, 4)
    match = session.snippet
    if match and match != session.title:
        match = translated(formatting.hit(session)) + match
    for label, text in ((Phrase("Match"), match), (Phrase("Recap"), session.recap)):
        if text and text != session.title:
            labelled = Content.assemble((f"{translated(label)}: ", MUTED), plain(text, "", terms))
            yield from wrapped(labelled, width, 2)


def of_live(live: Live, width: int, now: float) -> Iterator[Content]:
    open_session = live.open_session
    style = state_style(open_session)
    if live.session is None:
        yield plain(f"{open_session.tank.key} · {formatting.place(live.cwd)}", MUTED)
        yield plain(Message("session_is_empty"), MUTED)
    if open_session.limit and open_session.limit.words:
        yield from wrapped(plain(open_session.limit.words, style), width, 2)
    words = joined(" · ", (state_in_words(open_session, now), live.asks))
    yield from wrapped(plain(words, style), width, 4)


def of_tank(
    reading: Reading,
    tanks: TankFacts,
    spenders: Sequence[SessionSpending],
    size: tuple[int, int],
    now: float,
) -> Iterator[Content]:
    width, height = size
    gap = [Content()] * (height >= _ROOMY_HEIGHT)
    account = " · ".join(filter(None, (reading.account.email, reading.account.plan)))
    seen: tuple[str | None, ...] = ()
    if reading.observed_at:
        when = formatting.ago(reading.observed_at, now)
        seen = (Phrase("seen {when}", when=when), reading.source)
    yield plain(joined(" · ", (account, *seen)), MUTED)
    yield from wrapped(
        plain(formatting.verdict(reading, now), STATE_STYLES[reading.state]), width, 2
    )
    for problem in reading.problems[:2]:
        yield from wrapped(plain(problem, CAUTION), width, 3)
    yield from gap
    yield from _windows(reading, width, now)
    for remark, style in (*_forecast(reading, now), *_remarks(reading, tanks)):
        yield from wrapped(plain(remark, style), width, 3)
    charted = [one for one in main_windows(reading.windows)[::-1] if one and one.history[1:]]
    for window in charted[: 1 + (height >= 32)]:
        yield from gap
        yield from _chart(window, width, max(1, min(5, (height - 10) // 3)), now)
    if spenders:
        yield from gap
        yield plain(Message("spenders_heading"), HEADING)
    for spender in spenders:
        yield line(
            cell(spender.title, min(60, width - 17)),
            number(formatting.tokens(spender.spent.tokens), 5, MUTED),
            number(formatting.dollars(spender.spent.cost) if spender.spent.cost else "", 8),
        )


def _windows(reading: Reading, width: int, now: float) -> Iterator[Content]:
    names = max((len(formatting.window_name(window)) for window in reading.windows), default=0)
    for window in reading.windows:
        resets = ""
        if window.resets_at:
            resets = Phrase("resets {when}", when=formatting.when(window.resets_at, now))
        yield line(
            cell(formatting.window_name(window), names, MUTED),
            meter(reading, window, max(0, min(30, width - names - 35))),
            plain(resets, MUTED),
        )


def _forecast(reading: Reading, now: float) -> Iterator[tuple[str, str]]:
    ahead = forecast.of(reading, now)
    if ahead.runs_dry_at and ahead.window:
        name = formatting.window_name(ahead.window)
        when = formatting.when(ahead.runs_dry_at, now)
        yield Message("runs_dry_about", window_name=name, time=when), CAUTION
    if ahead.lapses_percent:
        yield Message("lapses_at_this_pace", lapses_percent=ahead.lapses_percent), MUTED


def _remarks(reading: Reading, tanks: TankFacts) -> Iterator[tuple[str, str]]:
    tank = reading.tank
    why = tanks.why.get(tank.key)
    has_rival = sum(other.tank.engine == tank.engine for other in tanks.readings) > 1
    if tank.key in tanks.next:
        yield Message("is_next_because", engine=tank.engine, why=tanks.next[tank.key]), ""
    elif why and has_rival and not reading.is_stuck:
        yield Message("is_not_next_because", why=why), MUTED
    if reading.state == "signed_out":
        yield Message("how_to_sign_in", command=ENGINES[tank.engine].sign_in_command(tank)), ""
    elif reading.state == "unknown":
        yield Message("nothing_on_record"), MUTED
    if reading.vendor_words:
        yield (
            Phrase('{engine} said: "{words}"', engine=tank.engine, words=reading.vendor_words),
            MUTED,
        )
    if reading.twins:
        yield Message("shares_quota", twins=", ".join(reading.twins)), MUTED
    if tank.solo:
        reason = tank.solo_reason or Phrase("nothing is carried to it")
        yield joined(": ", (Phrase("Solo"), reason)), MUTED
    yield formatting.place(tank.path), MUTED


def _chart(window: Window, width: int, rows: int, now: float) -> Iterator[Content]:
    """The highest reading in each slice of the last week.

    A slice with no reading is a dot, at the height of the reading before it.
    """
    columns = max(7, min(84, width - _AXIS_WIDTH) // 7 * 7)
    peaks: dict[int, float] = {}
    for at, used in window.history:
        column = min(columns - 1, int((at - now + WEEK) / WEEK * columns))
        peaks[column] = max(used, peaks.get(column, 0))

    def mark(column: int, row: int) -> tuple[str, str]:
        if column not in peaks:
            earlier = peaks.get(max((one for one in peaks if one < column), default=-1), 0)
            return ("·" if row == min(rows - 1, int(earlier / 100 * rows)) else " "), MUTED
        eighths = max(1, round(min(peaks[column], 100) / 100 * rows * 8)) - row * 8
        return (_BLOCKS[min(eighths, 8) - 1] if eighths > 0 else " "), level_style(peaks[column])

    yield plain(Message("window_history", window_name=formatting.window_name(window)), HEADING)
    for row in reversed(range(rows)):
        label = "100%" if row == rows - 1 else "0%" * (row == 0)
        marks = (mark(column, row) for column in range(columns))
        yield Content.assemble((f"{label:>4} ", MUTED), *marks)
    days = (dates.weekday(time.localtime(now - back * DAY)) for back in reversed(range(7)))
    if columns >= 7 * len("Mon "):
        yield Content.assemble(
            " " * _AXIS_WIDTH, *(number(day, columns // 7, MUTED) for day in days)
        )
